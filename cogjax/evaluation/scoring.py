"""The one scorer."""

import polars as pl

from cogjax.evaluation.metrics import SUMS, metrics
from cogjax.evaluation.scalings import SERIES
from cogjax_schemas.names import METRICS
from cogjax_schemas.tables import Scores
from cogjax_schemas.validation import validate

_ORDER = ("model", "corpus", "level", "language", "measure", "condition", "scaling", "fold", "metric")


def sums_per_text(scaled: pl.LazyFrame) -> pl.DataFrame:
    key = [*SERIES, "scaling", "repeat", "text_id"]
    return scaled.group_by(key).agg(**SUMS).sort(key).collect()


def score(per_text: pl.DataFrame) -> pl.DataFrame:
    """One row per fold and metric. Shuffles and calibration rounds are scored apart, then averaged."""
    key = [*SERIES, "scaling"]
    sums = per_text.group_by(*key, "repeat", maintain_order=True).agg(pl.col(*SUMS).sum())
    values = sums.select(key).with_columns(**metrics(sums.select(*SUMS).to_numpy().T)).fill_nan(None)
    means = values.group_by(key, maintain_order=True).agg(pl.col(METRICS).mean().round(6).replace(-0.0, 0.0))
    scores = means.unpivot(METRICS, index=key, variable_name="metric").select(*_ORDER, "value", "comparable")
    return validate(Scores, scores.sort(_ORDER), "The scores")


def fold_means(scores: pl.DataFrame) -> pl.DataFrame:
    """The mean over folds as `value`, and the deviation over folds as `deviation`."""
    key = [name for name in scores.columns if name not in ("fold", "value")]
    return scores.group_by(key, maintain_order=True).agg(
        pl.col("value").mean(), deviation=pl.col("value").std()
    )


def shift_and_variance(scores: pl.DataFrame) -> pl.DataFrame:
    """Each control's change in R², as lost variance plus a shifted mean: R² = EV - bias² / variance."""
    key = ["corpus", "language", "measure", "scaling"]
    wide = fold_means(scores.filter(model="encoder", level="sentence")).pivot(
        "metric", index=[*key, "condition"], values="value"
    )
    paired = wide.filter(pl.col("condition") != "normal").join(
        wide.filter(condition="normal"), key, suffix="_normal"
    )
    change, lost = (pl.col(name) - pl.col(f"{name}_normal") for name in ("r2", "explained_variance"))
    changes = {"r2_change": change, "lost_variance": lost, "shifted_mean": change - lost}
    return paired.select(*key, "condition", "r2_normal", "r2", **changes).sort(*key, "condition")


def pooled_over_folds(per_text: pl.DataFrame) -> pl.DataFrame:
    """For a training corpus, whose folds each test a few texts: together they predict it once."""
    key = [*SERIES, "scaling", "repeat", "text_id"]
    return per_text.with_columns(fold=0).group_by(key, maintain_order=True).agg(pl.col(*SUMS).sum())
