"""Tables of predictions that need no word model, for testing the simulated readers."""

import numpy as np
import polars as pl

from cogjax.fixations.measures import Scanpaths, measure_regions
from cogjax.readers.texts import Texts


def words_of(*lengths: int, seed: int = 0) -> pl.DataFrame:
    """Sentences of so many words, with means that follow the words' widths much as real ones do."""
    random = np.random.default_rng(seed)
    width = random.integers(2, 11, sum(lengths))
    words = pl.DataFrame(
        {
            "sentence": np.repeat(np.arange(len(lengths)), lengths),
            "word": ["".join(random.choice(list("abcdefgh"), size)) for size in width],
            "width": width,
        }
    )
    width = pl.col("width")
    return words.with_columns(
        fixation_count=0.35 + 0.14 * width,
        total_duration=70 + 31.0 * width,
        first_pass_duration=60 + 19.0 * width,
        skip_rate=0.9 * 0.78**width,
        regression_rate=0.1,
    )


def region(readers, words: pl.DataFrame, first: int, last: int, count: int = 400, **options) -> dict:
    """Each of `count` readers' measures for a region of the first text."""
    paths = readers.read(Texts.of(words), 0, np.arange(count), **options)
    return measure_regions(paths, np.arange(count), first, last)


def trial(paths: Scanpaths, index: int) -> list[tuple[int, float]]:
    own = paths.trial == index
    return list(zip(paths.word[own].tolist(), paths.duration[own].tolist(), strict=True))
