"""MECO (Siegelman et al. 2022): twelve texts in 13 languages, built from the per-reader reports."""

import polars as pl

from cogjax.corpora.corpus import Corpus, reader_means, split_words
from cogjax.corpora.meco_texts import ISO_CODES, LANGUAGES, WITH_WORDS, passages, word_means
from cogjax.corpora.sources import fetch, sources
from cogjax.text.alignment import cut_passage, letters, match_areas
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import SENTENCE_MEASURES, SENTENCE_REGION
from cogjax_schemas.names import PROFILING_UD_NAMES, SENTENCE_KEY, STRUCTURAL_FEATURES, WORD_KEY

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
    words = pl.concat(_words(sentences.filter(language=language), language) for language in WITH_WORDS)
    return Corpus("meco", SENTENCE_REGION, sentences, readings, words)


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
    """Words that the word files lack have no values."""
    words, areas, parts = split_words(sentences), word_means(language), []
    for (text_id,), text in words.group_by("text_id", maintain_order=True):
        recorded = areas.filter(trialid=text_id)
        pairs = list(match_areas(text["word"].to_list(), recorded["ia"].to_list()))
        values = recorded[[area for _, area in pairs]].select(
            "total_duration", "first_pass_duration", "surprisal"
        )
        parts.append(text[[word for word, _ in pairs]].select(WORD_KEY).hstack(values))
    # A hyphenated word has one area for each part.
    surprisal = pl.col("surprisal")
    joined = (
        pl.concat(parts)
        .drop_nulls("total_duration")
        .group_by(WORD_KEY)
        .agg(
            pl.col("total_duration", "first_pass_duration").sum(),
            pl.when(surprisal.null_count() == 0).then(surprisal.sum()),
        )
    )
    return words.join(joined, WORD_KEY, how="left", maintain_order="left")


def structural_features(sentences: pl.DataFrame) -> pl.DataFrame:
    parts = []
    for language in sentences["language"].unique():
        if (name := f"meco/authors/{language}.tsv") in sources():
            table = pl.read_csv(fetch(name), separator="\t", infer_schema=False).rename(PROFILING_UD_NAMES)
            parts.append(table.select("text", *STRUCTURAL_FEATURES, language=pl.lit(language)))
    content = pl.col("text").map_elements(letters, pl.String)
    published = pl.concat(parts).with_columns(content)
    matched = sentences.with_columns(content).join(published, ["language", "text"])
    return matched.select(*SENTENCE_KEY, *STRUCTURAL_FEATURES)
