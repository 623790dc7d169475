"""Predicting, with a fine-tuned run."""

import io
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import cogjax
from cogjax import CogjaxError
from cogjax.files import reading
from cogjax.tables import sources

TEXTS = ["The cook slept.", "My old neighbour painted the door.", "הטבח ישן."]
TOTAL = "predicted_total_duration"


@pytest.fixture(scope="module")
def model(trained):
    return cogjax.load(trained)


def test_predictions_are_the_mean_of_the_folds_that_were_scored(model, trained, english):
    folds = np.array([cogjax.load(trained, fold).predict(english.sentences)[TOTAL] for fold in range(2)])
    result = model.predict(english.sentences)
    np.testing.assert_allclose(result[TOTAL], folds.mean(0), atol=0.01)
    stored = pl.read_parquet(trained / "predictions/*/*0.parquet").filter(
        model="encoder", measure="total_duration"
    )
    tested = pl.read_parquet(trained / "splits.parquet")["fold_0"].to_numpy() == "test"
    np.testing.assert_allclose(stored["predicted"], folds[0, tested], atol=0.01)


def test_every_kind_of_input_gives_the_same(model, write, monkeypatch):
    for module in (reading, sources):
        monkeypatch.setattr(module, "CHUNK_ROWS", 2)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\n".join(TEXTS).encode())))
    expected = model.predict(TEXTS)[TOTAL]
    frame = pl.DataFrame({"Sentence": TEXTS})
    files = [write("a.txt", "\r\n".join(TEXTS), "utf-16"), write("a.csv", frame.write_csv()), "-"]
    for source in [
        frame,
        frame.lazy(),
        frame["Sentence"],
        iter(TEXTS),
        pd.DataFrame({"text": TEXTS}),
        *files,
    ]:
        np.testing.assert_allclose(model.predict(source)[TOTAL], expected, atol=0.01)


def test_the_users_columns_and_rows_come_back_untouched(model, write):
    path = write("a.csv", "id,Stimulus,note\n007,The cook slept.,NA\n002,,x\n001,The cook slept.,1.50\n")
    result = model.predict(path, columns={"text": "stimulus"})
    assert result["id", "note"].rows() == [("007", "NA"), ("002", "x"), ("001", "1.50")]
    assert result[TOTAL].is_null().to_list() == [False, True, False]


def test_how_a_file_was_saved_changes_no_prediction(model, write):
    clean = model.predict(write("a.csv", "id,text\n1,El arqueólogo durmió.\n"))
    messy = model.predict(write("b.csv", "id,text,\n,,\n1,El\u00a0arqueo\u0301logo  durmió. ,\n \n"))
    assert messy.drop("text").equals(clean.drop("text"))
    assert model.predict(write("a.txt", "One.\n\nTwo.\n \n\n"))[TOTAL].is_null().to_list() == [
        False,
        True,
        False,
    ]


def test_long_text_is_flagged_and_too_long_text_is_refused_before_any_output(model, trained, cli, write):
    assert model.predict([TEXTS[0], "cook " * 200])["longer_than_training"].to_list() == [False, True]
    code, output = cli("predict", write("a.txt", "Hello.\n" + "cook " * 600), "--run", trained)
    assert "row 2" in code and "at most 512" in code and not output


def test_running_text_is_split(model):
    result = model.predict(["Dr. Cook slept. The door closed.", None], "en", split=True)
    assert result["sentence_number", "sentence_text"].rows() == [
        (1, "Dr. Cook slept."),
        (2, "The door closed."),
        (1, None),
    ]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([], {}, "no text"),
        ([1], {}, "must be strings"),
        ("The cook slept.", {}, "no file"),
        (pl.DataFrame({"item": ["a"]}), {}, "no column text. Its columns are: item"),
        (pl.DataFrame({"text": ["a"], TOTAL: [1]}), {}, "already has a column"),
        (TEXTS, {"language": "English"}, "not a language code"),
        (TEXTS, {"level": "word"}, "--recipe words"),
    ],
)
def test_bad_input(model, source, options, message):
    with pytest.raises(CogjaxError, match=message):
        model.predict(source, **options)


def test_intervals_hold_nine_in_ten_of_the_held_out_sentences(trained, english):
    inside = []
    for fold in range(2):
        tested = english.sentences.filter(
            pl.read_parquet(trained / "splits.parquet")[f"fold_{fold}"] == "test"
        )
        result = cogjax.load(trained, fold).predict(tested)
        inside += (
            result["total_duration"]
            .is_between(result["low_total_duration"], result["high_total_duration"])
            .to_list()
        )
    assert np.mean(inside) == pytest.approx(0.9, abs=0.03)


def test_bfloat16_agrees_with_float32(trained, english):
    fast, exact = (
        cogjax.load(trained, precision=name).predict(english.sentences)[TOTAL]
        for name in ("bfloat16", "float32")
    )
    assert 0 < (fast - exact).abs().max() < 0.01 * english.sentences["total_duration"].std()
