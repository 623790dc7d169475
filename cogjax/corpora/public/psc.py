"""The Potsdam Sentence Corpus (Kliegl et al. 2004, 2006): 144 single German sentences and 222 readers."""

import polars as pl

from cogjax.corpora.building import from_fixations
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.public.r_tables import read_r_table
from cogjax.corpora.sources import fetch

_PLACE = {
    "language": pl.lit("de"),
    "text_id": pl.col("sn").cast(pl.String),
    "sentence_id": pl.lit(1, pl.Int64),
    "word_id": pl.col("wn").cast(int),
}


def load_psc() -> Corpus:
    table = read_r_table("psc/pscem.RData", ["id", "sn", "wn", "dur"], "latin-1")
    fixations = table.select(reader="id", fixation_duration=pl.col("dur").cast(float), **_PLACE)
    return from_fixations("psc", fixations, _words())


def _words() -> pl.DataFrame:
    """The file's words have no punctuation, but their length `l` counts the mark that readers saw."""
    table = pl.read_csv(
        fetch("psc/psc-all-wordinfo.txt"),
        separator="\t",
        columns=["sn", "wn", "nw", "l", "word"],
        encoding="latin-1",
    )
    has_mark = pl.col("l") > pl.col("word").str.len_chars()
    mark = pl.when(pl.col("wn") == pl.col("nw")).then(pl.lit(".")).otherwise(pl.lit(","))
    word = pl.when(has_mark).then(pl.col("word") + mark).otherwise("word")
    return table.sort("sn", "wn").select(**_PLACE, word=word)
