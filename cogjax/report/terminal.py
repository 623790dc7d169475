"""The one table that a command ends with."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from cogjax.report.labels import amount, label, lead_measure, number
from cogjax.report.score_tables import NOT_COMPARABLE, Titled, in_order, lookup, text_table
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax_schemas.measures import WORD_MEASURES

_MOST_ROWS = 18  # with the title, the header and the notes, 30 lines
# Each column's model, scaling and metric.
_COLUMNS = {
    "Model r²": ("encoder", "native", "pearson_r2"),
    "Plain r²": ("encoder_alone", "native", "pearson_r2"),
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
    "Plain r²": "Plain is the model without context, surprisal or calibration.",
    "Textbook r²": "Textbook is a regression on length and frequency, and Length one on length.",
}
# Where a corpus was also scored in these ways, they are what the user asked for.
_STAND_INS = {
    ", with surprisal": {"encoder": "encoder_surprisal", "textbook": "textbook_surprisal"},
    ", calibrated": {"encoder": "encoder_calibrated"},
}


def summary(path: Path, corpora: Sequence[str]) -> tuple[str, pl.DataFrame, list[str]]:
    """A title, the model beside its baselines on these corpora, and notes."""
    run = Run(path)
    groups = _scored_measures(tables.stored_result(run, "scores"), corpora)
    means = tables.stored_result(run, "intervals").filter(pl.col("corpus").is_in(corpora), language="all")
    columns = _COLUMNS if "word" in means["level"] else _COLUMNS | _PAPER_COLUMNS
    rows = list(_rows(groups, means, columns))
    if len(rows) > _MOST_ROWS:
        groups = [group.filter(measure=lead_measure(group["measure"].to_list())) for group in groups]
        rows = list(_rows(groups, means, columns))
    table = text_table(["Measure", *columns], rows)
    table = table.drop(name for name in columns if table[name].is_in(["", number(None)]).all())
    notes = [text for heading, text in _EXPLANATIONS.items() if heading in table.columns]
    if "encoder_calibrated" in means["model"]:
        notes.append("Only the model is calibrated, and not the baselines.")
    if not all(group["comparable"].all() for group in groups):
        notes.append(f"{NOT_COMPARABLE}.")
    title = "The model and its baselines on unseen text; means over languages"
    if folds := run.settings().folds:
        title += f"; {len(run.scored_models())} of {folds} folds"
    return title, table, [*notes, f"Every score and interval: cogjax report --run {path}"]


def _scored_measures(scores: pl.DataFrame, corpora: Sequence[str]) -> list[pl.DataFrame]:
    """A table for each corpus and level."""
    chosen = {"corpus": corpora, "level": ["word", "sentence"], "measure": WORD_MEASURES}
    own = scores.filter(*(pl.col(name).is_in(values) for name, values in chosen.items()), model="encoder")
    series = own.group_by(*chosen).agg(pl.col("comparable").all())
    return series.sort(in_order(name, values) for name, values in chosen.items()).partition_by(
        "corpus", "level"
    )


def _rows(
    groups: list[pl.DataFrame], means: pl.DataFrame, columns: dict[str, tuple[str, str, str]]
) -> Iterator[list[str]]:
    """Each group's measures, under a heading that says how they were scored."""
    for group in groups:
        corpus, level = group["corpus", "level"].row(0)
        own = means.filter(corpus=corpus, level=level)
        values = lookup(own, "measure", "model", "scaling", "metric")
        ways = {way: models for way, models in _STAND_INS.items() if models["encoder"] in own["model"]}
        for way, stand_ins in (ways or {"": {}}).items():
            yield [f"{label(corpus)}, per {level}{way}", *[""] * len(columns)]
            for measure, comparable in group["measure", "comparable"].rows():
                figures = [
                    number(values.get((measure, stand_ins.get(model, model), scaling, metric)))
                    for model, scaling, metric in columns.values()
                ]
                yield [f" {label(measure)}" + ("" if comparable else " *"), *figures]


def calibration(errors: pl.DataFrame) -> Iterator[Titled]:
    for own in errors.partition_by("language"):
        rows = [
            [label(measure), f"{count:,} {level}s", number(factor, 2)]
            + [amount(error, measure) for error in before_and_after]
            for _, measure, level, count, factor, *before_and_after in own.iter_rows()
        ]
        title = f"{label(own['language'][0])}: mean absolute error in ms, counts and shares, cross-validated"
        yield title, text_table(["Measure", "From", "Speed factor", "Error before", "Error after"], rows)
