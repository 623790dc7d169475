"""The distribution from which simulated readers are drawn."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np


@dataclasses.dataclass(frozen=True)
class Population:
    """A normal distribution of traits: one for each of the measures, and then the habits."""

    measures: tuple[str, ...]
    mean: np.ndarray
    covariance: np.ndarray
    duration_spread: float = 1.0  # scales how much one fixation's duration varies over trials

    def traits(self, deviates: np.ndarray) -> np.ndarray:
        """From independent standard normal values, of shape (readers, traits)."""
        variances, axes = np.linalg.eigh(self.covariance)
        return self.mean + deviates @ (axes * np.sqrt(variances.clip(0))) @ axes.T

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self) | {"mean": self.mean.tolist(), "covariance": self.covariance.tolist()}

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Population":
        mean, covariance = np.array(stored["mean"]), np.array(stored["covariance"])
        return Population(tuple(stored["measures"]), mean, covariance, stored["duration_spread"])
