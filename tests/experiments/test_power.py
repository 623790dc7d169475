"""`cogjax power`, with the lite model."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import cogjax
from cogjax import CogjaxError
from cogjax.experiments import mixed_model, trials
from cogjax.experiments.dealing import deals, latin_square
from cogjax.experiments.design import design_of
from cogjax.experiments.lists import read_items
from cogjax.experiments.outcomes import assumptions_of, outcomes_of
from cogjax.experiments.study import study_of

ROOT = Path(__file__).parents[2]
TWO_BY_TWO, FREQUENCY = ROOT / "docs/examples/two_by_two.csv", ROOT / "benchmarks/items/frequency.csv"


@pytest.fixture(scope="module", autouse=True)
def few_readers():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trials, "_TRIALS", 2000)
        patch.setattr(trials, "_POOL_PERSONS", 40)
        yield


@pytest.fixture(scope="module")
def study():
    items = read_items(TWO_BY_TWO, "en", factors="frequency,context")
    return study_of(items, design_of(items, None), run=None, lm=None, lite=True, skips="exclude")


def fits(study, effect, shared=0.5, spread=0.4):
    outcomes = outcomes_of(study, assumptions_of(study.design, effect, shared, spread), seed=0)
    square = latin_square(study.design, 24, None)
    (deal,) = deals(study.design, square, 1700, outcomes.pool_shape, seed=0)
    values = (outcomes.outcomes["critical", name].values(deal) for name in effect)
    return [mixed_model.fit(own, square.blocks, study.design.weights) for own in values]


def test_with_no_effect_few_experiments_are_significant(study):
    for fit in fits(study, {"total_duration": 0, "first_pass_skip_rate": 0}):
        assert fit.is_significant().mean(axis=0) == pytest.approx([0.045] * 3, abs=0.025)
        assert fit.standard_error() == pytest.approx(fit.estimate.std(axis=0), rel=0.06)


@pytest.mark.slow
def test_experiments_hold_the_effects_and_the_assumptions_that_were_asked_for(study):
    effect = {"total_duration": 40, "regression_rate": 0.04}
    (times, rates), (unshared, _) = fits(study, effect), fits(study, effect, shared=0, spread=1.5)
    assert times.estimate.mean(axis=0) == pytest.approx([40] * 3, abs=3)
    assert rates.estimate.mean(axis=0) == pytest.approx([0.04] * 3, abs=0.005)
    # Only the context's two levels have the same word, whose misses then cancel.
    frequency, context, _ = np.mean(unshared.by_item - unshared.by_trial, 0) / np.mean(
        times.by_item - times.by_trial, 0
    )
    assert frequency < 1 < 1.3 < context
    assert np.mean(unshared.by_reader - unshared.by_trial, 0) == pytest.approx([60**2 / 24] * 3, rel=0.5)


@pytest.mark.slow
def test_without_an_effect_it_takes_those_of_contrast(cli, tmp_path):
    options = ["--baseline=frequent", "--lang=en", "--lite", "--experiments=200", "--readers=20,80"]
    code, output = cli("power", FREQUENCY, *options, "--items=120", "--out", tmp_path)
    assert code == 0 and max(map(len, output.partition("Wrote")[0].splitlines())) <= 80
    said = " ".join(output.split())
    assert (
        "the model's own effects" in said and "Smallest effect" in said and "readers reach 80% power" in said
    )
    table, contrast = (
        pl.read_csv(tmp_path / "power.csv"),
        cogjax.contrast(FREQUENCY, "frequent", "en", lite=True),
    )
    both = table.join(contrast, ["condition", "baseline", "region", "measure"])
    assert both.height == table.height == 24 and both["difference"].equals(both["difference_right"])
    few, many = (table.filter(readers=count, items=120) for count in (20, 80))
    assert (few["standard_error"] > many["standard_error"]).all() and (tmp_path / "power.png").exists()
    assert (table["smallest_detectable"] / table["standard_error"]).is_between(2.8, 3.1).all()


@pytest.mark.slow
def test_the_written_experiment_is_a_latin_square_of_whole_trials(cli, tmp_path):
    arguments = ["power", TWO_BY_TWO, "--factors=frequency,context", "--lang=en", "--lite", "--readers=16"]
    arguments += ["--effect=total_duration=5", "--experiments=50", "--trials"]
    code, output = cli(*arguments, tmp_path / "trials.csv")
    assert code == 0 and "no number of readers reaches 80% power" in " ".join(output.split())
    table = pl.read_csv(tmp_path / "trials.csv").filter("simulated", region="critical")
    assert set(table.group_by("reader", "frequency", "context").len()["len"]) == {6}
    assert set(table.group_by("item", "condition").len()["len"]) == {4}
    assert (
        table.n_unique(["reader", "item"]) == 16 * 24
        and table.n_unique(["list", "item", "condition"]) == 4 * 24
    )
    gaze = table["first_pass_duration"]
    assert (table["first_fixation_duration"] <= gaze).all() and (gaze <= table["total_duration"]).all()
    assert (gaze == 0).equals(table["first_pass_skip_rate"] == 1)
    assert (
        cli(*arguments, tmp_path / "again.csv")[0]
        == cli(*arguments, tmp_path / "other.csv", "--seed=1")[0]
        == 0
    )
    first, again, other = ((tmp_path / f"{name}.csv").read_text() for name in ("trials", "again", "other"))
    assert first == again != other


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"readers": "20,many"}, "--readers takes numbers"),
        ({"readers": 10**9}, "--readers takes numbers"),
        ({"readers": [3]}, "--readers starts at 4"),
        ({"items": 3}, "as in --items 24"),
        ({"items": 0}, "Set --items"),
        ({"effect": "30"}, "as in total_duration=30"),
        ({"effect": "total_duration=nan"}, "as in total_duration=30"),
        ({"effect": {"gaze": 30}}, "no measure gaze"),
        ({"effect": "long:total_duration=30"}, "This design has: rare"),
        pytest.param({"effect": "skip_rate=5"}, "shares from 0 to 1", marks=pytest.mark.slow),
        ({"shared": 50}, "--shared is a share"),
        ({"experiments": 10**9}, "--experiments runs from 1"),
        ({"seed": -1}, "--seed runs from 0"),
        ({"out": "same.csv", "trials": "same.csv"}, "its own file"),
    ],
)
def test_what_cannot_be_simulated_is_refused(options, message):
    with pytest.raises(CogjaxError, match=message):
        cogjax.power(FREQUENCY, "frequent", "en", lite=True, **options)


@pytest.mark.slow
def test_a_pilot_of_slower_readers_raises_the_standard_error(tmp_path, capsys, xlmr):
    texts = pl.read_csv(TWO_BY_TWO).filter(frequency="rare").select("text")
    fixations = cogjax.simulate(texts, "en", readers=10, lite=True).fixations
    fixations = fixations.with_columns((pl.col("fixation_duration") ** 1.3 / 4).round().clip(80, 1200))
    fixations.write_csv(tmp_path / "pilot.csv")
    cogjax.import_corpus(tmp_path / "pilot.csv", tmp_path / "imported.csv", language="en")
    cogjax.calibrate(tmp_path / "imported.csv", out=tmp_path / "lab")
    options = {"lite": True, "readers": 20, "experiments": 200, "effect": {"first_fixation_duration": 20}}
    usual, own = (
        cogjax.power(FREQUENCY, "frequent", "en", run=run, **options) for run in (None, tmp_path / "lab")
    )
    assert "estimated from the pilot" in capsys.readouterr().err
    assert (own["standard_error"] / usual["standard_error"]).is_between(1.15, 2).all()
