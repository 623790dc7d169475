"""The docs name only what exists, their examples run, and their figures are the recorded ones."""

import re
import shlex
import shutil
from pathlib import Path

import polars as pl
import pytest
import typer

import cogjax
from cogjax_cli.main import app
from cogjax_schemas.names import DEFAULT_LANGUAGE_MODEL
from tiny import write_tiny_language_model

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}


@pytest.fixture
def like_the_repository(tmp_path, monkeypatch):
    for inputs in ("docs/examples", "benchmarks/items"):
        shutil.copytree(ROOT / inputs, tmp_path / inputs)
    monkeypatch.chdir(tmp_path)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for name, page in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page):
            target = ((ROOT / name).parent / file) if file else ROOT / name
            if not target.exists() or (anchor and anchor not in anchors(target.read_text(encoding="utf-8"))):
                broken.append(f"{name}: {file}#{anchor}")
    assert not broken


def test_every_command_and_option_exists():
    unknown, top = [], typer.main.get_command(app)
    for name, page in PAGES.items():
        for line in re.findall(r"(?:^|`|\| )cogjax ([^`#|\n]+)", "\n".join(code_in(page)), re.MULTILINE):
            command, words = top, line.split()
            while hasattr(command, "commands") and words and not words[0].startswith("-"):
                command = command.commands.get(words.pop(0))
            options = {word for word in words if word.startswith("--")} - {"--help"}
            if not command or options - {
                flag for own in command.params for flag in own.opts + own.secondary_opts
            }:
                unknown.append(f"{name}: {line}")
    assert not unknown


def code_in(page):
    return [*re.findall(r"```sh\n(.*?)```", page, re.DOTALL), *re.findall(r"`cogjax [^`\n]+`", page)]


def test_the_python_page_has_every_public_name():
    assert not [name for name in dir(cogjax) if not re.search(rf"[`.]{name}[(`]", PAGES["docs/python.md"])]


def test_the_mixed_models_figures_are_the_recorded_ones():
    page = " ".join(PAGES["docs/predicting.md"].split())
    for row in pl.read_csv(ROOT / "benchmarks/results/covariates.csv").to_dicts():
        name = row["measure"].removesuffix("_duration").replace("_", " ").capitalize()
        drops = f"{row['aic_drop']} | {row['aic_drop_with_position']}"
        assert f"| {name} | {row['readings']:,} | {drops} | {row['explained_by_inputs']:.0%} |" in page
        assert f"{row['readers']} readers and {row['words']:,} words" in page


@pytest.mark.slow
def test_predicting_runs_as_documented(like_the_repository, cli, tmp_path):
    page, tiny_model = PAGES["docs/predicting.md"], str(write_tiny_language_model(tmp_path / "lm"))
    for command in re.findall(r"^cogjax (.*)", page, re.MULTILINE):
        words = [tiny_model if word == DEFAULT_LANGUAGE_MODEL else word for word in shlex.split(command)]
        assert cli(*words, "--lite")[0] == 0
    report, covariates = (
        pl.read_csv("docs/examples/report.tsv", separator="\t"),
        pl.read_csv("covariates.csv"),
    )
    assert covariates.select(report.columns).equals(report)
    formula = re.search(r"lmer\((.*),\s+data", page, re.DOTALL)[1]
    assert set(re.findall(r"[A-Za-z_]+", formula)) - set(covariates.columns) == {"log", "condition"}
    assert "<bdi>bathymetry</bdi>" in Path("both.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_python_examples_run(like_the_repository, xlmr):
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGES["docs/python.md"], re.DOTALL):
        exec(example, names)
    assert names["words"]["word"][-1] == "hovel." and Path("both.html").exists()
