"""MCFIX (Li et al. 2023): one running text in Mandarin, shown without spaces."""

import polars as pl

from cogjax.corpora.building import from_means
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.sources import fetch


def load_mcfix() -> Corpus:
    """Its mean first fixations count visits after a word was passed over, so they are left out."""
    table = pl.read_csv(fetch("mcfix/simp_NR_first.csv"), separator="\t", quote_char=None)
    means = table.sort("SENTENCE", "WORD").select(
        language=pl.lit("zh"),
        text_id=pl.lit("1"),
        sentence_id="SENTENCE",
        word_id=pl.int_range(1, pl.len() + 1).over("SENTENCE"),
        word="IA_LABEL",
        total_duration="TOTAL_DURATION",
    )
    return from_means("mcfix", means, separator="")
