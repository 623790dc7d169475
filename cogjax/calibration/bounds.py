"""90% intervals for the mean over readers, from the errors that a model made on text it had not seen."""

from typing import NamedTuple

import numpy as np

from cogjax_schemas.measures import Level, Measure

FILE = "bounds.json"
_QUANTILES = (0.05, 0.95)
# Errors grow with the prediction: a word's like noise, and a sentence's partly like a wrong speed.
_POWERS = {Level.WORD: 0.5, Level.SENTENCE: 0.75}
_FLOORS = {"ms": 20.0, "fixations": 0.1, "share": 0.05}  # even a prediction of 0 can be wrong


class Margins(NamedTuple):
    """How far below and above the prediction an interval reaches, in units of `error_scale`."""

    below: float
    above: float


Bounds = dict[str, Margins]


def bounds_key(level: Level, measure: Measure) -> str:
    return f"{level.value}, {measure.key}"


def bounds_from_json(stored: dict[str, list[float]]) -> Bounds:
    return {key: Margins(*values) for key, values in stored.items()}


def error_scale(predicted: np.ndarray, level: Level, measure: Measure) -> np.ndarray:
    size = predicted * (1 - predicted) if measure.unit == "share" else predicted
    return (np.maximum(size, 0) + _FLOORS[measure.unit]) ** _POWERS[level]


def fit_margins(
    truth: np.ndarray,
    predicted: np.ndarray,
    level: Level,
    measure: Measure,
    weights: np.ndarray | None = None,
) -> Margins:
    errors = (truth - predicted) / error_scale(predicted, level, measure)
    if weights is None:
        # These ranks hold the next error with the stated chance, however few errors there are.
        low, high = np.quantile(errors, _QUANTILES, method="weibull")
    else:
        low, high = np.quantile(errors, _QUANTILES, weights=weights, method="inverted_cdf")
    return Margins(round(max(-float(low), 0), 6), round(max(float(high), 0), 6))


def interval(
    predicted: np.ndarray, level: Level, measure: Measure, margins: Margins
) -> tuple[np.ndarray, np.ndarray]:
    scale = error_scale(predicted, level, measure)
    low, high = predicted - margins.below * scale, predicted + margins.above * scale
    return low.clip(0, measure.highest), high.clip(0, measure.highest)
