"""`cogjax baselines`: the paper's four SVRs, and how the features correlate with reading."""

import functools
import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.evaluation.predictions import Scale, prediction_tables
from cogjax.evaluation.results import update_scores
from cogjax.evaluation.scored_run import Chosen, FoldTables, ScoredRun
from cogjax.files.writing import write_table
from cogjax.paper.features.published import corpus_features
from cogjax.progress import say
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level
from cogjax_schemas.names import (
    DEFAULT_RUN,
    FEATURES,
    FREQUENCY_FEATURES,
    LENGTH_FEATURES,
    SENTENCE_KEY,
    STRUCTURAL_FEATURES,
)
from cogjax_schemas.tables import Correlations
from cogjax_schemas.validation import validate

SVR_FEATURES = {
    "svr_length": LENGTH_FEATURES,
    "svr_frequency": FREQUENCY_FEATURES,
    "svr_structural": STRUCTURAL_FEATURES,
    "svr_all": FEATURES,
}
SVR_SENTENCES = 5000  # libsvm takes quadratic time, and nine slopes need no more


def baselines(run: str | Path = DEFAULT_RUN) -> pl.DataFrame:
    """Fit the SVRs on the run's folds, score them wherever their features exist, and return all scores.

    Each SVR is scored twice: like the encoder, and as `svr_*_minmax` in the paper's own way, which
    scales the training and the test labels to 0-100 separately.
    """
    scored = ScoredRun(Run(run))
    if not scored.training_corpora:
        raise CogjaxError(
            f"The SVRs learn from a run's training folds, and {run} has none. Train a run first."
        )
    with scored.run.writing():
        tables.discard_damaged_predictions(scored.run)
        corpora = scored.corpora()
        features = {corpus.name: corpus_features(corpus) for corpus in corpora}
        pooled = pl.concat(features[own.name].select(FEATURES) for own in corpora if scored.is_split(own))
        fitted = functools.cache(functools.partial(_fit, scored, pooled))
        for corpus in corpora:
            for reason, count in (
                features[corpus.name]["missing_reason"].drop_nulls().value_counts(sort=True).rows()
            ):
                say(f"{corpus.name}: {count:,} sentences lack some features ({reason}), and so some SVRs.")
            scored.fill(
                "svr", corpus, functools.partial(_predict, scored, corpus, features[corpus.name], fitted)
            )
        correlations = [
            _correlations(scored.run, corpus, features[corpus.name]) for corpus in corpora if corpus.measures
        ]
        write_table(
            scored.run.path / "correlations.csv",
            validate(Correlations, pl.concat(correlations), "The correlations"),
        )
        return update_scores(scored, with_uncertainty=False)


def fit_svr(features: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """The slopes and then the intercept, in the labels' units. NaN if no sentence has all it needs.

    As in the paper: scikit-learn's defaults, unscaled features, and labels scaled to 0-100.
    """
    from sklearn.svm import SVR

    usable = np.flatnonzero(~np.isnan(features).any(1) & ~np.isnan(labels))
    if not len(usable):
        return np.full(features.shape[1] + 1, np.nan)
    usable = np.sort(np.random.default_rng(seed).permutation(usable)[:SVR_SENTENCES])
    low, unit = np.nanmin(labels), (np.nanmax(labels) - np.nanmin(labels)) / 100 or 1.0
    svr = SVR(kernel="linear").fit(features[usable], (labels[usable] - low) / unit)
    return np.append(svr.coef_[0] * unit, svr.intercept_[0] * unit + low)


def _fit(scored: ScoredRun, features: pl.DataFrame, fold: int) -> dict[str, np.ndarray]:
    """Each SVR's slopes and intercept, of shape (features + 1, measures)."""
    say(f"Fitting the SVRs of fold {fold}.")
    training = scored.training(fold)
    inputs = [features.filter(training).select(names).to_numpy() for names in SVR_FEATURES.values()]
    tasks = itertools.product(inputs, scored.pool.labels[training].T)
    with ThreadPoolExecutor() as pool:  # libsvm releases the interpreter's lock
        lines = pool.map(lambda task: fit_svr(task[0], task[1], scored.settings.seed), tasks)
    return {name: np.column_stack([next(lines) for _ in scored.pool.measures]) for name in SVR_FEATURES}


def _predict(
    scored: ScoredRun,
    corpus: Corpus,
    features: pl.DataFrame,
    fitted: Callable[[int], dict[str, np.ndarray]],
    chosen: Chosen,
) -> FoldTables:
    measures = scored.pool.measures
    for fold, own in chosen.items():
        lines, labels = fitted(fold), scored.pool.labels[scored.training(fold)]
        values = {
            name: features.filter(own).select(names).to_numpy() @ lines[name][:-1] + lines[name][-1]
            for name, names in SVR_FEATURES.items()
        }
        low, high = np.nanmin(labels, 0), np.nanmax(labels, 0)
        by_deviation = Scale.of(measures, np.nanmean(labels, 0), np.nanstd(labels, 0))
        by_range = Scale.of(measures, low, high - low, "range")
        series = {
            by_deviation.kind: values,
            by_range.kind: {f"{name}_minmax": v for name, v in values.items()},
        }
        yield (
            fold,
            [
                table
                for scale in (by_deviation, by_range)
                for table in prediction_tables(
                    series[scale.kind],
                    measures,
                    corpus,
                    Level.SENTENCE,
                    own,
                    fold=fold,
                    trained_on_it=scored.is_training(corpus),
                    scale=scale,
                )
            ],
        )


def _correlations(run: Run, corpus: Corpus, features: pl.DataFrame) -> pl.DataFrame:
    """Spearman's rho of each feature with the true and the predicted measures (the mean over folds)."""
    stored = tables.stored_predictions(run, corpus, "transfer-*")
    predictions = stored.filter(model="encoder", level=Level.SENTENCE.value).collect()
    predicted = predictions.group_by(*SENTENCE_KEY, "measure").agg(value=pl.col("predicted").mean())
    true = corpus.sentences.unpivot(corpus.measures, index=SENTENCE_KEY, variable_name="measure")
    values = pl.concat(
        [true.with_columns(values=pl.lit("true")), predicted.with_columns(values=pl.lit("predicted"))]
    )
    amounts = features.unpivot(FEATURES, index=SENTENCE_KEY, variable_name="feature", value_name="amount")
    key = ["language", "measure", "values", "feature"]
    pairs = values.join(amounts, SENTENCE_KEY).drop_nulls().group_by(key)
    rho = pairs.agg(
        spearman=pl.corr("value", "amount", method="spearman").round(6).fill_nan(None), sentences=pl.len()
    )
    return rho.select(pl.lit(corpus.name).alias("corpus"), pl.all()).sort(key)
