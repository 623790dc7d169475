import doctest
import itertools

import numpy as np
import pytest

from cogjax.fixations import measures
from cogjax.fixations.measures import Scanpaths, measure_regions, measure_words
from cogjax_schemas.measures import WORD_MEASURES


def plainly(fixations, first, last):
    """One region's measures, by following one trial's fixations."""
    on_region = [duration for word, duration in fixations if first <= word <= last]
    from_entry = list(itertools.dropwhile(lambda fixation: fixation[0] < first, fixations))
    go_past = list(itertools.takewhile(lambda fixation: fixation[0] <= last, from_entry))
    first_pass = list(itertools.takewhile(lambda fixation: fixation[0] >= first, go_past))
    selective = sum(duration for word, duration in go_past if word >= first)
    return {
        "fixation_count": len(on_region),
        "total_duration": sum(on_region),
        "first_pass_duration": sum(duration for _, duration in first_pass),
        "regression_duration": sum(duration for _, duration in go_past) - selective,
        "first_fixation_duration": first_pass[0][1] if first_pass else 0,
        "go_past_duration": sum(duration for _, duration in go_past),
        "skip_rate": not on_region,
        "regression_rate": len(go_past) > len(first_pass),
        "first_pass_skip_rate": not first_pass,
    }


def random_trials(seed):
    """Short texts and wild readers, so that every edge occurs, and trials without a fixation."""
    random = np.random.default_rng(seed)
    word_counts = random.integers(1, 7, random.integers(1, 8))
    trial = np.repeat(np.arange(len(word_counts)), random.integers(0, 10, len(word_counts)))
    word, duration = random.integers(0, word_counts[trial]), random.integers(50, 500, len(trial))
    trials = [list(zip(word[trial == t], duration[trial == t], strict=True)) for t in range(len(word_counts))]
    return Scanpaths(trial, word, duration, word_counts), trials


def as_rows(values):
    return [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)]


def test_words_agree_with_a_plain_calculation():
    for seed in range(200):
        paths, trials = random_trials(seed)
        expected = [plainly(trials[t], w, w) for t, n in enumerate(paths.word_counts) for w in range(n)]
        assert as_rows(measure_words(paths)) == expected


def test_overlapping_regions_in_any_order_agree_with_a_plain_calculation():
    for seed in range(200):
        paths, trials = random_trials(seed)
        random = np.random.default_rng(seed)
        trial = random.integers(0, len(trials), 12)
        first, last = np.sort(random.integers(0, paths.word_counts[trial], (2, 12)), axis=0)
        expected = [plainly(trials[t], a, b) for t, a, b in zip(trial, first, last, strict=True)]
        assert as_rows(measure_regions(paths, trial, first, last)) == expected


def test_regions_broadcast_and_every_word_measure_is_given():
    paths = Scanpaths(np.array([0, 0, 1]), np.array([0, 2, 1]), np.array([100, 200, 300]), np.array([3, 3]))
    values = measure_regions(paths, [[0], [1]], [0, 1], [0, 2])
    assert tuple(values) == WORD_MEASURES
    assert values["total_duration"].tolist() == [[100, 200], [0, 300]]


def test_no_fixation_at_all_skips_every_word():
    none = np.zeros(0, int)
    values = measure_words(Scanpaths(none, none, none, np.array([2])))
    assert as_rows(values) == [plainly([], 0, 0)] * 2


@pytest.mark.parametrize(
    ("trial", "word", "complaint"),
    [([0, 0], [0, 2], "outside"), ([0, 0], [-1, 0], "outside"), ([1, 0], [0, 0], "order")],
)
def test_impossible_fixations_are_refused(trial, word, complaint):
    with pytest.raises(ValueError, match=complaint):
        measure_words(Scanpaths(np.array(trial), np.array(word), np.ones(2), np.array([2, 2])))


def test_the_example_in_the_docstring_runs():
    outcome = doctest.testmod(measures)
    assert outcome.attempted and not outcome.failed
