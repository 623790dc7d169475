"""GECO (Cop et al. 2017): 14 readers and one English novel, as the paper's first author tabulated it."""

import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.corpora.sources import fetch
from cogjax_schemas.measures import WORD_SUM
from cogjax_schemas.names import PROFILING_UD_NAMES

_MEASURES = {
    "fix_count": "fixation_count",
    "tot_fix_dur": "total_duration",
    "first_pass_dur": "first_pass_duration",
    "tot_regr_from_dur": "regression_duration",
}


def read_table(name: str) -> pl.DataFrame:
    # The texts hold unbalanced quotation marks, and the files do not quote.
    return pl.read_csv(fetch(f"geco/{name}.tsv"), separator="\t", quote_char=None, infer_schema_length=None)


def load_geco() -> Corpus:
    table = read_table("sentences").rename(_MEASURES)
    sentences = table.select(
        pl.lit("en").alias("language"), "text_id", "sentence_id", "text", *_MEASURES.values()
    )
    return Corpus("geco", WORD_SUM, sentences)


def structural_features(_: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(
        read_table(part)
        .select("text_id", "sentence_id", language=pl.lit("en"))
        .hstack(read_table(f"{part}_profile").select(*PROFILING_UD_NAMES).rename(PROFILING_UD_NAMES))
        for part in ("train", "test")
    )
