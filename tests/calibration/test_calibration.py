"""Fitting a model to a population, with simulated readers."""

import dataclasses
import shutil

import numpy as np
import polars as pl
import pytest

import cogjax
from cogjax import CogjaxError
from cogjax.calibration.stored import Calibration
from cogjax.corpora.corpus import word_sums
from cogjax_schemas.names import SENTENCE_KEY

TEXTS = ["The cook slept.", "My old neighbour painted the door."]
TOTAL = "predicted_total_duration"


def only_total(corpus, sentences, words=None):
    sentences = sentences.select(*SENTENCE_KEY, "text", "total_duration")
    return dataclasses.replace(corpus, sentences=sentences, words=words, readings=None, word_readings=None)


@pytest.fixture(scope="module")
def learners(english):
    """Simulated readers who are slow on long words, and no slower on short ones."""
    noise = np.random.default_rng(0).normal(0, 20, english.words.height)
    total = 60 + pl.col("word").str.len_chars() ** 1.5 * 25 + noise
    words = english.words.select(*SENTENCE_KEY, "word_id", "word", total_duration=total)
    sentences = english.sentences.select(*SENTENCE_KEY, "text").join(
        word_sums(words, SENTENCE_KEY), SENTENCE_KEY, maintain_order="left"
    )
    return only_total(english, sentences, words)


@pytest.fixture(scope="module")
def for_learners(learners, words_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("learners") / "model"
    return folder, cogjax.calibrate(learners, words_run, out=folder)


def test_it_applies_to_its_own_language_and_asks_for_one(run, translations):
    spanish, before = translations.sentences.filter(language="es").head(16), cogjax.load(run)
    slow = only_total(translations, spanish.with_columns(total_duration=before.predict(spanish)[TOTAL] * 2))
    expected = before.predict(TEXTS)[TOTAL]
    assert cogjax.calibrate(slow, run)["factor"].to_list() == [pytest.approx(2)]
    after = cogjax.load(run)
    result = after.predict(TEXTS, "es", as_is=True)
    np.testing.assert_allclose(result[TOTAL], 2 * expected, atol=0.01)
    assert result["calibrated", "calibrated_measures"].row(0) == (True, "total_duration")
    other = after.predict(TEXTS, "fi", as_is=True)
    assert other[TOTAL].equals(expected) and not other["calibrated"].any()
    assert after.predict(TEXTS, "es", calibrated=False, as_is=True)[TOTAL].equals(expected)
    with pytest.raises(CogjaxError, match="--lang"):
        after.predict(TEXTS)
    with pytest.raises(CogjaxError, match="--overwrite"):
        cogjax.calibrate(slow, run)


def test_slopes_fit_what_a_speed_factor_cannot(for_learners, learners, words_run):
    folder, errors = for_learners
    truth = learners.words["total_duration"].to_numpy()
    before, after = (
        cogjax.load(run).predict(learners.sentences, level="word") for run in (words_run, folder)
    )
    sped = before[TOTAL].to_numpy() * truth.sum() / before[TOTAL].sum()
    assert errors["error_after"].item() < 0.6 * np.abs(truth - sped).mean() < errors["error_before"].item()
    inside = (after["low_total_duration"].to_numpy() <= truth) & (
        truth <= after["high_total_duration"].to_numpy()
    )
    assert inside.mean() == pytest.approx(0.9, abs=0.04)
    assert not (words_run / "calibration.json").exists()


@pytest.mark.parametrize("way", [{}, {"in_context": True}, {"lite": True}], ids=str)
def test_totals_match_however_the_texts_are_read(for_learners, learners, way):
    result = cogjax.load(for_learners[0]).predict(learners.sentences, **way)
    assert result[TOTAL].sum() == pytest.approx(result["total_duration"].sum(), rel=1e-3)


def test_a_model_that_is_calibrated_on_simulated_readers_says_so(for_learners):
    assert Calibration.load(for_learners[0]).populations["en"].is_simulated


def test_a_saved_model_keeps_its_calibration(for_learners, tmp_path):
    model = cogjax.load(for_learners[0])
    assert cogjax.load(model.save(tmp_path / "copy")).predict(TEXTS, "en").equals(model.predict(TEXTS, "en"))


@pytest.mark.slow
def test_finishing_a_run_redoes_its_calibration(train_words, english, learners, tmp_path, capsys):
    run = train_words(tmp_path / "run", [english], only_fold=0)
    cogjax.calibrate(learners, run)
    cogjax.load(run).predict(TEXTS, "en")
    assert "Only 1 of 2 folds" in capsys.readouterr().err
    train_words(run, [english])
    assert "calibrated for en again" in capsys.readouterr().err
    result = cogjax.load(run).predict(learners.sentences)
    assert result[TOTAL].sum() == pytest.approx(result["total_duration"].sum(), rel=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.with_columns(total_duration=0.0), "0 throughout"),
        (lambda table: table.head(3), "at least 5"),
    ],
)
def test_recordings_that_say_nothing_are_refused(words_run, english, tmp_path, change, message):
    with pytest.raises(CogjaxError, match=message):
        cogjax.calibrate(only_total(english, change(english.sentences)), words_run, out=tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_another_folder_is_never_overwritten(words_run, trained, learners, tmp_path):
    other = shutil.copytree(trained, tmp_path / "other")
    with pytest.raises(CogjaxError, match="something other than a copy"):
        cogjax.calibrate(learners, words_run, out=other, overwrite=True)
