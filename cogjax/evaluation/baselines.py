"""What a model has to beat: the training mean, a line through length, and the paper's linear SVRs."""

import numpy as np
import polars as pl

from cogjax_schemas.names import FEATURES, FREQUENCY_FEATURES, LENGTH_FEATURES, STRUCTURAL_FEATURES

SVR_FEATURES = {
    "svr_length": LENGTH_FEATURES,
    "svr_frequency": FREQUENCY_FEATURES,
    "svr_structural": STRUCTURAL_FEATURES,
    "svr_all": FEATURES,
}
SVR_SENTENCES = 5000  # libsvm takes quadratic time, and nine slopes need no more


def length_counts(texts: pl.DataFrame, subwords: np.ndarray) -> np.ndarray:
    """An intercept, and each sentence's characters, words and subwords."""
    characters = texts["text"].str.count_matches(r"\S")
    return np.column_stack([np.ones(len(subwords)), characters, texts["words"].list.len(), subwords])


def fit_lines(counts: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Least-squares slopes of shape (counts, measures), each measure on the rows that have it."""
    known = ~np.isnan(labels.T)
    return np.column_stack(
        [np.linalg.lstsq(counts[k], y[k])[0] for y, k in zip(labels.T, known, strict=True)]
    )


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
