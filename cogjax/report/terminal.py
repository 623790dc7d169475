"""The one table that a command ends with."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from cogjax.report.labels import label, number
from cogjax.report.score_tables import NOT_COMPARABLE, Titled, text_table
from cogjax.runs import tables
from cogjax.runs.folder import Run

_MOST_ROWS = 22  # with the title, the header and the notes, 30 lines
# Each column's model, scaling and metric.
_COLUMNS = {
    "r²": ("encoder", "native", "pearson_r2"),
    "No context": ("encoder_alone", "native", "pearson_r2"),
    "Textbook": ("textbook", "native", "pearson_r2"),
    "Length": ("length", "native", "pearson_r2"),
    "R²": ("encoder", "native", "r2"),
    "Length R²": ("length", "native", "r2"),
    "EV, paper": ("encoder", "paper", "explained_variance"),
    "Length EV": ("length", "paper", "explained_variance"),
}


def summary(path: Path, corpora: Sequence[str]) -> tuple[str, pl.DataFrame, list[str]]:
    """A title, the model beside its baselines on these corpora, and notes."""
    run, key = Run(path), ("corpus", "level", "measure")
    scores = tables.stored_result(run, "scores").filter(pl.col("corpus").is_in(corpora), model="encoder")
    means = tables.stored_result(run, "intervals").filter(language="all")
    values = {row[:-1]: row[-1] for row in means.select(*key, "model", "scaling", "metric", "value").rows()}
    series = scores.group_by(key, maintain_order=True).agg(pl.col("comparable").all()).rows()
    columns = {
        title: column
        for title, column in _COLUMNS.items()
        if any((*row[:-1], *column) in values for row in series)
    }
    rows = [
        [label(corpus), label(level), label(measure) + ("" if comparable else " *")]
        + [number(values.get((corpus, level, measure, *column))) for column in columns.values()]
        for corpus, level, measure, comparable in series
    ]
    notes = [f"{NOT_COMPARABLE}."] if not scores["comparable"].all() else []
    if "EV, paper" in columns:
        notes.append("EV, paper: explained variance in the paper's scaling, which uses the test labels.")
    hidden = f"{len(rows) - _MOST_ROWS} more rows, every" if len(rows) > _MOST_ROWS else "Every"
    notes.append(f"{hidden} language and interval: {path / 'intervals.csv'}, or cogjax report --run {path}")
    folds, finished = run.settings().folds, len(run.scored_models())
    title = "The model and its baselines on unseen text; means over languages"
    title += f"; {finished} of {folds} folds" if folds else ""
    return title, text_table(["Corpus", "Per", "Measure", *columns], rows[:_MOST_ROWS]), notes


def calibration(errors: pl.DataFrame) -> Titled:
    rows = [
        [label(language), label(measure), f"{count:,} {level}s", *(number(value) for value in figures)]
        for language, measure, level, count, *figures in errors.iter_rows()
    ]
    header = ["Language", "Measure", "From", "Speed factor", "Error before", "Error after"]
    return "Mean absolute error in ms, counts and shares, cross-validated", text_table(header, rows)
