"""Bringing one reader's word measures, as other software reports them, to cogjax's definitions."""

import polars as pl

from cogjax_schemas.measures import RECORDED

# Go-past time exceeds gaze duration exactly when the first pass ended in a regression.
REGRESSED = (pl.col("go_past_duration") > pl.col("first_pass_duration")).cast(float).alias("regression_rate")
OF_FIRST_PASS = tuple(measure.name for measure in RECORDED if measure.first_pass and measure.skipped_as == 0)


def without_late_visits(rows: pl.DataFrame) -> pl.DataFrame:
    """Data Viewer, popEye and em2 report the first visit to a word as its first pass, however late it came.

    `first_pass_skip_rate` marks the words that were passed over. What was not recorded stays empty.
    """
    passed_over = pl.col("first_pass_skip_rate").eq_missing(1)
    return rows.with_columns(
        pl.when(passed_over & pl.col(name).is_not_null()).then(0.0).otherwise(name).alias(name)
        for name in OF_FIRST_PASS
        if name in rows.columns
    )
