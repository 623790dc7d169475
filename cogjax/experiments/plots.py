"""The conditions' means over the regions, and power curves."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import matplotlib
import numpy as np
import polars as pl
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.ticker import MaxNLocator

from cogjax.experiments.labels import SHOWN, USUAL_MEASURES, region_label
from cogjax.experiments.regions import CRITICAL
from cogjax.experiments.sample_size import WANTED_POWER
from cogjax.experiments.study import Study, Values
from cogjax.progress import printable, say
from cogjax.report.drawing import COLOURS, STYLE, mark_as_simulated, panels, with_legend

_COLUMNS = 3
_MARKERS = "osD^vPX*"
_USUAL_FONT = "DejaVu Sans"
_REGULAR = 400  # a font's weight


def save_condition_means(study: Study, values: Values, path: Path) -> None:
    regions, conditions = study.word_regions, study.design.conditions
    with _legible(conditions, "Condition") as names:
        figure, grid = _panels(len(USUAL_MEASURES), height=1.7)
        for measure, axes in zip(USUAL_MEASURES, grid, strict=True):
            means = np.array([study.design.condition_means(values[region, measure]) for region in regions])
            for place, name in enumerate(names):
                axes.plot(means[:, place] * SHOWN[measure].scale, label=name, **_look(place))
            axes.set_xticks(
                range(len(regions)), [region_label(region).replace(" ", "\n") for region in regions]
            )
            axes.set(title=SHOWN[measure].label, xlim=(-0.4, len(regions) - 0.6))
        _save(figure, f"Means over {study.design.item_count:,} items", path)


def save_power_curves(table: pl.DataFrame, path: Path) -> None:
    """A panel for each measure in each critical region, with a curve for each effect."""
    table = table.filter(pl.col("region").str.starts_with(CRITICAL))
    effects = table["condition"].unique(maintain_order=True).to_list()
    groups = list(table.group_by("region", "measure", maintain_order=True))
    with _legible(effects, "Effect") as names:
        figure, grid = _panels(len(groups), height=2.0 if len(groups) > _COLUMNS else 2.6)
        for ((region, measure), rows), axes in zip(groups, grid, strict=True):
            for place, (effect, name) in enumerate(zip(effects, names, strict=True)):
                own = rows.filter(condition=effect)
                axes.plot(
                    own["readers"], own["power"].cast(float).to_numpy() * 100, label=name, **_look(place)
                )
            sizes = [
                SHOWN[measure].number(size, signed=True)
                for size in rows.filter(readers=rows["readers"][0])["difference"]
            ]
            title = f"{SHOWN[measure].label}: {', '.join(sizes if len(set(sizes)) > 1 else sizes[:1])}"
            axes.axhline(WANTED_POWER * 100, color="0.4", linewidth=0.8, linestyle="--")
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
            axes.set(xlabel="Readers", ylabel="Power (%)", ylim=(0, 103))
            axes.set_title(title if region == CRITICAL else f"{region_label(region)}\n{title}")
        _save(figure, f"Power with {table['items'][0]:,} items", path)


def _panels(count: int, height: float) -> tuple[Figure, list[Axes]]:
    figure, grid = panels(math.ceil(count / _COLUMNS), min(count, _COLUMNS), height)
    for axes in grid.flat:
        axes.grid(axis="y")
    for axes in grid.flat[count:]:
        axes.set_visible(False)
    return figure, list(grid.flat[:count])


def _look(place: int) -> dict:
    colour, marker = COLOURS[place % len(COLOURS)], _MARKERS[place % len(_MARKERS)]
    return {"color": colour, "marker": marker, "markersize": 4, "linewidth": 1.2}


def _save(figure: Figure, title: str, path: Path) -> None:
    mark_as_simulated(figure)
    with_legend(figure, title).savefig(path, format="png")


@contextlib.contextmanager
def _legible(names: Sequence[str], kind: str) -> Iterator[list[str]]:
    """Draws with installed fonts that have these names' letters. A name that none can draw is numbered."""
    names = list(map(printable, names))
    lacking, families = _lacking(_USUAL_FONT, set("".join(names))), [_USUAL_FONT]
    for font in font_manager.fontManager.ttflist:
        is_placeholder = "lastresort" in font.name.lower().replace(" ", "")  # it draws every letter as a box
        if lacking and not is_placeholder and (font.style, font.weight) == ("normal", _REGULAR):
            still_lacking = _lacking(font.name, lacking)
            if still_lacking != lacking:
                lacking, families = still_lacking, [*families, font.name]
    labels = [f"{kind} {place}" if lacking & set(name) else name for place, name in enumerate(names, 1)]
    if lacking:
        key = "; ".join(
            f"{label} is {name}" for label, name in zip(labels, names, strict=True) if label != name
        )
        say(f"No installed font has all the letters of these names, so the plot numbers them: {key}.")
    with matplotlib.rc_context(STYLE | {"font.family": families}):
        yield [f" {label}" for label in labels]  # a name that starts with an underscore gets no legend


def _lacking(family: str, letters: set[str]) -> set[str]:
    font = FT2Font(font_manager.findfont(font_manager.FontProperties(family=[family])))
    return {letter for letter in letters if not font.get_char_index(ord(letter))}
