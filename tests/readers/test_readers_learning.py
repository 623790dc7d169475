"""Fitting, calibrating and scoring, on recordings that simulated readers made."""

import dataclasses

import numpy as np
import polars as pl
import pytest
from made_up import words_of

from cogjax.fixations.measures import Scanpaths
from cogjax.readers import scoring
from cogjax.readers.calibrating import fit_population
from cogjax.readers.fitting import Settings, fit
from cogjax.readers.likelihood import move_log_likelihood
from cogjax.readers.model import Readers
from cogjax.readers.readings import WordReadings
from cogjax.readers.recordings import Recording
from cogjax.readers.texts import Texts


def record(readers: Readers, texts: Texts, count: int, seed: int = 1) -> Recording:
    text, reader = np.tile(np.arange(len(texts)), count), np.repeat(np.arange(count), len(texts))
    return Recording("simulated", texts, readers.read(texts, text, reader, seed), text, reader)


def test_the_spread_over_trials_and_readers_is_recovered():
    random = np.random.default_rng(0)
    word, reader = np.tile(np.arange(60), 400), np.repeat(np.arange(400), 60)
    logs = (
        random.normal(5, 1, 60)[word] + random.normal(0, 0.15, 400)[reader] + random.normal(0, 0.4, len(word))
    )
    times = np.where(random.random(len(word)) < 0.3, 0, np.exp(logs))
    spread = WordReadings(word, reader, {"total_duration": times}).spread("total_duration")
    assert spread == pytest.approx((np.hypot(0.15, 0.4), 0.15), rel=0.08)


@pytest.mark.slow
def test_the_likelihood_of_a_scanpath_is_how_often_it_is_drawn():
    """Training and simulation must mean the same by every state and move."""
    shipped = Readers.load()
    readers = shipped.of(
        dataclasses.replace(shipped.population, covariance=0 * shipped.population.covariance)
    )
    texts, count = Texts.of(words_of(4)), 60_000
    paths = readers.read(texts, 0, np.arange(count))
    drawn = pl.DataFrame({"trial": paths.trial, "word": paths.word}).group_by("trial").agg("word")
    commonest = drawn["word"].value_counts().sort("count", "word", descending=True)
    with_regression = commonest.filter(pl.col("word").list.diff().list.min() < -1)
    for words, times in pl.concat([commonest.head(2), with_regression.head(1)]).iter_rows():
        one = Scanpaths(np.zeros(len(words), int), np.array(words), np.full(len(words), 200.0), texts.lengths)
        recording = Recording("one", texts, one, np.zeros(1, int), np.zeros(1, int))
        expected = count * np.exp(move_log_likelihood(readers, recording) * (len(words) + 1))
        assert abs(times - expected) < 4 * np.sqrt(expected)


@pytest.mark.slow
def test_a_fit_learns_what_distances_alone_do_not_tell(monkeypatch):
    teacher = Readers.load()
    training = record(teacher, Texts.of(words_of(*[10] * 60)), 40)
    unseen = record(teacher, Texts.of(words_of(*[10] * 20, seed=1)), 200)
    readers = fit([training], Settings(updates=300, batch_size=256))
    monkeypatch.setattr(scoring, "WORDS_FOR_REGIONS", 40_000)
    table = scoring.score(readers, unseen, {"model": unseen.texts.words}, [training])

    def value(**keys):
        return table.filter(**keys)["value"].item()

    assert value(score="move_log_likelihood", source="simulated") > value(source="distances") + 0.05
    assert value(score="r2_inner", measure="first_pass_skip_rate") > 0.8
    gaze = {"score": "region_mean", "words": 3, "measure": "first_pass_duration"}
    assert value(**gaze, source="simulated") == pytest.approx(value(**gaze, source="recorded"), rel=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("recorded", [None, ["total_duration"]])
def test_calibration_finds_a_labs_speed_and_spread(recorded):
    shipped, texts = Readers.load(), Texts.of(words_of(*[11] * 20))
    usual = shipped.population
    slower = usual.mean + 1.2 * usual.covariance[1] / np.sqrt(usual.covariance[1, 1])
    lab = record(shipped.of(dataclasses.replace(usual, mean=slower, duration_spread=0.6)), texts, 40).readings
    pilot = dataclasses.replace(lab, measures={name: lab.measures[name] for name in recorded or lab.measures})
    again = record(shipped.of(fit_population(shipped, texts, pilot)), texts, 1000, seed=2).readings
    for name in recorded or ["total_duration", "first_pass_duration", "go_past_duration"]:
        assert again.measures[name].mean() == pytest.approx(lab.measures[name].mean(), rel=0.05)
        assert again.spread(name).over_trials == pytest.approx(lab.spread(name).over_trials, rel=0.07)
    assert again.measures["skip_rate"].mean() == pytest.approx(lab.measures["skip_rate"].mean(), abs=0.03)


@pytest.mark.slow
def test_one_reader_and_a_measure_without_a_trait_still_calibrate():
    shipped, texts = Readers.load(), Texts.of(words_of(*[11] * 20))
    lab = record(shipped, texts, 1).readings
    slower = 1.3 * record(shipped, texts, 200).readings.measures["first_fixation_duration"].reshape(
        200, -1
    ).mean(0)
    population = fit_population(
        shipped, texts, dataclasses.replace(lab, measures={"first_fixation_duration": slower})
    )
    again = record(shipped.of(population), texts, 400, seed=2).readings
    assert again.measures["first_fixation_duration"].mean() == pytest.approx(slower.mean(), rel=0.05)
    assert np.array_equal(population.covariance, shipped.population.covariance)
