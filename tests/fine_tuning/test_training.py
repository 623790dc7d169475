"""The run folder: resuming, locking, and refusing other settings."""

import dataclasses
import errno
import json
import shutil
import signal
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
import safetensors.numpy

import cogjax
from cogjax import CogjaxError
from cogjax.fine_tuning import loop
from cogjax.runs.folder import Run
from cogjax.training import folds
from cogjax_schemas.measures import SENTENCE_MEASURES
from tiny import QUICK

pytestmark = pytest.mark.slow

KILLED = """
import os, signal, sys
import cogjax
from cogjax.corpora import sample
from cogjax.fine_tuning import loop

loop.CHECKPOINT_SECONDS, save = 0, loop.FoldTrainer._save
loop.FoldTrainer._save = lambda self: (save(self), os.kill(os.getpid(), signal.SIGKILL))
cogjax.train(sys.argv[1], corpus=sample.simulated_corpus(sample.ENGLISH), model=sys.argv[2], **{})
"""


@pytest.fixture
def train(tiny, english):
    return lambda run, **changes: cogjax.train(run, **{"corpus": english, "model": tiny, **QUICK, **changes})


def scores(run):
    return (run / "scores.csv").read_text()


def test_training_lowers_the_validation_loss(train, tmp_path):
    train(tmp_path, max_steps=100, epochs=20, validate_every=10, patience=10, only_fold=1)
    losses = json.loads((tmp_path / "fold-1/fold.json").read_text())["history"]["losses"]
    assert min(losses) < 0.8 * losses[0]
    assert not (tmp_path / "fold-0").exists()


def test_a_killed_run_resumes_mid_fold_to_the_same_scores(train, trained, tiny, tmp_path, monkeypatch):
    assert (
        subprocess.run([sys.executable, "-c", KILLED.format(QUICK), tmp_path, tiny]).returncode
        == -signal.SIGKILL
    )
    rounds, end_round = [], loop.FoldTrainer.end_round
    monkeypatch.setattr(
        loop.FoldTrainer, "end_round", lambda self: (end_round(self), rounds.append(self.history.step))
    )
    train(tmp_path)
    assert rounds == [8, 12, 4, 8, 12]
    assert scores(tmp_path) == scores(trained)
    assert not list(tmp_path.rglob("checkpoint*"))


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), CogjaxError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_write_that_is_cut_short_loses_nothing(train, trained, tmp_path, monkeypatch, failure, raised):
    save = safetensors.numpy.save_file

    def fail_second(tensors, path, metadata):
        if not (tmp_path / "fold-0/checkpoint.safetensors").exists():
            return save(tensors, path, metadata)
        path.write_bytes(b"half")
        raise failure

    with monkeypatch.context() as patch, pytest.raises(raised):
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(safetensors.numpy, "save_file", fail_second)
        train(tmp_path)
    assert [path.name for path in (tmp_path / "fold-0").iterdir()] == ["checkpoint.safetensors"]
    train(tmp_path)
    assert scores(tmp_path) == scores(trained)


def test_folds_trained_one_by_one_give_the_same_run(train, trained, tmp_path):
    assert set(train(tmp_path, only_fold=1)["fold"]) == {1}
    train(tmp_path, only_fold=0)
    assert scores(tmp_path) == scores(trained)


def test_other_settings_or_data_are_refused(train, run, english):
    with pytest.raises(CogjaxError, match="seed is 42, not 1"):
        train(run, seed=1)
    with pytest.raises(CogjaxError, match="other data under the name"):
        train(run, corpus=dataclasses.replace(english, sentences=english.sentences[1:]))


def test_a_second_writer_is_refused(run):
    with Run(run).writing():
        other = subprocess.run(
            [sys.executable, "-m", "cogjax_cli", "evaluate", "--run", run], capture_output=True, text=True
        )
    assert (other.returncode, other.stderr.startswith("Error: Another cogjax")) == (1, True)


def test_a_folder_of_other_files_is_left_alone(train, write):
    with pytest.raises(CogjaxError, match="not a cogjax run"):
        train(write("thesis.txt", "draft").parent)


def test_an_unused_accelerator_is_announced_first(train, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(folds, "unused_accelerator", lambda: "A GPU is idle.")
    train(tmp_path, only_fold=0)
    assert "A GPU is idle." in capsys.readouterr().err.split("Fold 0")[0]


@pytest.mark.parametrize("recipe", ["paper", "transfer"])
def test_held_out_labels_change_no_prediction(train, english, tmp_path, recipe):
    options = {"recipe": recipe, "only_fold": 0} | (
        {} if recipe == "paper" else dict.fromkeys(["batch_size", "validate_every", "learning_rate"])
    )
    train(tmp_path / "a", **options)
    tested = pl.read_parquet(tmp_path / "a/splits.parquet")["fold_0"] == "test"
    changed = english.sentences.with_columns(pl.col(SENTENCE_MEASURES) * (1 + 4 * tested.cast(int)))
    train(tmp_path / "b", corpus=dataclasses.replace(english, sentences=changed), **options)
    first, second = (pl.read_parquet(tmp_path / name / "predictions/*/*") for name in "ab")
    assert first.equals(second)


def test_any_languages_a_subset_of_measures_and_missing_values(train, translations, tmp_path):
    gaps = pl.when(pl.int_range(pl.len()) % 4 > 0).then("regression_duration")
    translations.sentences.drop("fixation_count", "total_duration").with_columns(gaps).write_csv(
        tmp_path / "mine.csv"
    )
    result = train(run := tmp_path / "run", corpus=tmp_path / "mine.csv")
    assert set(result["measure"]) == set(SENTENCE_MEASURES[2:]) and set(result["language"]) == {
        "es",
        "he",
        "ko",
    }
    assert np.isfinite(result.filter(metric="r2")["value"].to_numpy()).all()
    assert pl.read_parquet(run / "splits.parquet").select("text_id", "fold_0").n_unique() == 12
    assert "svr_length" in cogjax.baselines(run)["model"]
    assert cogjax.scramble(run, shuffles=1).height
    assert cogjax.write_report(run).exists()


def test_a_sentence_in_two_texts_is_never_scored_by_a_fold_that_saw_it(train, english, tmp_path):
    repeated = pl.when(pl.col("sentence_id") == 1).then(pl.lit("The cook saw it twice.")).otherwise("text")
    corpus = dataclasses.replace(english, sentences=english.sentences.with_columns(text=repeated))
    train(tmp_path, corpus=corpus)
    scored = pl.read_parquet(tmp_path / "predictions/*/*")["sentence_id"]
    assert 1 not in scored and 2 in scored


def test_a_moved_model_folder_can_be_named(train, tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "encoder")
    train(run := tmp_path / "run", model=folder, only_fold=0)
    before = cogjax.load(run).predict(["The cook slept."])
    moved = folder.rename(tmp_path / "moved")
    with pytest.raises(CogjaxError, match="--model"):
        cogjax.load(run).predict(["The cook slept."])
    assert cogjax.load(run, model=moved).predict(["The cook slept."]).equals(before)
    cogjax.evaluate(run, model=moved)
    assert cogjax.load(run).predict(["The cook slept."]).equals(before)


def test_another_tokenizer_is_another_model(train, tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "encoder")
    train(run := tmp_path / "run", model=folder, only_fold=0)
    (folder / "tokenizer.json").write_text((folder / "tokenizer.json").read_text().replace("-1.0", "-2.0", 9))
    with pytest.raises(CogjaxError):
        train(run, model=folder, only_fold=1)
    assert not (run / "fold-1").exists()


def test_damaged_files_are_named_and_derived_ones_rebuilt(train, trained, run):
    predictions = next(run.glob("predictions/*/*.parquet"))
    for path in (predictions, run / "splits.parquet", next(run.glob("corpora/*/sentences.parquet"))):
        path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(CogjaxError, match="Could not read"):
        cogjax.evaluate(run)
    train(run)
    assert scores(run) == scores(trained)
