"""A mixed model's test of many experiments at once, in closed form.

Readers and items are crossed, and both have random slopes. In a Latin square, the readers of one list see
the items of one group in a single condition. Within such a block, the spread of the rows' sums holds the
readers' variance and the trials', that of the columns' sums holds the items' and the trials', and what is
left is the trials' alone. Their combination is the quasi-F test.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import nctdtr, stdtrit

ALPHA = 0.05


class Block(NamedTuple):
    readers: slice
    items: slice
    condition: int


class Fit(NamedTuple):
    """Each array has the shape (experiments, effects). The variances are those of the estimate."""

    estimate: np.ndarray
    by_reader: np.ndarray  # includes `by_trial`
    by_item: np.ndarray  # includes `by_trial`
    by_trial: np.ndarray
    reader_freedom: float
    item_freedom: np.ndarray

    @staticmethod
    def joined(parts: Sequence["Fit"]) -> "Fit":
        """Of further experiments with the same design."""
        estimate, by_reader, by_item, by_trial = np.concatenate([part[:4] for part in parts], axis=1)
        return Fit(estimate, by_reader, by_item, by_trial, parts[0].reader_freedom, parts[0].item_freedom)

    def is_significant(self) -> np.ndarray:
        variance, freedom = self._test()
        return np.abs(self.estimate) > stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(variance)

    def standard_error(self) -> np.ndarray:
        """For each effect, over all the experiments."""
        return np.sqrt(np.nanmean(self.by_reader + self.by_item - self.by_trial, axis=0).clip(0))

    def _test(self) -> tuple[np.ndarray, np.ndarray]:
        """The variance is never less than the trials' own. Its degrees of freedom are Satterthwaite's."""
        variance = self.by_reader + self.by_item - self.by_trial
        trial_freedom = self.reader_freedom * self.item_freedom
        uncertainty = self.by_reader**2 / self.reader_freedom + self.by_item**2 / self.item_freedom
        uncertainty += self.by_trial**2 / trial_freedom
        has_slopes = variance > self.by_trial
        freedom = np.where(has_slopes, variance**2 / np.where(has_slopes, uncertainty, 1), trial_freedom)
        return np.maximum(variance, self.by_trial), freedom


def fit(values: np.ndarray, blocks: Sequence[Block], weights: np.ndarray) -> Fit:
    """`values` is (experiments, readers, items), with NaN for a trial that has none.

    `weights` is (effects, conditions). A block needs two readers and two items.
    """
    experiments, readers, items = values.shape
    blocks_of_condition = np.bincount([block.condition for block in blocks])
    estimate, by_trial = np.zeros((2, experiments, len(weights)))
    reader_scores = np.zeros((experiments, readers, len(weights)))
    item_scores = np.zeros((experiments, items, len(weights)))
    reader_corrections, item_corrections = np.zeros(readers), np.zeros(items)
    for block in blocks:
        weight = weights[:, block.condition] / blocks_of_condition[block.condition]
        mean, shares = _mean_and_shares(values[:, block.readers, block.items])
        _, height, width = shares.shape
        rows, columns = shares.sum(axis=2), shares.sum(axis=1)
        squares = np.einsum("eri,eri->e", shares, shares)
        squares -= (rows**2).sum(axis=1) / width + (columns**2).sum(axis=1) / height
        reader_corrections[block.readers] = height / (height - 1)
        item_corrections[block.items] = width / (width - 1)
        estimate += np.where(weight != 0, np.outer(mean, weight), 0)
        by_trial += np.outer(squares, weight**2) * height / (height - 1) * width / (width - 1)
        reader_scores[:, block.readers] += rows[..., None] * weight
        item_scores[:, block.items] += columns[..., None] * weight
    groups = {(block.items.start, block.items.stop): np.zeros(len(weights), bool) for block in blocks}
    for block in blocks:
        groups[block.items.start, block.items.stop] |= weights[:, block.condition] != 0
    return Fit(
        estimate,
        np.einsum("erk,r->ek", reader_scores**2, reader_corrections),
        np.einsum("eik,i->ek", item_scores**2, item_corrections),
        by_trial,
        reader_freedom=readers - len({block.readers.start for block in blocks}),
        item_freedom=np.sum([(stop - start - 1) * used for (start, stop), used in groups.items()], axis=0),
    )


def _mean_and_shares(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each experiment's mean in one block, and each trial's share in that mean's error."""
    is_known = ~np.isnan(values)
    known = np.where(is_known, values, 0)
    count = is_known.sum(axis=(1, 2), keepdims=True, dtype=values.dtype)
    mean = known.sum(axis=(1, 2), keepdims=True) / count.clip(1)
    return np.where(count > 0, mean, np.nan).ravel(), (known - mean) * is_known / count.clip(1)


def expected_power(difference: float, variance: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """Of a two-sided t test. The far tail is left out, which matters only for power near `ALPHA`."""
    missed = nctdtr(freedom, abs(difference) / np.sqrt(variance), stdtrit(freedom, 1 - ALPHA / 2))
    return 1 - np.nan_to_num(missed)  # SciPy gives NaN where the chance of a miss underflows
