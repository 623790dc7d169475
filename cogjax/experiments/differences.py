"""From each version's values to the conditions' means and the effects, with intervals over items."""

import numpy as np
import polars as pl
from scipy.special import stdtrit

from cogjax.experiments.design import Design, Effect
from cogjax.experiments.study import Study, Values
from cogjax_schemas.names import COVARIATES

_DIGITS = 4


def effect_table(study: Study, values: Values) -> pl.DataFrame:
    """A row for each effect, region and measure. A difference that the model cannot see is null."""
    rows = []
    for effect in study.design.effects:
        unseen = {region for region in study.region_names if study.cannot_see(effect, region)}
        for (region, measure), own in values.items():
            difference, margin, items = mean_difference(study.design, effect, own)
            if region in unseen and measure not in COVARIATES:
                difference = np.nan
            is_estimated = measure == "word_frequency" and bool(study.unlisted_words(effect, region))
            figures = (difference, difference - margin, difference + margin)
            rows.append((effect.name, effect.baseline, region, measure, *figures, items, is_estimated))
    names = ["condition", "baseline", "region", "measure", "difference", "low", "high", "items", "estimated"]
    table = pl.DataFrame(rows, names, orient="row").filter(pl.col("items") > 0)
    return rounded(table.insert_column(names.index("estimated"), pl.lit(study.options.skips).alias("skips")))


def mean_difference(design: Design, effect: Effect, values: np.ndarray) -> tuple[float, float, int]:
    """The effect, half its 95% interval, and the number of items.

    Within items the interval is Student's, for pairs. Between them it is Welch's.
    """
    scores = [own[~np.isnan(own)] for own in item_scores(design, effect, values)]
    counts = np.array([len(own) for own in scores])
    if not counts.all():
        return np.nan, np.nan, 0
    difference = sum(own.mean() for own in scores)
    if counts.min() == 1:
        return difference, np.nan, counts.sum()
    variances = np.array([own.var(ddof=1) for own in scores]) / counts
    if not variances.any():
        return difference, 0.0, counts.sum()
    freedom = variances.sum() ** 2 / np.sum(variances**2 / (counts - 1))
    return difference, stdtrit(freedom, 0.975) * np.sqrt(variances.sum()), counts.sum()


def item_scores(design: Design, effect: Effect, values: np.ndarray) -> list[np.ndarray]:
    """For each set of items, each one's weighted sum. The effect is the sum of the sets' means."""
    scores = []
    for own in design.sets_in(effect):
        weights = effect.weights[own.conditions]
        scores.append(values[own.versions[:, weights != 0]] @ weights[weights != 0])
    return scores


def item_table(study: Study, values: Values) -> pl.DataFrame:
    """Each item's values in the other conditions, beside those in the baseline.

    An item that is only in the baseline has a row of its own.
    """
    versions = study.items.versions.select("item", "condition").with_row_index("version")
    parts = [
        versions.with_columns(region=pl.lit(region), measure=pl.lit(measure), value=pl.Series(own))
        for (region, measure), own in values.items()
    ]
    words = study.regions.select(pl.col("version").cast(pl.UInt32), "region", "words")
    table = pl.concat(parts).drop_nans("value").join(words, ["version", "region"], maintain_order="left")
    key, is_baseline = ["item", "region", "measure"], pl.col("condition") == study.design.baseline
    baselines = table.filter(is_baseline).select(*key, baseline_words="words", baseline_value="value")
    pairs = table.filter(~is_baseline).join(baselines, key, how="left", maintain_order="left")
    unpaired = table.filter(is_baseline.all().over("item"))
    order = pl.col("condition").cast(pl.Enum(study.design.conditions))
    table = pl.concat([unpaired, pairs], how="diagonal").sort(order, maintain_order=True)
    table = table.with_columns(
        baseline=pl.lit(study.design.baseline), difference=pl.col("value") - pl.col("baseline_value")
    )
    names = ("item", "condition", "baseline", "region", "words", "baseline_words", "measure")
    return rounded(table.select(*names, "value", "baseline_value", "difference"))


def rounded(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(pl.col(pl.Float64).fill_nan(None).round(_DIGITS).replace(-0.0, 0.0))
