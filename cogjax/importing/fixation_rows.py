"""The columns and numbers of a report that has a row for each fixation."""

import polars as pl

from cogjax.files.headers import find_column, plain_name
from cogjax.files.numbers import parse_numbers
from cogjax.tables import formats
from cogjax.tables.columns import Layout, matching_names, tidied_cells
from cogjax.tables.problems import Log
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import WORD_MEASURES
from cogjax_schemas.names import ROW
from cogjax_schemas.tables import ReportedFixations
from cogjax_schemas.validation import validate

_LEAST_MS, _MOST_MS = 20, 20_000  # for the median fixation; these only tell one unit from another
_ID = r"^[A-Za-z_.-]*[\d._-]*\d$"


def recognize_fixations(sample: pl.DataFrame, mapped: dict[str, str]) -> Layout | None:
    """None for any other report."""
    if not set(mapped).isdisjoint(WORD_MEASURES):
        return None
    columns = [name for name in sample.columns if name != ROW]
    format = next(f for f in formats.FIXATION_FORMATS if all(find_column(columns, *mark) for mark in f.marks))
    names = matching_names(format, columns, mapped)
    if format is formats.FIXATION_TABLE and "fixation_duration" not in mapped:
        # Beside a word measure, a column such as `fix_dur` is just one more.
        has_measure = any(find_column(columns, *formats.TABLE.columns[name]) for name in WORD_MEASURES)
        if has_measure or "fixation_duration" not in names:
            return None
    if (
        "text" in names
        and "text" not in mapped
        and tidied_cells(sample[names["text"]]).str.contains(_ID).all()
    ):
        column = names.pop("text")
        names.setdefault("sentence_id" if plain_name(column).startswith("sent") else "text_id", column)
    return Layout(format, names)


def with_fixation_values(
    rows: pl.DataFrame, names: dict[str, str], unit: str | None, source: str
) -> pl.DataFrame:
    numbers = [name for name in ("fixation_duration", "word_id", "fixation_number") if name in names]
    rows = parse_numbers(rows, numbers, source, names, fractional_times=unit == "s")
    rows = validate(ReportedFixations, rows, source, names)
    if (odd := rows.filter(pl.col("word_id") % 1 != 0)).height:
        raise CogjaxError(
            f"{source}, row {odd[ROW][0]}, column {names['word_id']}: expected a whole number, found "
            f"{odd['word_id'][0]:g}."
        )
    for name in numbers:  # a trial without fixations may have a row with nothing in it
        if (blank := rows.filter(pl.col(name).is_null(), pl.col("word_id").is_not_null())).height:
            raise CogjaxError(
                f"{source}, row {blank[ROW][0]}, column {names[name]} is empty. Fill it in, or drop the row."
            )
    if unit == "s":
        rows = rows.with_columns((pl.col("fixation_duration") * 1000).round(6))
    usual = rows.select(pl.col("fixation_duration").median()).item()
    if unit != "ms" and usual is not None and not _LEAST_MS < usual < _MOST_MS:
        remedy = "Pass --unit s if they are seconds, or --unit ms if they are right."
        raise CogjaxError(
            f"{source}, column {names['fixation_duration']}: fixations would last about {usual:g} ms. "
            + ("Drop --unit s." if unit else remedy)
        )
    return rows.with_columns(pl.col("word_id").cast(int, strict=False))


def on_the_text(rows: pl.DataFrame, format: formats.Format, log: Log) -> pl.DataFrame:
    """The fixations that have an interest area."""
    if format is formats.SIMULATED_FIXATIONS:
        rows = _with_whole_cells(rows)
    if (zeros := rows.filter(word_id=0)).height:
        log.doubt(
            f"{log.place(zeros[ROW][0])} has word 0. Count words from 1. Otherwise, 0 means off the text."
        )
    is_off = pl.col("word_id").fill_null(0) <= 0
    # Data Viewer fills in a dot, or UNDEFINEDnull, between the screens of an experiment.
    for name in {"text_id", "sentence_id"} & {*rows.columns}:
        is_off |= pl.col(name).str.contains(r"^(\.|UNDEFINED.*)$").fill_null(False)
    if "word" in rows.columns:
        is_off |= pl.col("word").eq_missing("n/a")
    return log.exclude(rows, is_off, "off the text", "fixations")


def _with_whole_cells(rows: pl.DataFrame) -> pl.DataFrame:
    """`simulate` writes a long cell only once, and a passage's sentences may differ in the user's labels."""
    sentence = [name for name in ("trial", "sentence_id") if name in rows.columns]
    text_id = pl.col("text_id").first().over("trial") if "text_id" in rows.columns else pl.lit(None)
    return rows.with_columns(
        pl.col("^text$").drop_nulls().first().over(sentence),
        pl.col("^condition$").first().over("trial"),
        text_id=pl.coalesce(text_id, "trial"),
    )
