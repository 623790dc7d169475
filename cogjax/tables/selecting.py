"""`--where`: which of a report's rows to import."""

import collections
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

    def __init__(self, where: Sequence[str]) -> None:
        self.conditions = list(map(_parsed, where))
        self._matched: set[Condition] = set()
        self._examples: dict[Condition, list[str]] = {}

    def apply(self, table: pl.DataFrame, source: str) -> pl.DataFrame:
        wanted = collections.defaultdict(list)
        stays = pl.repeat(True, table.height, eager=True)
        for condition in self.conditions:
            if not (column := find_column(table.columns, condition.column)):
                raise CogjaxError(f"{source} has no column {condition.column}, which {condition} needs.")
            cells = tidied_cells(table[column])
            matches = _equals(cells, condition.value)
            self._examples.setdefault(condition, cells.drop_nulls().unique(maintain_order=True)[:8].to_list())
            if matches.any():
                self._matched.add(condition)
            if condition.keeps:
                wanted[column].append(matches)
            else:
                stays &= ~matches
        for alternatives in wanted.values():
            stays &= pl.select(pl.any_horizontal(alternatives)).to_series()
        return table.filter(stays)

    def report_unmatched(self, log: Log) -> None:
        """A misspelt word would let through the very rows that were to go. A number may simply be absent."""
        for condition, examples in self._examples.items():
            if condition not in self._matched:
                numbers = pl.Series([condition.value, *examples]).cast(float, strict=False)
                harmless = not condition.keeps and (not condition.value or not numbers.null_count())
                (log.notes if harmless else log.problems).append(
                    f"No row has the value in {condition}. Its values include: {', '.join(examples)}."
                )


def _parsed(text: str) -> Condition:
    if not (match := re.fullmatch(r"(.+?)(!=|==?)(.*)", text)):
        raise CogjaxError(f"--where takes column=value or column!=value, and got {text!r}.")
    return Condition(match[1].strip(), match[2] != "!=", match[3].strip())


def _equals(cells: pl.Series, value: str) -> pl.Series:
    """In any letter case, and with 1.0 as 1. No value stands for a blank or NA."""
    cells = cells.str.to_lowercase().fill_null("")
    if not value:
        return cells.is_in(MISSING)
    number = pl.Series([value]).cast(float, strict=False)
    return (cells == value.lower()) | (cells.cast(float, strict=False) == number).fill_null(False)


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
