"""MECO (Siegelman et al. 2022): twelve texts in 13 languages, built from the per-reader reports."""

import polars as pl

from cogjax.corpora.alignment import cut_passage, match_areas
from cogjax.corpora.corpus import Corpus, reader_means, split_words
from cogjax.corpora.sources import fetch
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import SENTENCE_MEASURES
from cogjax_schemas.names import SENTENCE_KEY, WORD_KEY

LANGUAGES = {
    "en": "English",
    "nl": "Dutch",
    "de": "German",
    "fi": "Finnish",
    "et": "Estonian",
    "nb": "Norwegian",
    "it": "Italian",
    "es": "Spanish",
    "el": "Greek",
    "tr": "Turkish",
    "ru": "Russian",
    "he": "Hebrew",
    "ko": "Korean",
}
ISO_CODES = {"du": "nl", "ee": "et", "ge": "de", "gr": "el", "no": "nb", "sp": "es"}
_WITH_WORDS = ("en", "nl", "de", "fi", "el", "tr", "ru")
# The first release has these two shifted by one text, and the later one has inconsistent English.
_FROM_LATER_RELEASE = ["et", "it"]
# Their trial numbers are one too low, and the paper leaves them out.
_DROPPED_READERS = ["ee_22", "ee_9", "ru_8"]


def load_meco() -> Corpus:
    later = pl.col("language").is_in(_FROM_LATER_RELEASE)
    rows = pl.concat([_report("first").filter(~later), _report("later").filter(later)])
    rows = rows.filter(~pl.col("reader").is_in(_DROPPED_READERS))
    readings = rows.select("reader", *SENTENCE_KEY, *SENTENCE_MEASURES)
    sentences = _sentence_texts(rows).join(
        reader_means(readings, SENTENCE_KEY), SENTENCE_KEY, maintain_order="left"
    )
    # Everyone read the texts in the order of their numbers.
    sentences = sentences.with_columns(text_order=pl.col("text_id").cast(float))
    words = pl.concat(_words(sentences.filter(language=language), language) for language in _WITH_WORDS)
    return Corpus("meco", "sentence_region", sentences, readings, words)


def passages() -> dict[tuple[str, str], str]:
    """Each text by its language and number."""
    table = pl.read_csv(fetch("meco/texts.csv"), infer_schema=False)
    rows = {row[0]: row for row in table.iter_rows()}
    return {
        (language, str(number)): _tidy(rows[name][number])
        for language, name in LANGUAGES.items()
        for number in range(1, 13)
    }


def _tidy(passage: str) -> str:
    text = " ".join(passage.replace("\\n", " ").split())
    # Some cells end in a quotation mark that nothing opened.
    return text[:-1].rstrip() if text.endswith('"') and text.count('"') % 2 else text


def _report(release: str) -> pl.DataFrame:
    table = pl.read_csv(
        fetch(f"meco/sentence_data_{release}.csv"), null_values="NA", infer_schema_length=None
    )
    return table.select(
        reader="uniform_id",
        language=pl.col("lang").replace(ISO_CODES),
        text_id=pl.col("trialid").cast(pl.String),
        sentence_id="sentnum",
        opening="sent",
        word_count="sent.nwords",
        fixation_count="nfix",
        total_duration="dur",
        first_pass_duration="firstrun.dur",
        regression_duration=pl.col("firstrun.gopast") - pl.col("firstrun.gopast.sel"),
    ).with_columns(pl.col(SENTENCE_MEASURES).cast(pl.Float64))


def _sentence_texts(rows: pl.DataFrame) -> pl.DataFrame:
    outline = rows.group_by(SENTENCE_KEY).agg(pl.col("opening").first(), pl.col("word_count").median())
    texts, parts = outline.sort("sentence_id").partition_by("language", "text_id", as_dict=True), []
    for (language, text_id), passage in passages().items():
        part = texts[language, text_id]
        sentences = cut_passage(passage, part["opening"].to_list(), part["word_count"].fill_null(0).to_list())
        if sentences is None:
            raise CogjaxError(f"MECO's {LANGUAGES[language]} text {text_id} does not match its recordings.")
        parts.append(part.select(*SENTENCE_KEY, text=pl.Series(sentences)))
    return pl.concat(parts)


def _words(sentences: pl.DataFrame, language: str) -> pl.DataFrame:
    """Word means from Wilcox et al. (2023). Words that their files lack have no values."""
    columns = ["trialid", "ianum", "ia", "total_rt", "gaze_rt"]
    areas = pl.read_csv(fetch(f"meco/words/{language}.csv"), columns=columns, infer_schema=False)
    areas = areas.unique(["trialid", "ianum"], keep="first").sort(pl.col("ianum").cast(int))
    words, parts = split_words(sentences), []
    for (text_id,), text in words.group_by("text_id", maintain_order=True):
        recorded = areas.filter(trialid=text_id)
        pairs = list(match_areas(text["word"].to_list(), recorded["ia"].to_list()))
        times = recorded[[area for _, area in pairs]].select(
            total_duration=pl.col("total_rt").cast(float, strict=False),
            first_pass_duration=pl.col("gaze_rt").cast(float, strict=False),
        )
        parts.append(text[[word for word, _ in pairs]].select(WORD_KEY).hstack(times))
    sums = pl.concat(parts).drop_nulls().group_by(WORD_KEY).sum()
    return words.join(sums, WORD_KEY, how="left", maintain_order="left")
