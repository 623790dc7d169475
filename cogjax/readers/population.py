"""How readers differ.

A reader's traits are constants added to the word model's means, on their linear scales: someone who takes 20%
longer than predicted is read as if every prediction were 20% higher. The network learns from recorded readers
in those terms, and so follows the predictions, whether a word, a reader or a calibration has moved them.
"""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cogjax.readers.readings import WordReadings, group_means
from cogjax.readers.texts import from_linear_scale, to_linear_scale

_MATCHING_ROUNDS = 6


@dataclasses.dataclass(frozen=True)
class Population:
    """A normal distribution of traits."""

    measures: tuple[str, ...]  # one trait for each
    mean: np.ndarray
    covariance: np.ndarray
    duration_spread: float = 1.0  # scales how much one fixation's duration varies over trials

    def traits(self, deviates: np.ndarray) -> np.ndarray:
        """From independent standard normal values, of shape (readers, measures)."""
        variances, axes = np.linalg.eigh(self.covariance)
        return self.mean + deviates @ (axes * np.sqrt(variances.clip(0))) @ axes.T

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self) | {"mean": self.mean.tolist(), "covariance": self.covariance.tolist()}

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Population":
        mean, covariance = np.array(stored["mean"]), np.array(stored["covariance"])
        return Population(tuple(stored["measures"]), mean, covariance, stored["duration_spread"])


def measure_traits(readings: WordReadings, measures: Sequence[str], means: np.ndarray) -> np.ndarray:
    """For each reader and measure, the constant that makes the mean prediction the recorded mean, or NaN.

    `means` has the predictions for each word of the texts, on their linear scales.
    """
    traits = np.full((readings.readers, len(measures)), np.nan)
    for column, name in enumerate(measures):
        if name not in readings.measures:
            continue
        known = ~np.isnan(readings.measures[name])
        reader, predicted = readings.reader[known], means[readings.word[known], column]
        recorded = to_linear_scale(name, group_means(reader, readings.measures[name][known], len(traits)))
        trait = np.zeros(len(traits))
        for _ in range(_MATCHING_ROUNDS):
            given = group_means(reader, from_linear_scale(name, predicted + trait[reader]), len(traits))
            trait += recorded - to_linear_scale(name, given)
        traits[:, column] = trait
    return traits
