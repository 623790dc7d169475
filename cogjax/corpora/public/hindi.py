"""The Potsdam-Allahabad Hindi corpus (Husain et al. 2015): single sentences from newspapers."""

import polars as pl

from cogjax.corpora.building import from_readers
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.public.r_tables import read_r_table

_COLUMNS = ["subj", "expt", "item", "roi", "word_lex", "FFP", "TFT", "FPRT", "FFD", "RPD", "RBRT", "RBRC"]
_LONGEST_WORD = 25  # three sentences have a longer one, which is garbled


def load_hindi() -> Corpus:
    table = read_r_table("hindi/df_hindi_full.rda", _COLUMNS)
    table = table.cast({"item": pl.Int64, "roi": pl.Int64}).filter(pl.col("expt") != "prac")
    table = table.filter(pl.col("word_lex").str.len_chars().max().over("expt", "item") <= _LONGEST_WORD)
    rows = table.sort("expt", "item", "roi").select(
        reader=pl.col("subj").cast(pl.String),
        language=pl.lit("hi"),
        text_id=pl.concat_str("expt", "item", separator="-"),
        sentence_id=1,
        word_id="roi",
        word="word_lex",
        total_duration="TFT",
        first_pass_duration="FPRT",
        first_fixation_duration="FFD",
        go_past_duration="RPD",
        regression_duration=pl.col("RPD") - pl.col("RBRT"),
        regression_rate=(pl.col("RBRC") > 0).cast(float),
        first_pass_skip_rate=1.0 - pl.col("FFP"),
    )
    return from_readers("hindi", rows)
