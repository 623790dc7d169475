"""The one table that a command ends with."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from cogjax.report.labels import amount, label, lead_measure, number
from cogjax.report.score_tables import NOT_COMPARABLE, Titled, in_order, lookup, text_table
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax_schemas.measures import MEASURES, RECORDED

_MOST_ROWS = 18  # with the title, the header and the notes, 30 lines
# Each column's model, scaling and metric.
_COLUMNS = {
    "Model r²": ("encoder", "native", "pearson_r2"),
    "No context r²": ("encoder_alone", "native", "pearson_r2"),
    "Textbook r²": ("textbook", "native", "pearson_r2"),
    "Length r²": ("length", "native", "pearson_r2"),
    "Model R²": ("encoder", "native", "r2"),
    "Length R²": ("length", "native", "r2"),
}
_PAPER_COLUMNS = {
    "Model EV": ("encoder", "paper", "explained_variance"),
    "Length EV": ("length", "paper", "explained_variance"),
}
_EXPLANATIONS = {
    "Model r²": "r² is the squared correlation. R² also counts errors of level and scale.",
    "Model EV": "EV is explained variance in the paper's scaling, which uses the test labels.",
    "Textbook r²": "Textbook is a regression on length and frequency, and Length one on length.",
}


def summary(path: Path, corpora: Sequence[str]) -> tuple[str, pl.DataFrame, list[str]]:
    """A title, the model beside its baselines on these corpora, and notes."""
    run, key = Run(path), ("corpus", "level", "measure")
    scores = tables.stored_result(run, "scores").filter(
        pl.col("corpus").is_in(corpora),
        pl.col("level").is_in(["word", "sentence"]),
        pl.col("measure").is_in([measure.name for measure in RECORDED]),
        model="encoder",
    )
    series = scores.group_by(key).agg(pl.col("comparable").all())
    series = series.sort(
        in_order("corpus", corpora), in_order("level", ["word", "sentence"]), in_order("measure", MEASURES)
    )
    groups = series.partition_by("corpus", "level")
    if series.height + len(groups) > _MOST_ROWS:
        groups = [own.filter(measure=lead_measure(own["measure"].to_list())) for own in groups]
    means = tables.stored_result(run, "intervals").filter(language="all")
    values = lookup(means, *key, "model", "scaling", "metric")
    offered = _COLUMNS if "word" in series["level"] else _COLUMNS | _PAPER_COLUMNS
    columns = {
        heading: column
        for heading, column in offered.items()
        if any((*row, *column) in values for row in series[key].rows())
    }
    rows = []
    for own in groups:
        rows.append([f"{label(own['corpus'][0])}, per {own['level'][0]}", *[""] * len(columns)])
        for corpus, level, measure, comparable in own.rows():
            figures = [number(values.get((corpus, level, measure, *column))) for column in columns.values()]
            rows.append([f" {label(measure)}" + ("" if comparable else " *"), *figures])
    notes = [text for heading, text in _EXPLANATIONS.items() if heading in columns]
    if not all(own["comparable"].all() for own in groups):
        notes.append(f"{NOT_COMPARABLE}.")
    notes.append(f"Every score and interval: cogjax report --run {path}")
    title = "The model and its baselines on unseen text; means over languages"
    if folds := run.settings().folds:
        title += f"; {len(run.scored_models())} of {folds} folds"
    return title, text_table(["Measure", *columns], rows), notes


def calibration(errors: pl.DataFrame) -> Titled:
    rows = [
        [label(code), label(measure), f"{count:,} {level}s", number(factor, 2)]
        + [amount(error, measure) for error in before_and_after]
        for code, measure, level, count, factor, *before_and_after in errors.iter_rows()
    ]
    header = ["Language", "Measure", "From", "Speed factor", "Error before", "Error after"]
    return "Mean absolute error in ms, counts and shares, cross-validated", text_table(header, rows)
