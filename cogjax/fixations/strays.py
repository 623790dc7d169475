"""Fixations that lie on a passage, and were no part of reading it."""

from collections.abc import Sequence

import polars as pl

LEAP_WORDS = 5  # saccades in reading are shorter
_MOST_FIXATIONS = 3


def are_strays(fixations: pl.DataFrame, trial_key: Sequence[str], place: str) -> pl.Series:
    """Whether each fixation is one of a few that lie a leap ahead of the reading, and end in a leap back.

    They are left over from the last screen, or were put on the line below. One of them would deny a first
    pass to every word before it. `place` names the column that numbers a text's words from 0 or 1.
    """
    word = pl.col("word")
    table = fixations.select(*trial_key, word=pl.col(place).cast(int))
    table = table.with_columns(
        move_in=(word - word.shift(fill_value=0)).over(trial_key),
        move_out=(word.shift(-1) - word).over(trial_key).fill_null(0),
    )
    table = table.with_columns(run=(pl.col("move_in").abs() >= LEAP_WORDS).cum_sum().over(trial_key))
    leaps_in, leaps_back = pl.col("move_in").first() >= LEAP_WORDS, pl.col("move_out").last() <= -LEAP_WORDS
    is_detour = leaps_in & leaps_back & (pl.len() <= _MOST_FIXATIONS)
    table = table.with_columns(is_detour=is_detour.over(*trial_key, "run"))
    read_so_far = pl.when("is_detour").then(0).otherwise(word).cum_max().over(trial_key)
    return table.select(pl.col("is_detour") & (word - read_so_far >= LEAP_WORDS)).to_series()
