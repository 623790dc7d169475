"""From a corpus's table of fixations to scanpaths, and to each reader's measures for each word."""

import polars as pl

from cogjax.fixations.measures import Scanpaths, measure_words
from cogjax_schemas.names import WORD_KEY

TEXT_KEY = ("language", "text_id")
TRIAL_KEY = ("reader", *TEXT_KEY)


def scanpaths(fixations: pl.DataFrame, words: pl.DataFrame) -> tuple[Scanpaths, pl.DataFrame]:
    """`words` has a row for each word of the texts, in reading order. A trial is one reader on one text.

    The table has a row for every word of every trial, in the order of `measure_words`: the columns of
    `words`, with `reader` and the index of the `trial`.
    """
    trials = fixations.select(TRIAL_KEY).unique(maintain_order=True).with_row_index("trial")
    rows = trials.join(words, TEXT_KEY, maintain_order="left_right")
    places = words.select(*WORD_KEY, place=pl.int_range(pl.len()).over(TEXT_KEY))
    placed = fixations.join(places, WORD_KEY, maintain_order="left")
    if placed.height != fixations.height:
        raise ValueError("A fixation lies on a word that is not listed.")
    placed = placed.join(trials, TRIAL_KEY, maintain_order="left").sort("trial", maintain_order=True)
    paths = Scanpaths(
        trial=placed["trial"].cast(int).to_numpy(),
        word=placed["place"].to_numpy(),
        duration=placed["fixation_duration"].to_numpy(),
        word_counts=rows["trial"].unique_counts().cast(int).to_numpy(),
    )
    return paths, rows


def word_readings(fixations: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Every word of every trial, with its `reader` and all measures."""
    paths, rows = scanpaths(fixations, words)
    return rows.drop("trial").hstack(pl.DataFrame(measure_words(paths)))
