"""The metrics, from sums over sentences. Sums add up over texts, which makes resampling texts cheap."""

import numpy as np
import polars as pl

_truth, _value = pl.col("truth"), pl.col("value")
SUMS = {
    "count": pl.len().cast(float),
    "truths": _truth.sum(),
    "values": _value.sum(),
    "squared_truths": (_truth**2).sum(),
    "squared_values": (_value**2).sum(),
    "products": (_truth * _value).sum(),
    "absolute_errors": (_truth - _value).abs().sum(),
}
_ROUNDING = 1e-10  # a variance this small, relative to the mean square, is that of a constant


def metrics(sums: np.ndarray) -> dict[str, np.ndarray]:
    """`sums` has the columns of SUMS on its first axis. NaN where a metric is undefined."""
    with np.errstate(divide="ignore", invalid="ignore"):
        truth, value, truth_square, value_square, product, absolute_error = sums[1:] / sums[0]
        truth_variance, value_variance = truth_square - truth**2, value_square - value**2
        truth_variance = np.where(truth_variance > _ROUNDING * truth_square, truth_variance, np.nan)
        covariance = product - truth * value
        explained = (2 * covariance - value_variance) / truth_variance
        # Two points always lie on a line.
        varies = (value_variance > _ROUNDING * value_square) & (sums[0] > 2)
        return {
            "explained_variance": explained,
            "r2": explained - (truth - value) ** 2 / truth_variance,
            "pearson_r2": np.where(varies, covariance**2 / (truth_variance * value_variance), np.nan),
            "mae": absolute_error,
        }
