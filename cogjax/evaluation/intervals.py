"""95% intervals from resampling whole texts.

Every model, fold and language gets the same resamples. Differences between models are therefore paired,
and a text's translations come and go together.
"""

import functools
import warnings

import numpy as np
import polars as pl

from cogjax.evaluation.metrics import SUMS, metrics
from cogjax_schemas.names import METRICS
from cogjax_schemas.tables import Intervals
from cogjax_schemas.validation import validate

RESAMPLES = 1000
MODELS = (
    "encoder",
    "encoder_alone",
    "encoder_surprisal",
    "encoder_calibrated",
    "textbook",
    "textbook_surprisal",
    "length",
)
ALL_LANGUAGES = "all"
_COLUMNS = list(Intervals.to_schema().columns)


def intervals(per_text: pl.DataFrame, seed: int) -> pl.DataFrame:
    """For one corpus, level and measure: each language, and the mean over languages."""
    sums = per_text.filter(pl.col("model").is_in(MODELS), condition="normal")
    corpus, level, measure = sums["corpus", "level", "measure"].row(0)
    rows = []
    for (scaling,), part in sums.group_by("scaling", maintain_order=True):
        for language, models in resampled(part, seed).items():
            for model, values in models.items():
                figures = np.hstack([summary(values), summary(values - models["length"])])
                key = (model, corpus, level, language, measure, scaling)
                rows += [(*key, metric, *row) for metric, row in zip(METRICS, figures.tolist(), strict=True)]
    return validate(Intervals, pl.DataFrame(rows, _COLUMNS, orient="row").fill_nan(None), "The intervals")


def resampled(sums: pl.DataFrame, seed: int) -> dict[str, dict[str, np.ndarray]]:
    """Per language and model, the shape (metrics, 1 + resamples). The first is the corpus as it is."""
    sums = sums.with_columns(text=pl.col("text_id").rank("dense") - 1)
    weights = _weights(sums["text"].n_unique(), seed)
    draws: dict[str, dict[str, np.ndarray]] = {}
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # NaN is the answer for no data
        for (language, model), series in sums.group_by("language", "model", maintain_order=True):
            draws.setdefault(str(language), {})[str(model)] = _draws(series, weights)
        draws[ALL_LANGUAGES] = {
            model: np.nanmean([own[model] for own in draws.values() if model in own], 0)
            for model in sums["model"].unique(maintain_order=True)
        }
    return draws


def summary(draws: np.ndarray) -> np.ndarray:
    """For each row of draws, the value and its interval."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        bounds = np.nanpercentile(draws[:, 1:], [2.5, 97.5], axis=1)
    return np.column_stack([draws[:, 0], *bounds]).round(6)


@functools.lru_cache(maxsize=1)
def _weights(texts: int, seed: int) -> np.ndarray:
    drawn = np.random.default_rng(seed).multinomial(texts, np.full(texts, 1 / texts), RESAMPLES)
    if texts == 1:  # it resamples only to itself, which would look like certainty
        drawn = np.full(drawn.shape, np.nan)
    return np.vstack([np.ones(texts), drawn]).T.copy()


def _draws(series: pl.DataFrame, weights: np.ndarray) -> np.ndarray:
    """The mean over folds and calibration rounds."""
    parts = series.select(pl.struct("fold", "repeat").rank("dense") - 1).to_series().to_numpy()
    sums = np.zeros((len(SUMS), parts.max() + 1, len(weights)))
    sums[:, parts, series["text"].to_numpy()] = series.select(*SUMS).to_numpy().T
    values = metrics((sums.reshape(-1, len(weights)) @ weights).reshape(*sums.shape[:2], -1))
    return np.nanmean([values[name] for name in METRICS], 1)
