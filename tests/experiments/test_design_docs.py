"""The commands of docs/design.md, and the verdicts of docs/effects.md."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import polars as pl
import pytest

from cogjax import CogjaxError
from cogjax.experiments import trials
from cogjax.model.surprisal import LanguageModel
from cogjax_schemas.names import DEFAULT_LANGUAGE_MODEL

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def few_readers(monkeypatch):
    monkeypatch.setattr(trials, "_TRIALS", 2000)
    monkeypatch.setattr(trials, "_POOL_PERSONS", 20)


@pytest.fixture(scope="module")
def effects(xlmr):
    """The shipped model's effects, by their names in the docs."""
    try:
        LanguageModel(DEFAULT_LANGUAGE_MODEL)
    except CogjaxError as error:
        pytest.skip(f"GPT-2 could not be downloaded: {error}")
    script = runpy.run_path(str(ROOT / "benchmarks/effects.py"))
    return lambda source, name: script["predicted"](next(own for own in script[source]() if own.name == name))


def test_the_study_runs_as_documented(cli, tmp_path, monkeypatch):
    page = (ROOT / "docs/design.md").read_text(encoding="utf-8")
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    monkeypatch.chdir(tmp_path)
    for command in re.findall(r"^cogjax (.*)", page, re.MULTILINE):
        quick = ["--experiments=20"] if command.startswith("power") else []
        assert cli(*shlex.split(command), "--lite", *quick)[0] == 0
    needed = {"region", "frequency", "context", "total_duration", "reader", "item"}
    assert needed <= set(pl.read_csv("trials.csv").columns)
    assert all(
        f"`{column}`" in page
        for name in ("contrast", "power")
        for column in pl.read_csv(f"{name}.csv").columns
    )


def test_predictability_moves_the_critical_word(effects):
    assert effects("model_written", "Predictability")["total_duration"]["low"] > 10


def test_a_garden_path_slows_reading(real_data, effects):
    assert effects("syntactic", "Garden path: NP/Z")["three_words"]["low"] > 0
