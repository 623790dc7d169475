"""The numbers of one file: parsed, checked, and in ms."""

import re

import polars as pl

from cogjax.files.numbers import parse_numbers
from cogjax.tables.formats import GO_PAST, HAS_FIRST_PASS, LABELS
from cogjax.tables.problems import Log
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.tables import ReportedValues
from cogjax_schemas.validation import validate

_FLAGS = ("skip_rate", "regression_rate", "first_pass_skip_rate", HAS_FIRST_PASS)
# People read at about 40 ms a character, so these bounds only tell one unit from another.
_LEAST_MS_PER_CHARACTER, _MOST_MS_PER_CHARACTER = 2, 4000
_LEAST_MS = 8  # the logarithm of a reading time is less
_QUICKEST_MS_PER_CHARACTER = 25  # for a whole sentence
_OF_A_REGION = re.compile(r"(?i)region|target|critical|first.?fix|^(ia|roi|aoi|ffd)(\b|_)")


def with_values(
    rows: pl.DataFrame, names: dict[str, str], unit: str | None, source: str, log: Log
) -> pl.DataFrame:
    """If a number is wrong, the log has the problem, and the rows come back without any numbers."""
    numbers = [name for name in names if name not in LABELS]
    flags = pl.col(name for name in _FLAGS if name in names).cast(pl.String).str.to_lowercase()
    rows = rows.with_columns(flags.replace({"true": "1", "false": "0"}))
    with log.collecting():
        parsed = parse_numbers(rows, numbers, source, names, fractional_times=unit == "s")
        parsed = validate(ReportedValues, parsed, source, names)
        parsed = _in_milliseconds(parsed, names, unit, source)
        if set(GO_PAST) <= set(names) and "regression_duration" not in names:
            return parsed.with_columns(regression_duration=(pl.col(GO_PAST[0]) - pl.col(GO_PAST[1])).clip(0))
        return parsed
    return rows.drop(numbers)


def _in_milliseconds(
    rows: pl.DataFrame, names: dict[str, str], unit: str | None, source: str
) -> pl.DataFrame:
    durations = [name for name in names if name.endswith("_duration")]
    if unit == "s":
        rows = rows.with_columns((pl.col(durations) * 1000).round(6))
    if unit == "ms":
        return rows
    length = pl.col("word" if "word" in names else "text").str.len_chars()
    # The mean time of regressions can be next to nothing, so it counts only if it is all there is.
    for name in [name for name in durations if name != "regression_duration"] or durations:
        # A first fixation does not grow with its area.
        per_character = pl.col(name) / (5 if name == "first_fixation_duration" else length)
        recorded = rows.filter(pl.col(name) > 0)
        pace, usual = recorded.select(pace=per_character.median(), usual=pl.col(name).median()).row(0)
        if pace and not (_LEAST_MS_PER_CHARACTER < pace < _MOST_MS_PER_CHARACTER and usual > _LEAST_MS):
            remedy = "Pass --unit s if they are seconds, or --unit ms if they are right."
            if pace >= _MOST_MS_PER_CHARACTER:
                remedy = "Drop --unit s." if unit else "Convert them, or pass --unit ms if they are right."
            raise CogjaxError(
                f"{source}, column {names[name]}: its values would be about {usual:g} ms, which is not "
                f"credible as reading time. {remedy}"
            )
    return rows


def doubt_times_of_a_region(rows: pl.DataFrame, columns: list[str], log: Log) -> None:
    """A report on target regions has the whole sentence beside the times of a word or two."""
    measure = next((name for name in ("total_duration", "first_pass_duration") if name in rows.columns), None)
    sign = next(filter(_OF_A_REGION.search, columns), None)
    if measure and sign:
        per_character = pl.col(measure) / pl.col("text").str.len_chars()
        pace = rows.select(per_character.filter(per_character > 0).median()).item()
        if pace and pace < _QUICKEST_MS_PER_CHARACTER:
            log.doubt(
                f"{log.source} has a column {sign}, and its times are too short for its sentences "
                f"({pace:.0f} ms a character), so they seem to be those of one region. Export a row for "
                "every word, or the fixations."
            )
