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
# Where a corpus was also scored in these ways, they are what the user asked for. A later one wins.
_STAND_INS = {
    "with surprisal": {"encoder": "encoder_surprisal", "textbook": "textbook_surprisal"},
    "calibrated": {"encoder": "encoder_calibrated"},
}


def summary(path: Path, corpora: Sequence[str]) -> tuple[str, pl.DataFrame, list[str]]:
    """A title, the model beside its baselines on these corpora, and notes."""
    run = Run(path)
    groups = _shown_measures(tables.stored_result(run, "scores"), corpora)
    means = tables.stored_result(run, "intervals").filter(language="all")
    has_words = any("word" in group["level"] for group in groups)
    columns = _COLUMNS if has_words else _COLUMNS | _PAPER_COLUMNS
    rows = [row for group in groups for row in _rows(group, means, columns)]
    table = text_table(["Measure", *columns], rows)
    table = table.drop(name for name in columns if table[name].is_in(["", number(None)]).all())
    notes = [text for heading, text in _EXPLANATIONS.items() if heading in table.columns]
    if "encoder_calibrated" in means.filter(pl.col("corpus").is_in(corpora))["model"]:
        notes.append("Only the model is calibrated, and not the baselines.")
    if not all(group["comparable"].all() for group in groups):
        notes.append(f"{NOT_COMPARABLE}.")
    title = "The model and its baselines on unseen text; means over languages"
    if folds := run.settings().folds:
        title += f"; {len(run.scored_models())} of {folds} folds"
    return title, table, [*notes, f"Every score and interval: cogjax report --run {path}"]


def _shown_measures(scores: pl.DataFrame, corpora: Sequence[str]) -> list[pl.DataFrame]:
    """For each corpus and level, all measures if there is room, and else one."""
    chosen = {"corpus": corpora, "level": ["word", "sentence"], "measure": WORD_MEASURES}
    own = scores.filter(*(pl.col(name).is_in(values) for name, values in chosen.items()), model="encoder")
    series = own.group_by(*chosen).agg(pl.col("comparable").all())
    series = series.sort(in_order(name, values) for name, values in chosen.items())
    groups = series.partition_by("corpus", "level")
    if series.height + len(groups) <= _MOST_ROWS:
        return groups
    return [group.filter(measure=lead_measure(group["measure"].to_list())) for group in groups]


def _rows(
    group: pl.DataFrame, means: pl.DataFrame, columns: dict[str, tuple[str, str, str]]
) -> list[list[str]]:
    """A heading that says how the corpus was scored, and then its measures."""
    corpus, level = group["corpus", "level"].row(0)
    own = means.filter(corpus=corpus, level=level)
    values = lookup(own, "measure", "model", "scaling", "metric")
    ways = [way for way, models in _STAND_INS.items() if models["encoder"] in own["model"]]
    stand_ins = {model: other for way in ways for model, other in _STAND_INS[way].items()}
    rows = [[", ".join([label(corpus), f"per {level}", *ways]), *[""] * len(columns)]]
    for measure, comparable in group["measure", "comparable"].rows():
        figures = [
            number(values.get((measure, stand_ins.get(model, model), scaling, metric)))
            for model, scaling, metric in columns.values()
        ]
        rows.append([f" {label(measure)}" + ("" if comparable else " *"), *figures])
    return rows


def calibration(errors: pl.DataFrame) -> Iterator[Titled]:
    for own in errors.partition_by("language"):
        rows = [
            [label(measure), f"{count:,} {level}s", number(factor, 2)]
            + [amount(error, measure) for error in before_and_after]
            for _, measure, level, count, factor, *before_and_after in own.iter_rows()
        ]
        title = f"{label(own['language'][0])}: mean absolute error in ms, counts and shares, cross-validated"
        yield title, text_table(["Measure", "From", "Speed factor", "Error before", "Error after"], rows)
