"""Reading Brain (Li and Clariana 2019): five English texts, read one sentence at a time in an MRI scanner."""

import polars as pl

from cogjax.corpora.building import from_fixations
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.sources import fetch, files_in
from cogjax_schemas.names import WORD_KEY

_COLUMNS = ["SentenceID", "CURRENT_FIX_INTEREST_AREA_ID", "CURRENT_FIX_DURATION", "Words"]


def load_reading_brain() -> Corpus:
    """Each sentence is a text of its own, as no other was on view with it."""
    table = pl.concat(map(_read, files_in("reading_brain")))
    fixations = table.filter(pl.col("SentenceID").str.starts_with("t.")).select(
        "reader",
        language=pl.lit("en"),
        text_id="SentenceID",
        sentence_id=pl.lit(1, pl.Int64),
        word_id=pl.col("CURRENT_FIX_INTEREST_AREA_ID").cast(int, strict=False),
        word="Words",
        fixation_duration=pl.col("CURRENT_FIX_DURATION").cast(float),
    )
    fixations = fixations.filter(pl.col("word_id").is_not_null(), pl.col("word") != "n/a")
    # Every word was fixated by someone.
    words = fixations.select(*WORD_KEY, "word").unique().sort(WORD_KEY)
    return from_fixations("reading_brain", fixations, words)


def _read(name: str) -> pl.DataFrame:
    path = fetch(name)
    table = pl.read_csv(path, separator="\t", quote_char=None, columns=_COLUMNS, infer_schema=False)
    return table.with_columns(reader=pl.lit(path.name.partition("_")[0]))
