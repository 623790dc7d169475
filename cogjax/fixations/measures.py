"""The reading measures of words and regions, from fixations. They are defined here and nowhere else.

A region's first pass starts when it is entered before any later word has been fixated, and ends when it is
left. A region that was passed over has none, and every first-pass measure of it is 0. Its go-past period runs
from the start of the first pass until a later word is fixated, or the trial ends.

>>> # One trial of four words. The reader passes over the second, and returns to it from the third.
>>> paths = Scanpaths(
...     trial=np.array([0, 0, 0, 0]),
...     word=np.array([0, 2, 1, 3]),
...     duration=np.array([200.0, 250.0, 150.0, 300.0]),
...     word_counts=np.array([4]),
... )
>>> measure_words(paths)["go_past_duration"].tolist()
[200.0, 0.0, 400.0, 300.0]
>>> measure_regions(paths, trial=[0], first_word=[1], last_word=[2])["first_pass_duration"].tolist()
[400.0]
"""

import dataclasses

import numpy as np
from numpy.typing import ArrayLike


@dataclasses.dataclass(frozen=True)
class Scanpaths:
    """The fixations of many trials, one trial after another, and each in the order of time."""

    trial: np.ndarray  # for each fixation, an index into `word_counts`; never decreasing
    word: np.ndarray  # for each fixation, the word of its trial, counted from 0
    duration: np.ndarray  # for each fixation, in ms
    word_counts: np.ndarray  # for each trial, which may have no fixation


def measure_words(paths: Scanpaths) -> dict[str, np.ndarray]:
    """Each measure by its name, with a value for every word of every trial, one trial after another."""
    words = np.arange(np.sum(paths.word_counts))
    return _measures(paths, words, words)


def measure_regions(
    paths: Scanpaths, trial: ArrayLike, first_word: ArrayLike, last_word: ArrayLike
) -> dict[str, np.ndarray]:
    """Each measure by its name, for regions that run from `first_word` to `last_word` inclusive.

    The three arguments broadcast, and the values have their shape. Regions may overlap, in any order.
    """
    trial, first_word, last_word = np.broadcast_arrays(trial, first_word, last_word)
    if np.any(first_word > last_word):
        raise ValueError("A region ends before it starts.")
    first = _positions(paths, trial.ravel(), first_word.ravel())
    last = _positions(paths, trial.ravel(), last_word.ravel())
    return {name: values.reshape(trial.shape) for name, values in _measures(paths, first, last).items()}


def _positions(paths: Scanpaths, trial: np.ndarray, word: np.ndarray) -> np.ndarray:
    """Numbers the words through all trials, so that a trial's end looks like a move to a later word."""
    if np.any(word < 0) or np.any(word >= paths.word_counts[trial]):
        raise ValueError("A word lies outside its trial's text.")
    return _starts(paths.word_counts)[trial] + word


def _measures(paths: Scanpaths, first: np.ndarray, last: np.ndarray) -> dict[str, np.ndarray]:
    if np.any(paths.trial[1:] < paths.trial[:-1]):
        raise ValueError("The fixations are not in the order of their trials.")
    position = _positions(paths, paths.trial, paths.word)
    word_count, region_count = int(np.sum(paths.word_counts)), len(first)

    region, word = _ranges(first, last - first + 1)
    fixation_count = _sums(region, np.bincount(position, minlength=word_count)[word], region_count)
    total_duration = _sums(region, _sums(position, paths.duration, word_count)[word], region_count)

    # arrival[w] is the index of the first fixation on word w or beyond.
    farthest = np.maximum.accumulate(position)
    arrival = _starts(np.bincount(farthest, minlength=word_count + 1))
    entry = arrival[first]
    go_past_fixations = arrival[last + 1] - entry
    has_first_pass = go_past_fixations > 0

    # From here on, a row is a fixation in a region's go-past period.
    region, fixation = _ranges(entry, go_past_fixations)
    duration = paths.duration[fixation]
    on_earlier_word = position[fixation] < first[region]
    earlier_so_far = np.cumsum(on_earlier_word)
    in_first_pass = earlier_so_far == earlier_so_far[_starts(go_past_fixations)[region]]
    return {
        "fixation_count": fixation_count,
        "total_duration": total_duration,
        "first_pass_duration": _sums(region, duration * in_first_pass, region_count),
        # Go-past time less the part of it that is spent on the region, which is selective go-past time.
        "regression_duration": _sums(region, duration * on_earlier_word, region_count),
        "first_fixation_duration": np.append(paths.duration, 0.0)[entry] * has_first_pass,
        "go_past_duration": _sums(region, duration, region_count),
        "skip_rate": (fixation_count == 0).astype(float),
        "regression_rate": (np.bincount(region[on_earlier_word], minlength=region_count) > 0).astype(float),
        "first_pass_skip_rate": (~has_first_pass).astype(float),
    }


def _starts(lengths: np.ndarray) -> np.ndarray:
    """Where each of these lengths starts, if they are laid end to end."""
    return np.cumsum(lengths, dtype=np.intp) - lengths.astype(np.intp, copy=False)


def _ranges(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ranges laid end to end: for each of their members, the range's index and the member itself."""
    owner = np.repeat(np.arange(len(lengths)), lengths)
    return owner, np.arange(len(owner)) + (starts - _starts(lengths))[owner]


def _sums(group: np.ndarray, values: np.ndarray, group_count: int) -> np.ndarray:
    return np.bincount(group, values, minlength=group_count).astype(float, copy=False)
