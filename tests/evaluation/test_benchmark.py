"""The benchmark's machinery, with simulated corpora in place of the public ones."""

import dataclasses

import polars as pl
import pytest

import cogjax
from cogjax import CogjaxError
from cogjax.benchmarking import command, outside
from cogjax.benchmarking.held_out import HeldOutCorpora
from cogjax.corpora.corpus import split_words
from cogjax.estimators.recipes import RECIPES
from cogjax.estimators.trainer import Trainer
from cogjax.model.pretrained import Pretrained
from tiny import write_tiny_language_model


@pytest.fixture(scope="module")
def corpora(english, translations):
    words = split_words(translations.sentences).with_columns(
        total_duration=pl.col("word").str.len_chars() * 40.0
    )
    return [english, dataclasses.replace(translations, words=words, word_readings=None)]


@pytest.fixture
def benchmark(corpora, tiny, tmp_path, monkeypatch):
    for module in (command, outside):
        monkeypatch.setattr(module, "public_corpora", lambda: corpora)
    lm = write_tiny_language_model(tmp_path / "lm")
    return lambda **options: cogjax.benchmark(
        tmp_path / "out", model=tiny, lm=lm, precision="float32", **options
    )


@pytest.mark.parametrize(
    "changed",
    [
        pl.col("language") == "en",
        pl.col("language") == "he",
        (pl.col("language") != "en") & (pl.col("text_id") == "5"),
    ],
    ids=["corpus", "language", "text"],
)
def test_no_label_reaches_its_own_prediction(corpora, tiny, changed):
    def held_out(corpora):
        trainer = Trainer(RECIPES["shipped"], Pretrained(str(tiny)), "float32")
        return pl.concat(map(HeldOutCorpora(trainer, corpora).predictions, corpora))

    louder = pl.col("total_duration") * (1 + changed * pl.col("sentence_id"))
    others = [
        dataclasses.replace(c, sentences=c.sentences.with_columns(louder), words=c.words.with_columns(louder))
        for c in corpora
    ]
    first, second = held_out(corpora), held_out(others)
    assert first.filter(changed).height and first.filter(changed).equals(second.filter(changed))
    assert not first.filter(~changed).equals(second.filter(~changed))


def test_another_system_is_scored_on_the_same_words(benchmark, english, tmp_path):
    words = cogjax.export_benchmark_words(tmp_path / "words.csv").filter(corpus=english.name)
    assert "total_duration" not in words.columns
    oracle = words.with_columns(predicted_total_duration=english.words["total_duration"])
    oracle.write_csv(tmp_path / "oracle.csv")
    table = benchmark(predictions=tmp_path / "oracle.csv", save_model=tmp_path / "model")
    rows = table.filter(corpus=english.name, level="word", words="all", measure="total_duration")
    assert {"length", "textbook", "textbook_surprisal", "encoder_alone", "lite"} < set(rows["model"])
    assert rows["rows"].n_unique() == 1
    assert rows.filter(model="yours")["pearson_r2"].item() == pytest.approx(1)
    assert (tmp_path / "out/benchmark-oracle.png").exists()
    assert cogjax.load(tmp_path / "model").predict(["The cook slept."])["low_total_duration"].item() > 0
    with pytest.raises(CogjaxError, match="--overwrite"):
        benchmark(predictions=tmp_path / "oracle.csv")
    oracle.with_columns(pl.col("word").shift()).write_csv(tmp_path / "slipped.csv")
    with pytest.raises(CogjaxError, match="no column has slipped"):
        benchmark(predictions=tmp_path / "slipped.csv")
    oracle.filter(pl.col("word") != "cook").write_csv(tmp_path / "partial.csv")
    with pytest.raises(CogjaxError, match="lacks predicted_total_duration"):
        benchmark(predictions=tmp_path / "partial.csv")
