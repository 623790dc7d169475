"""Scores laid out for reading, at the terminal and on the page. Every cell is text."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from cogjax.evaluation.scoring import fold_means
from cogjax.report.labels import SCALING_NOTES, amount, label, lead_measure, number
from cogjax_schemas.measures import MEASURES
from cogjax_schemas.names import METRICS, SCALINGS

Titled = tuple[str, pl.DataFrame]
MAIN_MODELS = (
    *("encoder", "encoder_alone", "encoder_shared", "encoder_surprisal", "encoder_calibrated"),
    *("textbook", "textbook_surprisal", "length", "mean"),
)
_PER = {"sentence": "per sentence", "word": "per word", "word_sum": "words summed per sentence"}
_PER_LANGUAGE = [
    ("pearson_r2", "native"),
    ("r2", "native"),
    ("explained_variance", "paper"),
    ("r2", "paper"),
    ("r2", "calibrated"),
]
NOT_COMPARABLE = (
    "* not comparable: the corpus defines this measure otherwise than the model, or does not say how"
)


def text_table(header: list[str], rows: list[list[str]]) -> pl.DataFrame:
    return pl.DataFrame(rows, dict.fromkeys(header, pl.String), orient="row")


def lookup(table: pl.DataFrame, *key: str, value: str = "value") -> dict[tuple, float | None]:
    return dict(zip(table.select(key).rows(), table[value], strict=True))


def in_order(column: str, names: Iterable[str]) -> pl.Expr:
    """To sort by."""
    return pl.col(column).cast(pl.Enum(list(names)))


def overview(scores: pl.DataFrame, models: Sequence[str] = MAIN_MODELS) -> Iterator[Titled]:
    """For each corpus, level and scaling, the means over folds and languages."""
    means = fold_means(scores.filter(pl.col("model").is_in(models), condition="normal"))
    series = means.group_by("corpus", "level", "scaling", "measure", "model").agg(
        *(pl.col("value").filter(metric=metric).mean().alias(metric) for metric in METRICS),
        pl.col("comparable").all(),
        languages=pl.col("language").n_unique(),
    )
    series = series.sort(
        in_order("scaling", SCALINGS), in_order("measure", MEASURES), in_order("model", models)
    )
    for (corpus, level), own in means.group_by("corpus", "level", maintain_order=True):
        count = own["language"].n_unique()
        scope = f"mean of {count} languages" if count > 1 else label(own["language"][0])
        for part in series.filter(corpus=corpus, level=level).partition_by("scaling"):
            title = f"{label(corpus)}, {scope}, {_PER[level]}: {SCALING_NOTES[part['scaling'][0]]}"
            rows = [_overview_row(row, count) for row in part.to_dicts()]
            yield title, text_table(["Measure", "Predictor", *map(label, METRICS)], rows)


def _overview_row(row: dict, languages: int) -> list[str]:
    return [
        label(row["measure"]) + ("" if row["comparable"] else " *"),
        label(row["model"]) + (f" ({row['languages']} languages)" if row["languages"] < languages else ""),
        *(amount(row[name], row["measure"]) if name == "mae" else number(row[name]) for name in METRICS),
    ]


def per_language(scores: pl.DataFrame) -> Iterator[Titled]:
    """For each corpus with several languages, the model and then the length baseline on one measure."""
    means = fold_means(scores.filter(condition="normal"))
    for (corpus, level), part in means.group_by("corpus", "level", maintain_order=True):
        measure = lead_measure(part["measure"].to_list())
        values = lookup(part.filter(measure=measure), "language", "metric", "scaling", "model")
        scalings = part.filter(model="encoder")["scaling"]
        shown = [(metric, scaling) for metric, scaling in _PER_LANGUAGE if scaling in scalings]
        rows = []
        for code in part["language"].unique(maintain_order=True):
            model, length = (
                [number(values.get((code, *column, name)), 2) for column in shown]
                for name in ("encoder", "length")
            )
            rows.append([label(code), *map("{} / {}".format, model, length)])
        if len(rows) > 1:
            header = ["Language", *(f"{label(metric)}, {scaling}" for metric, scaling in shown)]
            title = f"{label(corpus)}, {label(measure).lower()} {_PER[level]}: model / length baseline"
            yield title, text_table(header, rows)
