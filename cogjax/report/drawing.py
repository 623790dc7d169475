"""The look of the figures, and the one kind of plot that most of them are."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cogjax.report.labels import label

STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": 200,
    "text.parse_math": False,
}
# Okabe and Ito's colours, which stay apart in colour-blind vision. Markers differ too, for grey print.
COLOURS = ("#0072B2", "#E69F00", "#000000", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
_MARKERS = "osx^DPv*"
_WIDTH = 7.0  # inches: two columns of a journal page

# A category's value, with nothing, a deviation, or a lower and an upper bound.
Series = Mapping[str, Any]


def panels(rows: int, columns: int, height: float, **sharing: Any) -> tuple[Figure, np.ndarray]:
    figure = Figure((_WIDTH, rows * height + 0.5), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)


def dots(axes: Axes, categories: Sequence[str], series: Mapping[str, Series]) -> None:
    """One row per category, with a dot per series. A series keeps its look even if others are empty."""
    shown = [name for name, points in series.items() if points]
    for style, (name, points) in enumerate(series.items()):
        if not points:
            continue
        entries = [np.atleast_1d(np.array(points.get(category), float)) for category in categories]
        values = np.array([entry[0] for entry in entries])
        errors = [
            abs(entry[1:] - entry[0]) if len(entry) == 3 else [entry[1:].sum()] * 2 for entry in entries
        ]
        places = np.arange(len(categories)) + 0.7 * ((shown.index(name) + 0.5) / len(shown) - 0.5)
        colour, marker = COLOURS[style % len(COLOURS)], _MARKERS[style % len(_MARKERS)]
        look: dict = {"color": colour, "marker": marker, "markersize": 3.5, "linewidth": 0.8}
        axes.errorbar(values, places, xerr=np.nan_to_num(errors).T, linestyle="", label=name, **look)
    axes.set_yticks(range(len(categories)), list(map(label, categories)))
    axes.set_ylim(len(categories) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.hlines(
        np.arange(len(categories) - 1) + 0.5,
        0,
        1,
        "0.92",
        linewidth=0.6,
        transform=axes.get_yaxis_transform(),
    )
    axes.grid(axis="x")


def mark_as_simulated(figure: Figure) -> None:
    figure.text(0.995, 0.995, "Simulated data", ha="right", va="top", color="#D55E00", weight="bold")


def with_legend(figure: Figure, title: str | None = None) -> Figure:
    entries = {
        name: handle
        for axes in figure.axes
        for handle, name in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(), entries, loc="outside upper center", ncols=3 if len(entries) > 4 else 4, title=title
    )
    return figure
