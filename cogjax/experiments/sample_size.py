"""How many readers, or items, an effect needs: from the variances that simulated experiments had."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from cogjax.experiments.mixed_model import ALPHA, Fit, expected_power

WANTED_POWER = 0.8
MOST_READERS, MOST_ITEMS = 2000, 1000


class Variances(NamedTuple):
    """The parts of one estimate's variance, at these numbers of readers and items."""

    of_readers: float
    of_items: float
    of_trials: float
    readers: int
    items: int
    lists: int
    item_freedom: float

    @staticmethod
    def of(fit: Fit, effect: int, readers: int, items: int) -> "Variances":
        by_reader, by_item, by_trial = (
            np.nanmean(part[:, effect]) for part in (fit.by_reader, fit.by_item, fit.by_trial)
        )
        slopes = max(by_reader - by_trial, 0), max(by_item - by_trial, 0)
        return Variances(
            *slopes, by_trial, readers, items, readers - int(fit.reader_freedom), fit.item_freedom[effect]
        )

    def power(self, difference: float, readers: np.ndarray | int, items: np.ndarray | int) -> np.ndarray:
        return expected_power(difference, *self._at(np.asarray(readers), np.asarray(items)))

    def smallest_detectable(self) -> float:
        variance, freedom = self._at(np.asarray(self.readers), np.asarray(self.items))
        return float(np.sqrt(variance) * stdtrit(freedom, [1 - ALPHA / 2, WANTED_POWER]).sum())

    def _at(self, readers: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The variance, and its degrees of freedom."""
        of_readers, of_items = self.of_readers * self.readers / readers, self.of_items * self.items / items
        of_trials = self.of_trials * self.readers / readers * self.items / items
        variance = np.maximum(of_readers + of_items + of_trials, np.finfo(np.float32).tiny)
        uncertainty = ((of_readers + of_trials) / variance) ** 2 / (readers - self.lists)
        uncertainty += ((of_items + of_trials) / variance) ** 2 / (self.item_freedom * items / self.items)
        return variance, 1 / np.maximum(uncertainty, np.finfo(np.float32).tiny)


class Need(NamedTuple):
    readers: int | None  # that reach the wanted power with the study's items
    highest_power: float  # with any number of readers
    items: int | None  # that reach it with the largest number of readers that was simulated


def need_of(difference: float, variances: Variances, simulated: Mapping[int, float]) -> Need:
    """Numbers that fill the lists evenly. `simulated` is the power found for some numbers of readers.

    Where the formula and those disagree, the simulation decides.
    """
    step = variances.lists
    readers = np.arange(2 * step, MOST_READERS + 1, step)
    power = variances.power(difference, readers, variances.items)
    enough = min((count for count, found in simulated.items() if found >= WANTED_POWER), default=math.inf)
    too_few = max(
        (count for count, found in simulated.items() if found < WANTED_POWER and count < enough), default=0
    )
    reaching = readers[(readers > too_few) & (power >= WANTED_POWER)]
    fewest = min(reaching.min(initial=MOST_READERS + 1), enough)
    items = np.arange(variances.items + step, MOST_ITEMS + 1, step)
    sufficient = items[variances.power(difference, variances.readers, items) >= WANTED_POWER]
    return Need(
        int(fewest) if fewest <= MOST_READERS else None,
        max(power[-1], *simulated.values()),
        int(sufficient[0]) if len(sufficient) else None,
    )
