"""From words' values to each region's, and to their paired differences between conditions."""

from collections.abc import Mapping

import polars as pl
from scipy.special import stdtrit

from cogjax_schemas.measures import MEASURES, Measure
from cogjax_schemas.names import COVARIATES

# A region's go-past duration is the sum of its words', though a sentence has none.
_SUMMED = {"word_length", "surprisal", "go_past_duration"}
_DIGITS = 4


def region_values(words: pl.DataFrame, measures: Mapping[str, list[Measure]]) -> pl.DataFrame:
    """Rows of `item`, `condition`, `region`, its `words`, `measure` and `value`, for each region's measures.

    Durations, counts, length and surprisal are summed over a region's words. First-fixation duration, rates
    and frequency are means over them.
    """
    parts = []
    for region, own in measures.items():
        columns = {measure.recorded_name: measure.name for measure in own} | {
            name: name for name in COVARIATES
        }
        values = {
            name: pl.col(column).sum() if _is_summed(name) else pl.col(column).mean()
            for name, column in columns.items()
            if words[column].count()
        }
        regions = words.filter(region).group_by("item", "condition", maintain_order=True)
        table = regions.agg(words=pl.col("word").str.join(" "), **values)
        table = table.select("item", "condition", pl.lit(region).alias("region"), "words", *values)
        parts.append(table.unpivot(list(values), index=table.columns[:4], variable_name="measure"))
    return pl.concat(parts).drop_nulls("value")


def _is_summed(name: str) -> bool:
    return name in _SUMMED or (name in MEASURES and MEASURES[name].adds_up)


def paired(values: pl.DataFrame, baseline: str) -> pl.DataFrame:
    """Each item's values in the other conditions, beside those in the baseline."""
    theirs = values.filter(condition=baseline).rename(
        {"condition": "baseline", "words": "baseline_words", "value": "baseline_value"}
    )
    pairs = values.filter(pl.col("condition") != baseline).join(
        theirs, ["item", "region", "measure"], maintain_order="left"
    )
    order = pl.Enum(values["condition"].unique(maintain_order=True))
    return pairs.sort(pl.col("condition").cast(order), maintain_order=True).select(
        *("item", "condition", "baseline", "region", "words", "baseline_words", "measure"),
        pl.col("value", "baseline_value").round(_DIGITS),
        difference=(pl.col("value") - pl.col("baseline_value")).round(_DIGITS).replace(-0.0, 0.0),
    )


def mean_differences(pairs: pl.DataFrame) -> pl.DataFrame:
    """With Student's 95% interval over items, which is null for a single item."""
    difference, key = pl.col("difference"), ("condition", "baseline", "region", "measure")
    means = pairs.group_by(key, maintain_order=True).agg(
        difference.mean(), error=difference.std() / pl.len().sqrt(), items=pl.len().cast(pl.Int64)
    )
    margin = pl.col("error") * pl.Series(stdtrit(means["items"].to_numpy() - 1, 0.975))
    figures = {"difference": difference, "low": difference - margin, "high": difference + margin}
    rounded = (figure.round(_DIGITS).replace(-0.0, 0.0).alias(name) for name, figure in figures.items())
    return means.select(*key, *rounded, "items")
