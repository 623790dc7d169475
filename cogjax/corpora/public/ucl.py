"""The UCL corpus (Frank et al. 2013): single English sentences from novels."""

import polars as pl

from cogjax.corpora.building import from_fixations
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.sources import fetch

_NOT_NATIVE = [22, 24, 26, 27, 34, 36]
_NUMBERS = ["subj_nr", "sent_nr", "word_pos"]
_PLACE = {
    "language": pl.lit("en"),
    "text_id": pl.col("sent_nr").cast(pl.String),
    "sentence_id": pl.lit(1, pl.Int64),
    "word_id": pl.col("word_pos"),
}


def load_ucl() -> Corpus:
    words = _read("RT", "word").unique(["sent_nr", "word_pos"]).sort("sent_nr", "word_pos")
    on_words = _read("fix", "fix_duration").drop_nulls("word_pos")
    fixations = on_words.filter(~pl.col("subj_nr").is_in(_NOT_NATIVE)).select(
        reader=pl.col("subj_nr").cast(pl.String),
        fixation_duration=pl.col("fix_duration").cast(float),
        **_PLACE,
    )
    return from_fixations("ucl", fixations, words.select(**_PLACE, word="word"))


def _read(kind: str, column: str) -> pl.DataFrame:
    table = pl.read_csv(
        fetch(f"ucl/eyetracking.{kind}.txt"),
        separator="\t",
        quote_char=None,
        columns=[*_NUMBERS, column],
        infer_schema=False,
        encoding="latin-1",
    )
    return table.with_columns(pl.all().str.strip_chars()).cast(
        dict.fromkeys(_NUMBERS, pl.Int64), strict=False
    )
