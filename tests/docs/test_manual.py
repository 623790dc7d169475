"""The commands of docs/jobs.md, and the verdicts of docs/effects.md."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import polars as pl
import pytest

from cogjax import CogjaxError
from cogjax.model.surprisal import LanguageModel
from cogjax.prediction.options import Options
from cogjax_schemas.names import DEFAULT_LANGUAGE_MODEL
from tiny import write_tiny_language_model

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/jobs.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def networks(xlmr):
    try:
        LanguageModel(DEFAULT_LANGUAGE_MODEL)
    except CogjaxError as error:
        pytest.skip(f"GPT-2 could not be downloaded: {error}")


@pytest.fixture(scope="module")
def effects(networks):
    """Total-duration effects of the shipped model, by their names in the docs."""
    script = runpy.run_path(str(ROOT / "benchmarks/effects.py"))

    def effects(source, *names):
        chosen = [effect for effect in script[source]() if effect.name.endswith(names)]
        assert len(chosen) == len(names)
        return {effect.name: script["predicted"](effect, Options(lm="auto")) for effect in chosen}

    return effects


@pytest.mark.parametrize("model", ["lite", "shipped"])
def test_the_three_jobs_run_as_documented(model, request, cli, tmp_path, monkeypatch):
    offline = []
    if model == "lite":
        offline = ["--lite", "--lm", write_tiny_language_model(tmp_path / "lm")]
    else:
        request.getfixturevalue("networks")
    for inputs in ("docs/examples", "benchmarks/items"):
        shutil.copytree(ROOT / inputs, tmp_path / inputs)
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^cogjax (.*)", PAGE, re.MULTILINE)
    codes, outputs = zip(*(cli(*shlex.split(command), *offline) for command in commands), strict=True)
    assert codes == (0, 0, 0)

    report, covariates = (
        pl.read_csv("docs/examples/report.tsv", separator="\t"),
        pl.read_csv("covariates.csv"),
    )
    assert covariates.select(report.columns).equals(report)
    quoted = re.search(r"^IA_LABEL,.*", PAGE, re.MULTILINE)[0].split(",")
    assert covariates.select(quoted).drop_nulls().height == report.height

    lines = outputs[1].strip().splitlines()
    assert lines[0] in PAGE and lines[-1] in PAGE
    assert all(line.split("  ")[0] in PAGE for line in lines if line.startswith(" "))
    assert Path("contrast.items.csv").exists() and Path("contrast.png").exists()

    html = Path("article.html").read_text(encoding="utf-8")
    assert re.search(r"for \d+ words in \d+ sentences", html)[0] in PAGE
    assert "<bdi>bathymetry</bdi>" in html


def test_predictability_and_plausibility_move_the_critical_word(effects):
    for name, rows in effects("model_written", "Predictability", "impossible").items():
        assert rows["total_duration"]["difference"] >= 20, name


def test_garden_paths_and_agreement_errors_slow_reading(real_data, effects):
    found = effects("syntactic", "reduced relative", "NP/Z", "NP/S", "Agreement error")
    three_words = {name: rows["three_words"] for name, rows in found.items()}
    assert all(row["low"] > 0 for row in three_words.values())
    assert three_words["Garden path: NP/Z"]["difference"] > three_words["Garden path: NP/S"]["difference"]
