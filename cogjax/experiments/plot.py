"""A contrast's plot: one panel per measure, with each condition's difference in each region."""

import math
import warnings
from pathlib import Path

import matplotlib
import polars as pl

from cogjax.experiments.regions import REGIONS
from cogjax.experiments.summary import SHOWN
from cogjax.report.drawing import STYLE, dots, mark_as_simulated, panels, with_legend

_COLUMNS = 4


def save_plot(differences: pl.DataFrame, path: Path, *, simulated: bool) -> None:
    measures = [measure for measure in SHOWN if measure in differences["measure"]]
    conditions = differences["condition"].unique(maintain_order=True).to_list()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        height = 1.0 + 0.15 * len(conditions)
        figure, grid = panels(math.ceil(len(measures) / _COLUMNS), _COLUMNS, height, sharey=True)
        for measure, axes in zip(measures, grid.flat, strict=False):
            series = {}
            for condition in conditions:
                rows = differences.filter(measure=measure, condition=condition)
                points = rows["region", "difference", "low", "high"].rows()
                # Matplotlib leaves a name that starts with an underscore out of the legend.
                series[f" {condition}"] = {region: figures for region, *figures in points}
            dots(axes, REGIONS, series)
            axes.axvline(0, color="0.3", linewidth=0.8)
            axes.set_title(SHOWN[measure].label)
        for axes in grid.flat[len(measures) :]:
            axes.set_visible(False)
        title = f"Predicted difference from {differences['baseline'][0]}, with 95% intervals over items"
        if simulated:
            mark_as_simulated(figure)
        with_legend(figure, title).savefig(path, format="png")
