"""The published scores, on the real corpora. Tolerances allow for another CPU's number format."""

from pathlib import Path

import polars as pl
import pytest

import cogjax
from cogjax.benchmarking.scores import scored_words
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax_schemas.measures import MEASURES, Level
from cogjax_schemas.names import WORD_KEY

RESULTS = Path(__file__).parents[2] / "benchmarks" / "results"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ucl", "mcfix"])
def test_the_shipped_model_scores_as_published_on_corpora_that_it_has_not_seen(
    real_data, xlmr, tmp_path, name
):
    corpus = cogjax.load_corpus(name)
    cogjax.evaluate(tmp_path / "run", corpus)
    stored = tables.stored_predictions(Run(tmp_path / "run"), corpus).filter(
        level="word", measure="total_duration"
    )
    words = corpus.table(Level.WORD).filter(scored_words(corpus))
    rows = stored.collect().join(words, WORD_KEY)
    r2 = dict(rows.group_by("model").agg(pl.corr("predicted", "total_duration") ** 2).rows())
    published = pl.read_csv(RESULTS / "benchmark.csv").filter(
        corpus=name, level="word", words="all", measure="total_duration"
    )
    for model in ("encoder_alone", "textbook", "length"):
        assert r2[model] == pytest.approx(published.filter(model=model)["pearson_r2"].item(), abs=0.003)


def test_the_published_model_is_above_its_baselines_on_every_measure():
    scores = pl.read_csv(RESULTS / "benchmark.csv").filter(pl.col("corpus") != "meco", level="word")
    means = scores.pivot("model", index=["words", "measure"], values="pearson_r2", aggregate_function="mean")
    assert means.height == 2 * len(MEASURES)
    assert (means["encoder_alone"] > means.select(pl.max_horizontal("textbook", "length")).to_series()).all()


def test_the_docs_quote_the_published_scores():
    scores = pl.read_csv(RESULTS / "benchmark.csv").filter(words="all", measure="total_duration")
    page = (RESULTS.parents[1] / "docs" / "model.md").read_text(encoding="utf-8")
    for value in scores.filter(pl.col("model").is_in(["encoder_alone", "textbook", "length"]))["pearson_r2"]:
        assert f"| {value:.3f} |".replace("0.", ".") in page


@pytest.mark.slow
def test_the_multilingual_recipe_scores_as_published(real_data, xlmr, tmp_path):
    cogjax.train(tmp_path, recipe="multilingual")
    key = ["model", "corpus", "level", "language", "measure", "scaling", "metric"]
    published = pl.read_csv(RESULTS / "multilingual" / "intervals.csv").filter(
        language="all", measure="total_duration", metric="pearson_r2"
    )
    both = published.join(tables.stored_result(Run(tmp_path), "intervals"), key)
    assert set(both["corpus"]) == {"geco", "meco"} and both.height == published.height
    assert (both["value"] - both["value_right"]).abs().max() < 0.003
