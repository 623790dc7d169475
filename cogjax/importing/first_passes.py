"""Whether a report's first-pass measures are cogjax's, which leave out late visits to a skipped word."""

import polars as pl

from cogjax.importing.rows import Report
from cogjax.tables import formats
from cogjax.tables.problems import Log
from cogjax_schemas.measures import RECORDED

_ENOUGH_TO_TELL = 200  # fixated words, of which about a tenth are passed over first
_FIRST_PASS_TIMES = ("first_pass_duration", "first_fixation_duration", "go_past_duration")


def with_true_first_passes(rows: pl.DataFrame, report: Report, log: Log) -> pl.DataFrame:
    """For a row per reader and word, where late visits that the report marks are already 0."""
    time = next((name for name in _FIRST_PASS_TIMES if name in rows.columns), None)
    if time is None or "skip_rate" not in rows.columns:
        return rows
    fixated = rows.filter(skip_rate=0)
    if (fixated[time] == 0).any():
        if "first_pass_skip_rate" in rows.columns:
            return rows
        return rows.with_columns(first_pass_skip_rate=(pl.col(time) == 0).cast(float))
    if report.names.get("first_pass_skip_rate", "").lower() == "skip":  # here it means never fixated
        rows = rows.drop("first_pass_skip_rate")
    if "first_pass_skip_rate" in rows.columns or fixated.height < _ENOUGH_TO_TELL or log.as_is:
        return rows
    mark = report.format.columns["first_pass_skip_rate"][0]
    cause = f"they seem to count late visits to words that were passed over. Export {mark} too"
    if report.format is not formats.TABLE:
        return without_first_passes(rows, f"{cause}, or pass --as-is to keep them.", log)
    log.notes.append(f"Check the first-pass measures: {cause}, to set those to 0.")
    return rows


def without_first_passes(rows: pl.DataFrame, reason: str, log: Log) -> pl.DataFrame:
    if dropped := [
        measure.name for measure in RECORDED if measure.first_pass and measure.name in rows.columns
    ]:
        log.notes.append(f"Left out {', '.join(dropped)}: {reason}")
    return rows.drop(dropped)
