"""Metrics, scalings, intervals, ceilings and probes, against independent answers."""

import dataclasses
import shutil

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import linear_model, metrics, preprocessing, svm

import cogjax
from cogjax.evaluation.ceilings import noise_ceilings
from cogjax.evaluation.intervals import intervals
from cogjax.evaluation.predictions import Scale, prediction_tables
from cogjax.evaluation.scalings import scaled
from cogjax.evaluation.scoring import score, sums_per_text
from cogjax.paper import probes
from cogjax.paper.svr import fit_svr
from cogjax.runs.tables import with_truth
from cogjax_schemas.measures import MEASURES, SENTENCE_MEASURES, Level

TOTAL = MEASURES["total_duration"]


def per_text(corpus, **models):
    values = {name: np.asarray(values)[:, None] for name, values in models.items()}
    everything, scale = np.ones(corpus.sentences.height, bool), Scale.of([TOTAL], [1000.0], [200.0])
    [table] = prediction_tables(
        values, [TOTAL], corpus, Level.SENTENCE, everything, fold=0, trained_on_it=False, scale=scale
    )
    rows = with_truth(table.lazy(), corpus, Level.SENTENCE, TOTAL.name)
    return sums_per_text(scaled(rows, corpus, calibrate=True))


def values(scores, scaling):
    return dict(scores.filter(scaling=scaling)["metric", "value"].rows())


@given(st.integers(0, 1000))
def test_metrics_equal_scikit_learns(english, seed):
    truth = english.sentences["total_duration"].to_numpy()
    predicted = abs(0.7 * truth + np.random.default_rng(seed).normal(200, 300, len(truth)))
    scores = score(per_text(english, encoder=predicted))
    for scaling, value in [
        ("native", predicted),
        ("paper", (predicted - 1000) / 200 * truth.std() + truth.mean()),
    ]:
        expected = {
            "explained_variance": metrics.explained_variance_score(truth, value),
            "r2": metrics.r2_score(truth, value),
            "pearson_r2": np.corrcoef(truth, value)[0, 1] ** 2,
            "mae": metrics.mean_absolute_error(truth, value),
        }
        assert values(scores, scaling) == pytest.approx(expected, abs=1e-5)


def test_a_constant_has_no_correlation(english):
    assert values(score(per_text(english, mean=np.full(96, 1234.567))), "native")["pearson_r2"] is None


def test_calibration_fits_on_other_texts_than_it_scores(english):
    truth, texts = (
        english.sentences["total_duration"].to_numpy(),
        english.sentences["text_id"].cast(int).to_numpy(),
    )
    predicted = truth / (2 + texts / 10)
    errors = []
    for fitted in (texts % 6 == round for round in range(6)):
        factor = truth[fitted].sum() / predicted[fitted].sum()
        errors.append(abs(truth - factor * predicted)[~fitted].mean())
    assert values(score(per_text(english, encoder=predicted)), "calibrated")["mae"] == pytest.approx(
        np.mean(errors)
    )


def test_intervals_are_paired(english):
    truth, random = english.sentences["total_duration"].to_numpy(), np.random.default_rng(0)
    noise = random.uniform(0, 900, len(truth))
    table = intervals(per_text(english, encoder=truth + noise, length=truth + noise + 5), seed=0)
    row = table.filter(model="encoder", language="en", scaling="native", metric="mae").row(0, named=True)
    assert row["low"] + 20 < row["value"] == pytest.approx(noise.mean())
    assert (row["gain_low"], row["gain_high"]) == pytest.approx((-5, -5))


def test_the_ceiling_is_the_known_reliability(english):
    random, readings = np.random.default_rng(0), english.readings.sort("reader", maintain_order=True)
    signal = np.tile(random.normal(size=96), 8)
    noisy = readings.with_columns(
        total_duration=100 + signal / signal.std() + random.normal(0, 2, len(signal))
    )
    ceilings = noise_ceilings(dataclasses.replace(english, readings=noisy), seed=0)
    assert ceilings.filter(level="sentence", measure="total_duration")["ceiling"][0] == pytest.approx(
        1 / (1 + 4 / 8), abs=0.08
    )


@pytest.mark.parametrize("rows", [15, 60])
def test_the_ridge_probe_equals_scikit_learns(rows):
    random = np.random.default_rng(0)
    train, test = random.normal(size=(2, rows, 20))
    targets = train[:, :3] + random.normal(size=(rows, 3)) * [0.1, 1, 5]
    scaler = preprocessing.StandardScaler().fit(train)
    theirs = linear_model.RidgeCV(probes._PENALTIES, alpha_per_target=True).fit(
        scaler.transform(train), targets
    )
    np.testing.assert_allclose(
        probes.ridge(train, targets, test), theirs.predict(scaler.transform(test)), atol=1e-3
    )


def test_the_svr_is_fitted_on_a_scale_of_100():
    features = np.random.default_rng(0).normal(size=(50, 2))
    percent = preprocessing.minmax_scale(features @ [3, 1], (0, 100))
    line = fit_svr(features, 500 + 7 * percent, seed=0)
    expected = svm.SVR(kernel="linear").fit(features, percent).predict(features)
    np.testing.assert_allclose(features @ line[:-1] + line[-1], 500 + 7 * expected, rtol=1e-3)


@pytest.mark.parametrize("name", ["translations", pytest.param("meco", marks=pytest.mark.slow)])
def test_changing_the_test_labels_changes_no_native_prediction(run, tmp_path, request, name):
    if name == "meco":
        request.getfixturevalue("real_data")
    corpus = cogjax.load_corpus(name) if name == "meco" else request.getfixturevalue(name)
    other = shutil.copytree(run, tmp_path / "other")
    changed = dataclasses.replace(
        corpus, sentences=corpus.sentences.with_columns(pl.col(SENTENCE_MEASURES).reverse() * 3)
    )
    assert not cogjax.evaluate(run, corpus).equals(cogjax.evaluate(other, changed))
    first, second = (pl.read_parquet(folder / "predictions" / corpus.name / "*") for folder in (run, other))
    assert first.equals(second)


def test_another_definition_is_marked(run, translations):
    scores = cogjax.evaluate(run, dataclasses.replace(translations, definition="sentence_region", words=None))
    marked = scores.filter(~pl.col("comparable"))
    assert (set(marked["corpus"]), set(marked["measure"])) == (
        {translations.name},
        set(SENTENCE_MEASURES[2:]),
    )


def test_a_copy_of_the_training_data_is_scored_only_where_it_was_held_out(run, english):
    copy = dataclasses.replace(
        english, name="copy", sentences=english.sentences.with_columns(text_id="x" + pl.col("text_id"))
    )
    scores = cogjax.evaluate(run, copy).filter(scaling="native")
    np.testing.assert_allclose(
        *(scores.filter(corpus=name)["value"] for name in ("copy", english.name)), atol=1e-4
    )


@pytest.mark.slow
def test_other_data_of_the_same_name_replaces_nothing(run, translations):
    before = cogjax.evaluate(run, translations)
    after = cogjax.evaluate(run, dataclasses.replace(translations, sentences=translations.sentences[:50]))
    assert after["corpus"].n_unique() == 3
    kept = after.filter(pl.col("corpus").is_in(before["corpus"].implode()))
    assert kept.sort(pl.all()).equals(before.sort(pl.all()))


@pytest.mark.parametrize("change", ["definition", "text_order", "word labels"])
def test_whatever_affects_a_result_makes_it_other_data(english, change):
    changes = {
        "definition": {"definition": "sentence_region"},
        "text_order": {"sentences": english.sentences.with_columns(text_order=7.0)},
        "word labels": {"words": english.words.with_columns(pl.col("total_duration").reverse())},
    }
    assert dataclasses.replace(english, **changes[change]).checksum() != english.checksum()
