"""A calibration is fitted as it is applied, and scored without a leak. The readers are simulated."""

import dataclasses
import json

import numpy as np
import polars as pl
import pytest

import cogjax
from cogjax import CogjaxError
from cogjax.corpora.corpus import word_sums
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax_schemas.names import SENTENCE_KEY, WORD_KEY
from tiny import write_tiny_language_model
from word_runs import with_every_measure

pytestmark = pytest.mark.slow
TOTAL = "predicted_total_duration"


@pytest.fixture(scope="module")
def base(train_words, english, tmp_path_factory):
    return train_words(tmp_path_factory.mktemp("base"), [with_every_measure(english)])


@pytest.fixture(scope="module")
def lm(tmp_path_factory):
    return write_tiny_language_model(tmp_path_factory.mktemp("lm"))


def recorded(corpus, **measures):
    words = corpus.words.select(*WORD_KEY, "word", **measures)
    sentences = corpus.sentences.select(*SENTENCE_KEY, "text").join(
        word_sums(words, SENTENCE_KEY), SENTENCE_KEY, maintain_order="left"
    )
    return dataclasses.replace(corpus, sentences=sentences, words=words, readings=None, word_readings=None)


@pytest.fixture(scope="module")
def lab(translations):
    spanish = {part: table.filter(language="es") for part, table in translations.tables().items()}
    return recorded(dataclasses.replace(translations, **spanish), total_duration=pl.col("total_duration") * 2)


@pytest.mark.parametrize("named_at_calibration", [True, False])
def test_totals_match_with_surprisal(base, lab, lm, tmp_path, named_at_calibration):
    cogjax.calibrate(lab, base, out=tmp_path / "ours", lm=lm if named_at_calibration else None)
    stored = json.loads((tmp_path / "ours/calibration.json").read_text())["populations"]["es"]
    assert bool(stored["language_model"]) == named_at_calibration
    for options in ({"lm": lm}, {}):
        result = cogjax.load(tmp_path / "ours").predict(lab.sentences, **options)
        assert result[TOTAL].sum() == pytest.approx(result["total_duration"].sum(), rel=2e-3)


@pytest.mark.parametrize("by_reader", [False, True])
def test_means_with_and_without_skips_agree(base, lab, tmp_path, by_reader):
    rarely_skipping = recorded(lab, total_duration="total_duration", skip_rate=pl.lit(0.02))
    if by_reader:  # no skip rate is given, but the rows show that nobody skips
        words = lab.words.with_columns(pl.col("total_duration") + 200)
        rows = words.join(pl.DataFrame({"reader": ["a", "b", "c"]}), how="cross")
        rarely_skipping = dataclasses.replace(lab, words=words, word_readings=rows)
    cogjax.calibrate(rarely_skipping, base, out=tmp_path / "ours")
    zero, excluded = (
        cogjax.load(tmp_path / "ours").predict(lab.sentences, level="word", skips=how)
        for how in ("zero", "exclude")
    )
    for name in ("first_fixation", "first_pass", "go_past", "total"):
        column = f"predicted_{name}_duration"
        implied = excluded[column] * (1 - zero["predicted_skip_rate"])
        assert implied.sum() == pytest.approx(zero[column].sum(), rel=0.05)


def test_evaluate_scores_the_calibrated_model_and_no_label_reaches_its_own_prediction(base, lab, tmp_path):
    def calibrated(name, corpus):
        cogjax.calibrate(corpus, base, out=tmp_path / name)
        scores = cogjax.evaluate(tmp_path / name, corpus)
        rows = tables.stored_predictions(Run(tmp_path / name), corpus).filter(model="encoder_calibrated")
        return scores, rows.filter(level="word").collect()

    scores, first = calibrated("a", lab)
    errors = scores.filter(corpus=lab.name, level="word", scaling="native", metric="mae")
    assert (
        errors.filter(model="encoder_calibrated")["value"].max()
        < errors.filter(model="encoder")["value"].min()
    )
    changed = (pl.col("text_id") == "1") & (pl.col("sentence_id") == 1)
    second = calibrated("b", recorded(lab, total_duration=pl.col("total_duration") * (1 + 5 * changed)))[1]
    assert first.filter(changed).height and first.filter(changed).equals(second.filter(changed))
    assert not np.allclose(first["predicted"], second["predicted"])


def test_evaluate_adds_scores_with_a_language_model_and_records_it(base, lab, lm, tmp_path):
    run = cogjax.load(base).save(tmp_path / "run")
    models = set(cogjax.evaluate(run, lab, lm=lm).filter(corpus=lab.name)["model"])
    assert {"encoder_surprisal", "textbook_surprisal"} <= models
    record = json.loads((run / "predictions" / lab.name / "language_model.json").read_text())
    assert record["name"] == str(lm) and record["revision"]
    with pytest.raises(CogjaxError, match="its own surprisal"):
        cogjax.evaluate(run, recorded(lab, total_duration="total_duration", surprisal=pl.lit(3.0)), lm=lm)
