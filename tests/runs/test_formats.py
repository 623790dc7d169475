"""What users stored with a released version must keep opening. Never regenerate tests/format_*.

Where only the names and shapes of weights are kept, `stored_weights` redraws them.
"""

import json
import shutil
from pathlib import Path

import ml_dtypes  # noqa: F401
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from safetensors.numpy import save_file

import cogjax
from cogjax import CogjaxError
from cogjax.runs import format_1, tables
from cogjax.runs.folder import Run

STORED = Path(__file__).parents[1] / "format_1"
FIRST_PASS = "predicted_first_pass_duration"
WITHOUT_CONTEXT, CONTEXT_INPUTS = slice(1, None), slice(4, 12)  # of the variants and inputs of `transfer`


def stored_weights(folder):
    for listing in folder.rglob("*.tensors.json"):
        tensors = {}
        for name, (dtype, shape) in json.loads(listing.read_text()).items():
            count = np.arange(np.prod(shape)).reshape(shape)
            values = count if dtype.startswith("int") else np.sin(count * 1.7 + len(name)) / 2 + 0.1
            tensors[name] = values.astype(dtype)
        if "slopes" in tensors:
            tensors["slopes"][:, WITHOUT_CONTEXT, CONTEXT_INPUTS] = 0  # as in every fitted model
        save_file(tensors, str(listing).replace(".tensors.json", ".safetensors"), {"notes": "null"})


@pytest.fixture
def stored(tmp_path, monkeypatch):
    folder = shutil.copytree(STORED, tmp_path / "stored")
    stored_weights(folder)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(format_1, "ADDED_CORPUS", "simulated_translations")  # it stood in for MECO
    return folder


def assert_predicts(predicted, expected):
    columns = [name for name in expected.columns if name.startswith("predicted_")]
    np.testing.assert_allclose(predicted[columns], expected[columns], rtol=1e-3, atol=0.01)


@pytest.mark.parametrize("recipe", ["paper", "transfer"])
def test_a_run_of_format_1_predicts_as_it_did(stored, recipe):
    expected = pl.read_csv(f"{recipe}.expected.csv")
    predicted = cogjax.load(recipe, precision="float32").predict(expected["text"], "en")
    assert_predicts(predicted, expected)
    assert predicted["low_total_duration"].null_count() == 0


def test_a_word_model_of_format_1_predicts_as_it_did(stored):
    model = cogjax.load("words", precision="float32")
    expected = pl.read_csv("words.expected.csv").drop(FIRST_PASS)
    assert_predicts(model.predict(expected["text_id", "text"], "en"), expected)
    expected = pl.read_csv("words.expected-in-context.csv")
    # A word's first pass is part of its total duration.
    expected = expected.with_columns(pl.min_horizontal(FIRST_PASS, "predicted_total_duration"))
    texts = expected["text_id", "text"].filter(expected["word_number"] == 1)
    assert_predicts(model.predict(texts, "en", level="word", in_context=True), expected)


def assert_scores_again(run, before):
    key = [name for name in before.columns if name != "value"]
    both = before.join(cogjax.evaluate(run), key, "left")
    assert both.height
    np.testing.assert_allclose(both["value_right"], both["value"], rtol=1e-3, atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["paper", "transfer", "words"])
def test_a_run_of_format_1_keeps_its_scores(stored, recipe):
    assert cogjax.write_report(recipe).exists()
    assert_scores_again(recipe, tables.stored_result(Run(recipe), "scores"))


def test_the_held_out_models_of_format_1_predict_as_they_did(stored):
    shutil.rmtree("words/predictions")
    before = tables.stored_result(Run("words"), "scores").filter(level="word", measure="total_duration")
    assert_scores_again("words", before)


def test_a_fine_tuned_run_of_format_1_takes_its_own_table_again(stored):
    settings = Run("paper").settings()
    recipe = {name: getattr(settings.recipe, name) for name in settings.recipe.options}
    shared = {"folds": settings.folds, "seed": settings.seed, "precision": settings.precision}
    assert cogjax.train("paper", corpus="simulated.csv", model=settings.model, **shared, **recipe).height


def test_an_imported_table_of_format_1_opens_whole(stored):
    corpus = cogjax.load_corpus("simulated.csv")
    assert corpus.checksum() == tables.stored_checksum(Run("paper"), "simulated")
    assert (corpus.definition, corpus.readings.height, corpus.word_readings.height) == ("word_sum", 24, 198)


@pytest.mark.parametrize("name", ["paper", "words", "calibrated"])
def test_a_folder_of_format_2_predicts_and_scores_as_it_did(stored, name):
    folder = shutil.copytree(STORED.with_name("format_2"), stored / "format_2")
    expected = pl.read_csv(folder / f"{name}.expected.csv")
    predicted = cogjax.load(folder / name).predict(
        expected["text", "text_id"], "en", in_context=name != "paper"
    )
    assert_frame_equal(predicted[expected.columns], expected, rel_tol=1e-3, abs_tol=0.01)
    if name != "calibrated":  # that one is a model alone, as a copy of the shipped one is
        shutil.rmtree(folder / name / "predictions")
        assert_scores_again(folder / name, tables.stored_result(Run(folder / name), "scores"))


def test_a_calibrated_run_of_format_3_predicts_simulates_and_scores_as_it_did(stored):
    folder = shutil.copytree(STORED.with_name("format_3"), stored / "format_3")
    expected = pl.read_csv(folder / "words.expected.csv")
    predicted = cogjax.load(folder / "words").predict(expected["text", "text_id"], "en", in_context=True)
    assert_frame_equal(predicted[expected.columns], expected, rel_tol=1e-3, abs_tol=0.01)
    words = cogjax.simulate(expected["text"], "en", readers=200, run=folder / "words").words
    means = words.group_by("word", maintain_order=True).agg(
        pl.col("total_duration", "first_pass_skip_rate").mean()
    )
    assert_frame_equal(means, pl.read_csv(folder / "words.simulated.csv"), rel_tol=0.02, abs_tol=0.02)
    shutil.rmtree(folder / "words/predictions")
    assert_scores_again(folder / "words", tables.stored_result(Run(folder / "words"), "scores"))


def test_a_calibrated_model_of_format_2_gets_the_shipped_readers(stored):
    folder = shutil.copytree(STORED.with_name("format_2") / "calibrated", stored / "calibrated")
    words = cogjax.simulate(["The cook slept."], "en", readers=5, run=folder).words
    assert words.height == 15 and words["total_duration"].sum() > 0


def test_a_later_format_is_refused(stored):
    manifest = stored / "paper/run.json"
    manifest.write_text(manifest.read_text().replace('"format_version": 1', '"format_version": 99'))
    with pytest.raises(CogjaxError, match="Upgrade cogjax"):
        cogjax.load("paper")
