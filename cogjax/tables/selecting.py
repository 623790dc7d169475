"""`--where`: which of a table's rows to read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from cogjax.files.headers import find_column, plain_name
from cogjax.files.numbers import MISSING
from cogjax.tables.columns import tidied_cells
from cogjax.tables.problems import Log
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

_PRACTICE = re.compile(r"prac|warm.?up|training|übung|uebung|oefen", re.IGNORECASE)
_YES = ("true", "1", "1.0", "yes", "y", "t")
_MOST_KINDS = 12  # of trial, in a column that says which kind each is


class Condition(NamedTuple):
    column: str
    keeps: bool
    value: str

    def __str__(self) -> str:
        return f"--where {self.column}{'=' if self.keeps else '!='}{self.value}"


class Selection:
    """A row stays if it has one of the `=` values of each column, and none of the `!=` values."""

    def __init__(self, where: str | Sequence[str] | None) -> None:
        self._conditions = list(map(_parsed, [where] if isinstance(where, str) else where or ()))
        self.columns = list(dict.fromkeys(condition.column for condition in self._conditions))
        self._matched: set[Condition] = set()
        self._examples: dict[Condition, list[str]] = {}

    def apply(self, table: pl.DataFrame, source: str) -> pl.DataFrame:
        wanted: dict[str, pl.Series] = {}
        stays = pl.repeat(True, table.height, eager=True)
        for condition in self._conditions:
            if not (column := find_column(table.columns, condition.column)):
                raise CogjaxError(
                    f"{source} has no column {condition.column}, which {condition} needs. Its columns are: "
                    f"{', '.join(table.columns[1:])}."
                )
            matches = _equals(table[column], condition.value)
            if matches.any():
                self._matched.add(condition)
            elif not self._examples.get(condition):
                self._examples[condition] = (
                    tidied_cells(table[column]).drop_nulls().unique(maintain_order=True).to_list()
                )
            if condition.keeps:
                wanted[column] = matches | wanted.get(column, False)
            else:
                stays &= ~matches
        return table.filter(stays, *wanted.values()) if self._conditions else table

    def report(self, log: Log) -> None:
        """A misspelt value would let through the very rows that were to go. A number may simply be absent."""
        for condition, examples in self._examples.items():
            if condition not in self._matched:
                numbers = pl.Series([condition.value, *examples]).cast(float, strict=False)
                is_absent_number = not numbers.has_nulls() and numbers[0] not in numbers[1:]
                harmless = not condition.keeps and (not condition.value or is_absent_number)
                (log.notes if harmless else log.problems).append(
                    f"No row has the value in {condition}. Its values include: {', '.join(examples[:8])}."
                )


def _parsed(text: str) -> Condition:
    if not (match := re.fullmatch(r"(.+?)(!=|==?)(.*)", text)):
        raise CogjaxError(f"--where takes column=value or column!=value, and got {text!r}.")
    return Condition(match[1].strip(), match[2] != "!=", match[3].strip())


def _equals(column: pl.Series, value: str) -> pl.Series:
    """Text must be as written, since 1.1 and 1.10 may be two versions. No value stands for a blank or NA."""
    if value and column.dtype.is_numeric():
        return (column.alias("cells") == pl.Series([value]).cast(column.dtype, strict=False)).fill_null(False)
    cells = tidied_cells(column).fill_null("")
    if not value:
        return cells.str.to_lowercase().is_in(MISSING)
    is_boolean = value.lower() in ("true", "false")  # which each program spells in its own way
    return cells.str.to_lowercase() == value.lower() if is_boolean else cells == value


def practice_hint(sample: pl.DataFrame, texts: Sequence[str]) -> str | None:
    """If a column seems to mark practice trials among these rows. `texts` name the stimuli's columns."""
    for column in sample:
        if column.name in (ROW, *texts) or column.dtype not in (pl.String, pl.Boolean, pl.Int64, pl.Float64):
            continue
        values = column.alias("cells").unique(maintain_order=True).drop_nulls().cast(pl.String)
        if len(values) > _MOST_KINDS:
            continue
        marking = [value for value in values if _PRACTICE.match(value) and len(value) < 15]
        if _PRACTICE.search(plain_name(column.name)):
            marking += [value for value in values if value.strip().lower() in _YES]
        if marking:
            return (
                f"The column {column.name} seems to mark practice trials, which were imported too. "
                f"Leave them out with --where '{column.name}!={marking[0]}'."
            )
    return None
