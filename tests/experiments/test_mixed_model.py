"""The closed-form test, on normal data whose variances are known."""

import numpy as np
import polars as pl
import pytest

from cogjax.experiments.dealing import latin_square
from cogjax.experiments.design import design_of
from cogjax.experiments.lists import read_items
from cogjax.experiments.mixed_model import fit
from cogjax.experiments.sample_size import Variances, need_of


def two_by_two(between):
    rows = [
        (f"{item}{a * between}", a, b, "It was a [long] day.")
        for item in range(3)
        for a in "xy"
        for b in "xy"
    ]
    return design_of(
        read_items(pl.DataFrame(rows, ["item", "a", "b", "text"], orient="row"), factors="a,b"), None
    )


def experiments(design, readers, items, means, missing=0.0, count=2000):
    """Readers and items have intercepts of deviation 2, and of 0.4 for each condition. Trials have 1."""
    random, square = np.random.default_rng(0), latin_square(design, readers, items)
    values = random.normal(size=(count, readers, items))
    values += random.normal(0, 2, (count, readers, 1)) + random.normal(0, 2, (count, 1, items))
    by_reader, by_item = (
        random.normal(0, 0.4, (4, count, readers, 1)),
        random.normal(0, 0.4, (4, count, 1, items)),
    )
    for rows, columns, condition in square.blocks:
        values[:, rows, columns] += (
            means[condition] + by_reader[condition, :, rows] + by_item[condition, :, :, columns]
        )
    values[random.random(values.shape) < missing] = np.nan
    return fit(values, square.blocks, design.weights)


@pytest.mark.parametrize(
    ("between", "readers", "items", "missing"),
    [(False, 24, 24, 0), (False, 21, 26, 0.2), (True, 18, 24, 0.1)],
)
def test_one_null_experiment_in_twenty_is_significant(between, readers, items, missing):
    found = experiments(two_by_two(between), readers, items, np.zeros(4), missing)
    assert found.is_significant().mean(axis=0) == pytest.approx([0.05] * 3, abs=0.02)
    assert found.standard_error() == pytest.approx(found.estimate.std(axis=0), rel=0.05)


def test_the_standard_error_is_that_of_the_crossed_model():
    design = two_by_two(between=False)
    found = experiments(design, 24, 32, np.array([0, 1, 2, 5]), count=500)
    per_condition = 0.4**2 / 24 + 0.4**2 / 32 + 4 / (24 * 32)
    assert found.standard_error() == pytest.approx(np.sqrt(per_condition * np.array([1, 1, 4])), rel=0.02)
    assert found.estimate.mean(axis=0) == pytest.approx([3, 2, 2], abs=0.04)


def test_the_readers_that_are_said_to_be_needed_reach_the_wanted_power():
    design, means = two_by_two(between=False), np.array([0, 0, 0.36, 0.36])
    variances = Variances.of(experiments(design, 12, 24, means, count=1000), 0, 12, 24)
    need = need_of(0.36, variances, {12: 0.5})
    assert experiments(design, need.readers, 24, means).is_significant()[:, 0].mean() == pytest.approx(
        0.81, abs=0.04
    )
    hopeless = need_of(0.15, variances, {12: 0.1})
    assert hopeless.readers is None and hopeless.highest_power < 0.5
