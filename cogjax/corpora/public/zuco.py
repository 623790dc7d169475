"""ZuCo 1 and 2 (Hollenstein et al. 2018, 2020): single English sentences from reviews and Wikipedia."""

import polars as pl

from cogjax.corpora.building import from_means
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.sources import fetch

# The files count samples at 500 Hz: their shortest fixation is 50, and the corpus drops those under 100 ms.
_MS_PER_SAMPLE = 2


def load_zuco() -> Corpus:
    """Its mean first fixations and gazes count visits after a word was passed over, so they are left out."""
    table = pl.concat(
        pl.read_csv(fetch(f"zuco/{part}_dataset.csv")).with_columns(part=pl.lit(part))
        for part in ("train", "val", "test")
    )
    # The files have lost their typographic apostrophes and dashes.
    word = pl.col("word").str.replace("\ufffds", "'s").str.replace("\ufffd", "-")
    means = table.select(
        language=pl.lit("en"),
        text_id=(pl.struct("part", "sentence_num").rle_id() + 1).cast(pl.String),
        sentence_id=1,
        word_id=pl.int_range(1, pl.len() + 1).over("part", "sentence_num"),
        word=word,
        fixation_count="n_fix",
        total_duration=pl.col("total_fix_dur") * _MS_PER_SAMPLE,
        skip_rate=1 - pl.col("fix_prob"),
    )
    # The files start a new sentence after every full stop, which leaves some of just "...".
    has_words = pl.col("word").str.contains(r"\w").any().over("text_id")
    return from_means("zuco", means.filter(has_words))
