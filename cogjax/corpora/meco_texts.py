"""MECO's texts and language codes, which its loader and the import of popEye reports both need."""

import polars as pl

from cogjax.corpora.sources import fetch
from cogjax.text.alignment import match_areas

FAMILY = "meco"
TEXTS_FILE = "meco/texts.csv"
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
WITH_WORDS = ("en", "nl", "de", "fi", "it", "es", "el", "tr", "ru", "he", "ko")
_SURPRISAL_MODEL = "mgpt_lc"  # mGPT, given the whole text so far


def passages() -> dict[tuple[str, str], str]:
    """Each text by its language and number."""
    return {key: _repaired(text, *key) for key, text in unrepaired_passages().items()}


def unrepaired_passages() -> dict[tuple[str, str], str]:
    rows = {row[0]: row for row in pl.read_csv(fetch(TEXTS_FILE), infer_schema=False).iter_rows()}
    return {
        (language, str(number)): " ".join(rows[name][number].replace("\\n", " ").split())
        for language, name in LANGUAGES.items()
        for number in range(1, 13)
    }


def _repaired(text: str, language: str, text_id: str) -> str:
    """A cell with quotation marks has lost its first one and gained one at the end."""
    if not text.endswith('"'):
        return text
    words = text.removesuffix('"').split()
    if language in WITH_WORDS:
        areas = word_means(language).filter(trialid=text_id)["ia"].to_list()
        for word, area in match_areas(words, areas):
            if areas[area].replace('"', "", 1) == words[word]:
                words[word] = areas[area]
    return " ".join(words)


def word_means(language: str) -> pl.DataFrame:
    """Word means from Wilcox et al. (2023), whose files repeat each word for several language models.

    Their gazes count visits after a word was passed over, as GECO's do.
    """
    numbers = ["surp", "total_rt", "gaze_rt"]
    columns = ["trialid", "ianum", "ia", "model", *numbers]
    table = pl.read_csv(fetch(f"meco/words/{language}.csv"), columns=columns, infer_schema=False)
    table = table.with_columns(pl.col("ianum").cast(pl.Int64), pl.col(numbers).cast(pl.Float64, strict=False))
    # A text's first word has no surprisal there, and stands as 0.
    surprisal = pl.col("surp").filter(pl.col("model") == _SURPRISAL_MODEL, pl.col("ianum") > 1)
    areas = table.group_by("trialid", "ianum").agg(
        pl.col("ia").first(),
        total_duration=pl.col("total_rt").first(),
        first_pass_duration=pl.col("gaze_rt").first(),
        surprisal=surprisal.first(),
    )
    return areas.sort("trialid", "ianum")
