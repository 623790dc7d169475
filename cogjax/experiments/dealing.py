"""Experiments dealt from one pool of simulated trials, by Latin square.

Each experiment draws its own readers and its own items. Its trials are then stretched, so that they hold what
the pool lacks: the effects that were asked for, their spread over readers, and what the model misses about
each item.
"""

import dataclasses
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from cogjax.experiments.design import Design
from cogjax.experiments.mixed_model import Block
from cogjax_schemas.errors import CogjaxError

_TRIALS_AT_ONCE = 1_000_000
_LEAST_FACTOR = 0.05  # no reader's effect takes all of their time away
_MOST_MISSED = 0.9  # of the deviation that a rate could have, were every item at 0 or 1


class Square(NamedTuple):
    """Who reads what. A cell is one of the experiment's items in one condition."""

    readers: int
    set_sizes: list[int]
    blocks: list[Block]
    cells: list[np.ndarray]  # for each block, the cell of each of its items

    @property
    def items(self) -> int:
        return sum(self.set_sizes)


def latin_square(design: Design, readers: int, items: int | None) -> Square:
    """Lists and groups of items are as even as the numbers allow."""
    lists = list_count(design)
    if readers < 2 * lists:
        raise CogjaxError(f"This design needs two readers for each list, so --readers starts at {2 * lists}.")
    shares = np.cumsum([0, *(len(own.versions) for own in design.sets)]) / design.item_count
    set_sizes = (
        np.diff(np.round(shares * (design.item_count if items is None else items))).astype(int).tolist()
    )
    blocks, cells, first_item, first_cell = [], [], 0, 0
    for own, size in zip(design.sets, set_sizes, strict=True):
        count = len(own.conditions)
        if size < 2 * count:
            raise CogjaxError(
                f"{sum(set_sizes)} items are too few: a reader needs two in each condition. Say how many the "
                "study will have, as in --items 24. They are taken to be like those in the file."
            )
        for (row, on_list), (column, group) in itertools.product(
            enumerate(_parts(readers, lists)), enumerate(_parts(size, count))
        ):
            turn = (row + column) % count
            places = slice(first_item + group.start, first_item + group.stop)
            blocks.append(Block(on_list, places, own.conditions[turn]))
            cells.append(first_cell + np.arange(group.start, group.stop) * count + turn)
        first_item, first_cell = first_item + size, first_cell + size * count
    return Square(readers, set_sizes, blocks, cells)


def list_count(design: Design) -> int:
    return math.lcm(*(len(own.conditions) for own in design.sets))


def _parts(total: int, count: int) -> list[slice]:
    return list(
        itertools.starmap(slice, itertools.pairwise(total * part // count for part in range(count + 1)))
    )


class Deal(NamedTuple):
    """The chance in some experiments, which is the same for every measure and region."""

    square: Square
    version: np.ndarray  # (experiments, cells)
    first_cell: np.ndarray  # (cells,) of the same item
    word_misses: np.ndarray  # (experiments, cells), standard normal
    context_misses: np.ndarray  # likewise
    reader_slopes: np.ndarray  # (experiments, readers, effects), standard normal
    trial: np.ndarray  # (experiments, readers, items), into a flat pool
    uniform: np.ndarray  # of that shape too


def deals(
    design: Design, square: Square, experiments: int, pool_shape: tuple[int, ...], seed: int
) -> Iterator[Deal]:
    """Some experiments at a time, from a pool of shape (versions, persons, repeats).

    Every number of readers meets the same items, which keeps a power curve smooth. A person or an item that
    is drawn twice gets other trials.
    """
    _, persons, repeats = pool_shape
    for_items, for_misses, for_readers = np.random.default_rng(seed).spawn(3)
    cells_per_item = np.repeat([len(own.conditions) for own in design.sets], square.set_sizes)
    first_cell = np.repeat(np.cumsum(cells_per_item) - cells_per_item, cells_per_item)
    at_once = max(_TRIALS_AT_ONCE // (square.readers * square.items), 1)
    for start in range(0, experiments, at_once):
        shape = (min(at_once, experiments - start), square.readers, square.items)
        version = _drawn_versions(design, square, for_items.random((shape[0], square.items)))
        trial = for_readers.integers(persons, size=(*shape[:2], 1)) * repeats + for_readers.integers(
            repeats, size=shape
        )
        for block, cells in zip(square.blocks, square.cells, strict=True):
            trial[:, block.readers, block.items] += version[:, None, cells] * persons * repeats
        misses = for_misses.standard_normal((*version.shape, 2))
        yield Deal(
            square=square,
            version=version,
            first_cell=first_cell,
            word_misses=misses[..., 0],
            context_misses=misses[..., 1],
            reader_slopes=for_readers.standard_normal((*shape[:2], len(design.effects))),
            trial=trial,
            uniform=for_readers.random(shape, np.float32),
        )


def _drawn_versions(design: Design, square: Square, uniform: np.ndarray) -> np.ndarray:
    """Each of an experiment's items is one of its set in the list, with all its versions."""
    by_set = np.split(uniform, np.cumsum(square.set_sizes)[:-1], axis=1)
    drawn = [
        own.versions[(draws * len(own.versions)).astype(int)]
        for own, draws in zip(design.sets, by_set, strict=True)
    ]
    return np.hstack([versions.reshape(len(uniform), -1) for versions in drawn])


@dataclasses.dataclass(frozen=True)
class Outcome:
    """One measure in one region. The arrays but `trials` and the slopes have a value for each version."""

    trials: np.ndarray  # (versions, persons, repeats), with NaN where a trial has no value
    is_rate: bool
    exponent: float  # to which durations are raised, so that they vary as much as a pilot's
    pool_means: np.ndarray  # after that
    means: np.ndarray  # with the effects that were asked for
    misses: np.ndarray  # the deviation of the true mean around that
    same_words: np.ndarray  # the first of its item's conditions that has the same words in the region
    shared: float  # the share of the misses' variance that such conditions have in common
    reader_slopes: np.ndarray  # (effects, conditions): the relative change in a reader one deviation out

    def values(self, deal: Deal) -> np.ndarray:
        """Shape (experiments, readers, items)."""
        values = self.trials.ravel()[deal.trial]
        if not self.is_rate:
            return values * self.stretch(deal)
        # A rate moves by turning some of its trials' outcomes over.
        before, means = self._of_trials(deal, self.pool_means[deal.version]), self._true_means(deal)
        kept, gained = deal.uniform * before < means, deal.uniform * (1 - before) < means - before
        return np.where(values > 0, kept, gained).astype(np.float32)

    def stretch(self, deal: Deal) -> np.ndarray:
        """The factor by which each trial's duration is multiplied."""
        factors = self._true_means(deal) / self._of_trials(deal, self.pool_means[deal.version])
        if self.exponent == 1:
            return factors
        # A skipped region has no duration of its own to go by.
        values, typical = self.trials.ravel()[deal.trial], np.mean(self.pool_means) ** (1 / self.exponent)
        return factors * np.where(values > 0, values, np.float32(typical)) ** np.float32(self.exponent - 1)

    def _true_means(self, deal: Deal) -> np.ndarray:
        """For each trial, the mean that its item and its reader's effects give it."""
        by_word = np.take_along_axis(
            deal.word_misses, deal.first_cell + self.same_words[deal.version], axis=1
        )
        deviates = math.sqrt(self.shared) * by_word + math.sqrt(1 - self.shared) * deal.context_misses
        vary = _varied_rates if self.is_rate else _varied_durations
        means = self._of_trials(deal, vary(self.means[deal.version], self.misses[deal.version], deviates))
        factors = np.maximum(1 + deal.reader_slopes @ self.reader_slopes, _LEAST_FACTOR).astype(np.float32)
        for block in deal.square.blocks:
            means[:, block.readers, block.items] *= factors[:, block.readers, block.condition, None]
        return means

    @staticmethod
    def _of_trials(deal: Deal, by_cell: np.ndarray) -> np.ndarray:
        by_trial = np.empty(deal.trial.shape, np.float32)
        for block, cells in zip(deal.square.blocks, deal.square.cells, strict=True):
            by_trial[:, block.readers, block.items] = by_cell[:, None, cells]
        return by_trial


def _varied_durations(means: np.ndarray, deviations: np.ndarray, deviates: np.ndarray) -> np.ndarray:
    """Log-normal, with these means and deviations."""
    log_variance = np.log1p((deviations / means) ** 2)
    return means * np.exp(np.sqrt(log_variance) * deviates - log_variance / 2)


def _varied_rates(means: np.ndarray, deviations: np.ndarray, deviates: np.ndarray) -> np.ndarray:
    """Normal on the probit scale, with these means and nearly these deviations."""
    probits = ndtri(means)
    density = np.exp(-(probits**2) / 2) / math.sqrt(2 * math.pi)
    loading = np.minimum(deviations / density, _MOST_MISSED)
    return ndtr((probits + loading * deviates) / np.sqrt(1 - loading**2))
