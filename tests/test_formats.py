"""What users stored with a released version must keep opening. Never regenerate tests/format_1.

Git holds no weights, so `stored_weights` redraws them from the names and shapes that format 1 has.
"""

import json
import shutil
from pathlib import Path

import ml_dtypes  # noqa: F401
import numpy as np
import polars as pl
import pytest
from safetensors.numpy import save_file

import cogjax
from cogjax import CogjaxError

STORED = Path(__file__).with_name("format_1")


def stored_weights(folder):
    for listing in folder.rglob("*.tensors.json"):
        tensors = {}
        for name, (dtype, shape) in json.loads(listing.read_text()).items():
            count = np.arange(np.prod(shape)).reshape(shape)
            values = count if dtype.startswith("int") else np.sin(count * 1.7 + len(name)) / 2 + 0.1
            tensors[name] = values.astype(dtype)
        save_file(tensors, str(listing).replace(".tensors.json", ".safetensors"), {"notes": "null"})


@pytest.fixture
def stored(tmp_path, monkeypatch):
    folder = shutil.copytree(STORED, tmp_path / "stored")
    stored_weights(folder)
    monkeypatch.chdir(folder)
    return folder


@pytest.mark.parametrize("recipe", ["paper", "transfer"])
def test_a_run_of_format_1_opens_whole(stored, recipe):
    expected = pl.read_csv(f"{recipe}.expected.csv")
    predicted = cogjax.load(recipe, precision="float32").predict(expected["text"], "en")
    np.testing.assert_allclose(
        predicted.drop("text").cast(float), expected.drop("text").cast(float), rtol=1e-3, atol=0.01
    )
    scores = pl.read_csv(f"{recipe}/scores.csv")
    np.testing.assert_allclose(cogjax.evaluate(recipe)["value"], scores["value"], atol=1e-5)
    assert cogjax.write_report(recipe).exists()


def test_an_imported_table_of_format_1_opens_whole(stored):
    corpus = cogjax.load_corpus("simulated.csv")
    assert corpus.checksum() == json.loads(Path("paper/run.json").read_text())["settings"]["corpus_checksum"]
    assert (corpus.definition, corpus.readings.height, corpus.word_readings.height) == ("word_sum", 24, 198)


def test_a_later_format_is_refused(stored):
    manifest = stored / "paper/run.json"
    manifest.write_text(manifest.read_text().replace('"format_version": 1', '"format_version": 99'))
    with pytest.raises(CogjaxError, match="Upgrade cogjax"):
        cogjax.load("paper")
