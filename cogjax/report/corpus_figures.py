"""The figures of one corpus."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cogjax.report.drawing import COLOURS, dots, panels, with_legend
from cogjax.report.labels import label, with_unit
from cogjax.report.results import Scored

_MODELS = (
    *("encoder", "length", "encoder_alone", "textbook", "ceiling"),
    *("encoder_surprisal", "textbook_surprisal", "encoder_calibrated"),
)


def scores_by_measure(scored: Scored) -> Figure:
    sizes = [len(measures) + 1.5 for measures in scored.measures.values()]
    figure, grid = panels(len(sizes), 2, 0.3 * np.mean(sizes), sharey="row", height_ratios=sizes)
    for (level, measures), row in zip(scored.measures.items(), grid, strict=True):
        ceilings = {measure: scored.ceiling(level, measure) for measure in measures}
        _scores_and_gains(row, scored.r2(level, language="all"), "measure", measures, ceilings)
        row[0].set_xlabel(f"r² per {level}")
    return with_legend(figure)


def scores_by_language(scored: Scored) -> Figure | None:
    if len(scored.languages) == 1:
        return None
    languages = [*scored.languages, "all"]
    figure, grid = panels(len(scored.measures), 2, 0.6 + 0.26 * len(languages), sharey="row")
    for level, row in zip(scored.measures, grid, strict=True):
        measure = scored.lead(level)
        rows = scored.r2(level, measure=measure)
        shown = [code for code in languages if code in rows["language"]]
        ceilings = {code: scored.ceiling(level, measure, code) for code in shown}
        _scores_and_gains(row, rows, "language", shown, ceilings)
        row[0].set_xlabel(f"r² per {level}, {label(measure).lower()}")
    return with_legend(figure)


def _scores_and_gains(
    pair: Sequence[Axes], rows: pl.DataFrame, by: str, names: list[str], ceilings: dict[str, float | None]
) -> None:
    def series(model: str, *columns: str) -> dict[str, tuple]:
        return rows.filter(model=model).select(by, *columns).rows_by_key(by, unique=True)

    left, right = pair
    values = {label(model): series(model, "value", "low", "high") for model in _MODELS}
    known = {name: ceiling for name, ceiling in ceilings.items() if ceiling is not None}
    dots(left, names, values | {label("ceiling"): known})
    gains = {label(model): series(model, "gain", "gain_low", "gain_high") for model in _MODELS}
    dots(right, names, gains | {label("length"): {}})
    right.axvline(0, color="0.3", linewidth=0.8)
    right.set_xlabel("Gain in r² over the length baseline")


def recorded_against_predicted(scored: Scored) -> Figure:
    figure, (row,) = panels(1, len(scored.measures), 2.9)
    for level, axes in zip(scored.measures, row, strict=True):
        predicted, recorded = scored.fit(level).drop_nulls()["predicted", "recorded"].to_numpy().T
        opacity = float(np.clip(15 / np.sqrt(len(recorded) + 1), 0.08, 0.8))
        axes.scatter(predicted, recorded, 7, COLOURS[0], alpha=opacity, linewidths=0, rasterized=True)
        axes.axline((0, 0), slope=1, color="0.3", linewidth=0.8)
        measure = with_unit(scored.lead(level))
        axes.set(
            title=f"{len(recorded):,} {level}s", xlabel=f"Predicted {measure}", ylabel=f"Recorded {measure}"
        )
        axes.set(xlim=(0, None), ylim=(0, None), box_aspect=1)
    return figure


def reader_speeds(scored: Scored) -> Figure | None:
    if (readers := scored.readers) is None:
        return None
    languages = [code for code in scored.languages if code in readers["language"]]
    figure, ((axes,),) = panels(1, 1, 0.7 + 0.3 * len(languages))
    for place, code in enumerate(languages):
        times = readers.filter(language=code)["time"].to_numpy()
        # Neighbours in speed sit at different heights, so that they do not hide each other.
        heights = place + 0.12 * ((np.arange(len(times)) + 2) % 5 - 2)
        axes.scatter(times, heights, 12, COLOURS[0], alpha=0.7, linewidths=0)
        axes.vlines(np.median(times), place - 0.4, place + 0.4, COLOURS[1], label="Median reader")
    axes.axvline(1, color="0.3", linewidth=0.8, label="As predicted")
    axes.set_yticks(range(len(languages)), list(map(label, languages)))
    axes.set(ylim=(len(languages) - 0.5, -0.5), xlim=(0, None))
    axes.set_xlabel(f"Each reader's {label(readers['measure'][0]).lower()}, as a multiple of the prediction")
    return with_legend(figure)
