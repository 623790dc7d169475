"""The word-cost recipes, on simulated corpora."""

import dataclasses

import numpy as np
import polars as pl
import pytest

import cogjax
from cogjax import CogjaxError
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax_schemas.measures import SENTENCE_MEASURES

TOTAL = "predicted_total_duration"


def with_labels(corpus, labels):
    parts = {part: table.with_columns(labels) for part, table in corpus.tables().items()}
    return dataclasses.replace(corpus, **parts)


def predictions(run, fold="*"):
    return pl.read_parquet(run / f"predictions/*/transfer-fold-{fold}.parquet")


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["multilingual", "words"])
def test_a_texts_labels_reach_no_prediction_for_it_or_its_translations(
    train_words, english, translations, tmp_path, recipe
):
    changed = pl.col("text_id") == "5"
    louder = with_labels(english, pl.col(SENTENCE_MEASURES) * (1 + changed * pl.col("sentence_id")))
    first = predictions(train_words(tmp_path / "a", [english, translations], recipe))
    second = predictions(train_words(tmp_path / "b", [louder, translations], recipe))
    assert set(first.filter(changed)["language"]) == {"en", "es", "he", "ko"}
    assert first.filter(changed).equals(second.filter(changed))
    others = ~changed & (pl.col("language") == "he")
    assert not first.filter(others).equals(second.filter(others))


@pytest.mark.slow
def test_files_are_trained_on_together_at_the_command_line(cli, tiny, tmp_path):
    files = cogjax.write_sample(tmp_path)
    corpora = ["--corpus", files["english"], "--corpus", files["translations"]]
    code, output = cli(
        "train", *corpora, "--recipe", "transfer", "--model", tiny, "--folds", 2, "--run", tmp_path / "run"
    )
    assert code == 0 and len(output.splitlines()) <= 30
    assert Run(tmp_path / "run").settings().corpora == ("simulated_english", "simulated_translations")


@pytest.mark.slow
def test_a_family_is_held_out_whatever_its_content(train_words, english, translations, tmp_path):
    def in_family(corpus):
        return dataclasses.replace(corpus, sentences=corpus.sentences.with_columns(family=pl.lit("tales")))

    run = train_words(tmp_path, [in_family(english)], "transfer")
    cogjax.evaluate(run, in_family(translations))
    texts = predictions(run, 0).group_by("corpus").agg(pl.col("text_id").unique().sort())["text_id"]
    assert texts[0].equals(texts[1]) and len(texts[0]) == 6


def test_words_add_up_to_their_sentence_and_keep_their_rows(words_run):
    model, text = cogjax.load(words_run), "The cook painted the door."
    words, sentence = (model.predict([text], level=level)[TOTAL] for level in ("word", "sentence"))
    assert words.sum() == pytest.approx(sentence[0], abs=0.1)
    assert model.predict(["a </s>", None], level="word", as_is=True)["word"].to_list() == ["a", "</s>", None]


def test_simulated_readers_length_effect_is_learned(words_run):
    scores = tables.stored_result(Run(words_run), "intervals").filter(
        level="word", measure="total_duration", metric="r2", scaling="native", language="en"
    )
    r2 = dict(scores["model", "value"].rows())
    assert set(r2) == {"encoder", "encoder_alone", "textbook", "length"}
    assert r2["length"] > 0.2 and r2["encoder"] > r2["length"] - 0.05


def test_a_model_of_several_corpora_has_no_paper_scaling(words_run):
    assert set(tables.stored_result(Run(words_run), "scores")["scaling"]) == {"native"}


def test_context_is_used_only_when_asked_for(words_run):
    model, table = cogjax.load(words_run), pl.DataFrame({"text": ["The cook slept."] * 2, "text_id": "a"})
    assert np.ptp(model.predict(table)[TOTAL].to_numpy()) < 0.01
    assert np.ptp(model.predict(table, in_context=True)[TOTAL].to_numpy()) > 1
    with pytest.raises(CogjaxError, match="text_id"):
        model.predict(table.drop("text_id"), in_context=True)


@pytest.mark.slow
def test_a_measure_that_is_always_zero_leaves_the_weights_finite(
    train_words, english, translations, tmp_path
):
    never = with_labels(english, pl.lit(0.0).alias("regression_duration"))
    model = cogjax.load(train_words(tmp_path, [never, translations], "multilingual"))
    result = model.predict(translations.sentences)
    assert np.isfinite(result.select("^predicted_.*$").to_numpy()).all()
    recorded = result["regression_duration"].sum()
    assert result["predicted_regression_duration"].sum() == pytest.approx(recorded, rel=0.1)


@pytest.mark.slow
def test_definitions_never_mix(train_words, english, translations, tmp_path):
    by_region = with_labels(translations, pl.col("first_pass_duration") * 3)
    by_region = dataclasses.replace(by_region, definition="sentence_region", words=None, word_readings=None)
    model = cogjax.load(train_words(tmp_path, [english, by_region], "multilingual"))
    summed, region = (
        model.predict(english.sentences, definition=name) for name in ("word_sum", "sentence_region")
    )
    assert (summed["measure_definition"][0], region["measure_definition"][0]) == (
        "word_sum",
        "sentence_region",
    )
    recorded = english.sentences["first_pass_duration"].sum()
    assert summed["predicted_first_pass_duration"].sum() == pytest.approx(recorded, rel=0.02)
    assert region["predicted_first_pass_duration"].sum() > 2 * recorded


@pytest.mark.slow
def test_a_model_learns_every_measure_that_any_corpus_has(train_words, english, translations, tmp_path):
    short = pl.col("word").str.len_chars() < 4
    words = english.words.with_columns(skip_rate=pl.when(short).then(0.6).otherwise(0.1))
    run = train_words(tmp_path, [dataclasses.replace(english, words=words), translations])
    result = cogjax.load(run).predict(["My old neighbour painted the door."], "en", level="word")
    assert (
        result.filter(short)["predicted_skip_rate"].min()
        > 0.4
        > result.filter(~short)["predicted_skip_rate"].max()
    )


def test_settings_that_would_do_nothing_are_refused(tmp_path):
    with pytest.raises(CogjaxError, match="no setting learning_rate"):
        cogjax.train(tmp_path, recipe="transfer", learning_rate=1e-4)
