"""Word models on the tiny encoder, trained on simulated readers alone."""

import dataclasses

import polars as pl
import pytest

import cogjax
from cogjax.estimators.recipes import RECIPES
from cogjax_schemas.names import SENTENCE_KEY


def with_every_measure(corpus):
    gaze, total = pl.col("first_pass_duration"), pl.col("total_duration")
    # These readers slow down towards a sentence's end, so that the model learns to look ahead.
    progress = pl.col("word_id") / pl.len().over(SENTENCE_KEY)
    words = corpus.words.with_columns(gaze + 200 * progress, total + 200 * progress)
    words = words.with_columns(
        first_fixation_duration=gaze.clip(0, 250),
        go_past_duration=gaze + pl.col("regression_duration"),
        skip_rate=(-total / 200).exp(),
        regression_rate=(1 - gaze / total).fill_nan(0),
        surprisal=total / 30,
    )
    return dataclasses.replace(corpus, words=words)


def train_words(run, corpora, recipe="words", **options):
    """On just these corpora, without the public one that the recipe would add."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(RECIPES, recipe, dataclasses.replace(RECIPES[recipe], adds=()))
        cogjax.train(run, corpus=corpora, recipe=recipe, folds=2, precision="float32", **options)
    return run
