"""`cogjax contrast`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import polars as pl

from cogjax.experiments.design import design_of
from cogjax.experiments.differences import effect_table, item_table
from cogjax.experiments.lists import read_items
from cogjax.experiments.outputs import check_files, table_and_plot
from cogjax.experiments.study import AUTO, Study, Values, study_of
from cogjax.experiments.trials import region_means
from cogjax.files.atomic import atomic_path
from cogjax.files.writing import write_together
from cogjax.tables.options import ReadOptions
from cogjax.tables.stimuli import StimulusSource


class Comparison(NamedTuple):
    differences: pl.DataFrame  # means over items, with intervals
    items: pl.DataFrame  # each item's values and differences
    study: Study
    values: Values
    files: list[Path]  # those written


def contrast(
    items: StimulusSource, baseline: str | None = None, language: str | None = None, **options: Any
) -> pl.DataFrame:
    """Each condition minus the `baseline`, per region and measure, with a 95% interval over items.

    With `factors`, these are the main effects and interactions. It takes the options of `compare`, which are
    those of `cogjax contrast`.

    >>> contrast("items.csv", baseline="predictable", language="en")  # doctest: +SKIP
    >>> contrast("items.csv", factors=["frequency", "context"], columns={"target": "noun"})  # doctest: +SKIP
    """
    return compare(items, baseline, language, **options).differences


def compare(
    items: StimulusSource,
    baseline: str | None = None,
    language: str | None = None,
    *,
    factors: str | Sequence[str] | None = None,
    regions: str | Sequence[str] | None = None,
    critical: str | int | None = None,
    out: str | Path | None = None,
    run: str | Path | None = None,
    lm: str | Path | None = AUTO,
    lite: bool = False,
    skips: str = "zero",
    overwrite: bool = False,
    **read_options: Unpack[ReadOptions],
) -> Comparison:
    """`items` is a file or a table. `out` names a table, beside which go each item's values and a plot.

    `lm` is by default GPT-2 for English, and None does without.
    """
    files = []
    if out is not None:
        table, plot = table_and_plot(out, "contrast.csv")
        files = [table, table.with_suffix(f".items{table.suffix}"), plot]
        check_files(files[:2], [plot], [items, run, lm], overwrite)
    found = read_items(items, language, factors=factors, regions=regions, critical=critical, **read_options)
    study = study_of(found, design_of(found, baseline), run=run, lm=lm, lite=lite, skips=skips)
    values = region_means(study)
    result = Comparison(effect_table(study, values), item_table(study, values), study, values, files)
    if out is not None:
        from cogjax.experiments.plots import save_condition_means

        with atomic_path(plot, overwrite=overwrite) as partial:
            save_condition_means(study, values, partial)
            write_together({files[0]: result.differences, files[1]: result.items}, overwrite=overwrite)
    return result
