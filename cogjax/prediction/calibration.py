"""A population's reading speed, as one factor per language and measure, kept in the run folder."""

import polars as pl

from cogjax.files.atomic import read_json, write_json
from cogjax.runs.folder import Run

Factors = dict[str, dict[str, float]]
# A few texts fix one number well. A slope and an intercept would fit their noise too.
_truth, _predicted = pl.col("truth").sum(), pl.col("predicted").sum()
SPEED_FACTOR = pl.when(_predicted > 0).then(_truth / _predicted).otherwise(1).alias("factor")


def stored_factors(run: Run) -> Factors:
    path = run.path / "calibration.json"
    return read_json(path) if path.exists() else {}


def store_factors(run: Run, factors: Factors) -> None:
    write_json(run.path / "calibration.json", stored_factors(run) | factors)
