"""Baselines for whole sentences. The ridge fits its own baselines for words along with the model."""

from collections.abc import Sequence

import numpy as np

from cogjax.estimators.fine_tuned import LabelScale
from cogjax.estimators.ridge.model import Slopes, WordCosts
from cogjax.inputs import named
from cogjax_schemas.measures import Measure


def fit_lines(counts: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Least-squares slopes of shape (counts, measures), each measure on the rows that have it."""
    slopes = []
    for own in labels.T:
        known = ~np.isnan(own)
        slopes.append(np.linalg.lstsq(counts[known], own[known])[0])
    return np.column_stack(slopes)


def training_mean(scale: LabelScale, measures: Sequence[Measure]) -> WordCosts:
    """It predicts NaN for the measures that no training sentence has."""
    means = dict(zip(scale.measures, scale.means, strict=True))
    return _linear(("sentence",), measures, np.array([[means.get(measure, np.nan) for measure in measures]]))


def sentence_length(counts: np.ndarray, labels: np.ndarray, measures: Sequence[Measure]) -> WordCosts:
    """`counts` are each sentence's sums of the inputs `named.LENGTH`."""
    intercept, subwords = named.LENGTH.index("sentence"), named.LENGTH.index("subwords")
    # The encoder's count has <s> and </s> too. Where few sentences leave the slopes open, that settles them.
    counts = counts.copy()
    counts[:, subwords] += 2
    slopes = fit_lines(counts, labels)
    slopes[intercept] += 2 * slopes[subwords]
    return _linear(named.LENGTH, measures, slopes)


def _linear(inputs: tuple[str, ...], measures: Sequence[Measure], slopes: np.ndarray) -> WordCosts:
    return WordCosts(inputs, list(measures), [], {frozenset(): Slopes(slopes, np.empty((0, len(measures))))})
