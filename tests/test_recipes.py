"""The word-cost recipes. The simulated translations stand in for MECO."""

import dataclasses

import numpy as np
import polars as pl
import pytest

import cogjax
from cogjax import CogjaxError
from cogjax.experiments import training, word_cost_fitting
from cogjax.features.published import corpus_features
from cogjax.report import tables
from cogjax.word_costs import ridge
from cogjax.word_costs.inputs import word_inputs
from cogjax_schemas.measures import SENTENCE_MEASURES

TOTAL = "predicted_total_duration"


@pytest.fixture(scope="module")
def train(tiny, english):
    def train(run, recipe, meco):
        with pytest.MonkeyPatch.context() as patch:
            meco = dataclasses.replace(meco, name="meco")
            patch.setattr(word_cost_fitting, "load_meco", lambda: meco)
            patch.setattr(training, "load_corpus", lambda source: meco if source == "meco" else source)
            cogjax.train(run, corpus=english, model=tiny, recipe=recipe, folds=2, precision="float32")
        return run

    return train


@pytest.fixture(scope="module")
def words(train, translations, tmp_path_factory):
    return train(tmp_path_factory.mktemp("words"), "words", translations)


@pytest.mark.parametrize(
    "changed", [pl.col("language") == "he", pl.col("text_id") == "5"], ids=["language", "text"]
)
def test_neither_the_test_language_nor_the_test_text_reaches_a_prediction(
    train, words, translations, tmp_path, changed
):
    louder = pl.col(SENTENCE_MEASURES) * (1 + changed * pl.col("sentence_id"))
    parts = {part: getattr(translations, part).with_columns(louder) for part in ("sentences", "words")}
    train(tmp_path, "words", dataclasses.replace(translations, **parts))
    first, second = (pl.read_parquet(run / "predictions/meco/*") for run in (words, tmp_path))
    assert first.filter(changed).equals(second.filter(changed))
    assert not first.filter(~changed).equals(second.filter(~changed))


def test_words_add_up_to_their_sentence_and_keep_their_rows(words):
    model, text = cogjax.load(words), "The cook painted the door."
    assert model.predict([text], level="word")[TOTAL].sum() == pytest.approx(
        model.predict([text])[TOTAL][0], abs=0.1
    )
    result = model.predict(["a \u200b </s>", None], level="word")
    assert result["word"].to_list() == ["a", "\u200b", "</s>", None]
    assert result[TOTAL].head(3).min() >= 0


def test_context_is_used_only_when_asked_for(words):
    model, table = cogjax.load(words), pl.DataFrame({"text": ["The cook slept."] * 2, "text_id": "a"})
    assert np.ptp(model.predict(table)[TOTAL].to_numpy()) < 0.01
    assert np.ptp(model.predict(table, in_context=True)[TOTAL].to_numpy()) > 1
    with pytest.raises(CogjaxError, match="text_id"):
        model.predict(table.drop("text_id"), in_context=True)


def test_word_scores_and_shading_are_reported(words, monkeypatch):
    # The stand-in has no published features to download.
    monkeypatch.setattr(
        tables, "corpus_features", lambda corpus: corpus_features(dataclasses.replace(corpus, name="other"))
    )
    scores = pl.read_csv(words / "scores.csv")
    assert set(scores.filter(corpus="meco_words")["model"]) == {"encoder", "encoder_alone", "length"}
    assert (words / "final/fold.json").exists()
    assert 'class="words"' in cogjax.write_report(words).read_text()


def test_settings_that_would_do_nothing_are_refused(tmp_path):
    with pytest.raises(CogjaxError, match="no setting learning_rate"):
        cogjax.train(tmp_path, recipe="transfer", learning_rate=1e-4)


def test_novelty_and_place_start_again_in_each_text():
    table = pl.DataFrame(
        {"text_id": list("aaab"), "sentence": [0, 1, 1, 2], "word": ["Readers", "reader,", "go", "go"]}
    ).with_columns(language=pl.lit("en"), subwords=1)
    inputs = word_inputs(table, ["novelty", "place"])
    assert inputs[:, 0].tolist() == [1, 0, 1, 1]
    assert inputs[:, 3:].tolist() == [[7, 0, 0], [0, 7, 7], [0, 2, 2], [2, 2, 0]]


def test_ridge_recovers_shared_costs_from_samples_of_different_speeds():
    design, costs = np.random.default_rng(0).uniform(1, 2, (300, 3)), np.array([[3.0], [5.0], [7.0]])
    samples, everything = np.arange(300) % 3, np.ones(3, bool)
    rows = ridge.Rows(design, design @ costs * np.array([1, 2, 4])[samples, None], np.ones(300), samples)
    own, others = (ridge.Evidence(rows[chosen], everything) for chosen in (samples == 0, samples > 0))
    slopes = ridge.fit(own, others, {"length": everything}, inputs=2, penalty=1e-6)
    np.testing.assert_allclose(slopes[:, 0], [3 * costs, costs], rtol=0.01)
