import functools
import shutil
import sys
from pathlib import Path

import hypothesis
import jax
import pytest

import cogjax
import word_runs
from cogjax.corpora import sample
from cogjax.corpora.sources import data_folder
from cogjax.files import cache
from cogjax.model.pretrained import Pretrained
from cogjax.model.process import tune_process
from cogjax_cli.main import main
from cogjax_schemas.names import DEFAULT_MODEL
from tiny import QUICK, write_tiny_model

tune_process()  # before JAX starts, so that training here rounds as it does in a new process
jax.config.update("jax_numpy_rank_promotion", "raise")
hypothesis.settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whatever downloads a model or reads the real corpora is slow."""
    for item in items:
        if {"xlmr", "real_data"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cache, "cache_root", lambda: folder)
        yield


@pytest.fixture(scope="session")
def xlmr():
    try:
        return Pretrained(DEFAULT_MODEL)
    except cogjax.CogjaxError as error:
        pytest.skip(f"XLM-R could not be downloaded: {error}")


@pytest.fixture(scope="session")
def real_data():
    if not (data_folder() / "meco" / "texts.csv").exists():
        pytest.skip("The real corpora are not here. Run `cogjax data fetch`, or set COGJAX_DATA.")
    return data_folder()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return write_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def english():
    return sample.simulated_corpus(sample.ENGLISH)


@pytest.fixture(scope="session")
def translations():
    return sample.simulated_corpus(sample.TRANSLATIONS)


@pytest.fixture(scope="session")
def trained(tmp_path_factory, tiny, english):
    """A fine-tuned run that tests only read."""
    folder = tmp_path_factory.mktemp("trained")
    cogjax.train(folder, corpus=english, model=tiny, **QUICK)
    return folder


@pytest.fixture(scope="session")
def train_words(tiny):
    return functools.partial(word_runs.train_words, model=tiny)


@pytest.fixture(scope="session")
def words_run(train_words, english, translations, tmp_path_factory):
    """A run of word costs that tests only read."""
    return train_words(tmp_path_factory.mktemp("words_run"), [english, translations])


@pytest.fixture
def run(trained, tmp_path):
    """A copy of that run, to write to."""
    return Path(shutil.copytree(trained, tmp_path / "run"))


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command line in this process, and returns its exit code or message, and its output."""

    def cli(*arguments):
        monkeypatch.setattr(sys, "argv", ["cogjax", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, capsys.readouterr().out

    return cli
