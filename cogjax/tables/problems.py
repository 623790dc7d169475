"""What to tell the user about a file: where a row came from, what was done, and all that is wrong."""

import bisect
import contextlib
import dataclasses
from collections.abc import Iterator

import polars as pl

from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

_MOST_PROBLEMS = 12


@dataclasses.dataclass
class Log:
    files: list[str]
    as_is: bool = False
    rows_before: list[int] = dataclasses.field(default_factory=lambda: [0])  # each file, as ROW counts on
    understood: list[str] = dataclasses.field(default_factory=list)  # how the report was read
    notes: list[str] = dataclasses.field(default_factory=list)  # what was left out, or deserves a look
    problems: list[str] = dataclasses.field(default_factory=list)

    @property
    def source(self) -> str:
        first, *others = self.files
        return f"{first} and {len(others)} more" if others else first

    def locate(self, row: int) -> tuple[str, int]:
        """The file, and the row in it."""
        index = bisect.bisect_left(self.rows_before, row, lo=1) - 1
        return self.files[index], row - self.rows_before[index]

    def place(self, row: int) -> str:
        return "{}, row {}".format(*self.locate(row))

    def row(self, row: int) -> str:
        """`place`, without the file's name if there is only one."""
        return self.place(row) if len(self.files) > 1 else f"row {row}"

    def doubt(self, problem: str) -> None:
        """A problem that may be none. The user can overrule it."""
        if not self.as_is:
            self.problems.append(f"{problem} If it is right as it stands, pass --as-is.")

    def exclude(self, rows: pl.DataFrame, unwanted: pl.Expr, reason: str, unit: str = "rows") -> pl.DataFrame:
        is_lost = rows.select(unwanted).to_series()
        if not is_lost.any():
            return rows
        if is_lost.all():
            raise CogjaxError(
                f"Nothing is left to import from {self.source}: there are only {unit} {reason}."
            )
        lost = rows[ROW].filter(is_lost).sort()
        self.notes.append(f"Excluded {len(lost):,} {unit} {reason} (the first is {self.row(lost[0])}).")
        return rows.filter(~is_lost)

    @contextlib.contextmanager
    def collecting(self) -> Iterator[None]:
        """Notes a refusal and goes on, so that one attempt shows everything there is to fix."""
        try:
            yield
        except CogjaxError as error:
            self.problems += str(error).splitlines()

    def refuse_if_any(self) -> None:
        problems = list(dict.fromkeys(self.problems))
        if len(problems) == 1:
            raise CogjaxError(problems[0])
        if problems:
            shown = problems[:_MOST_PROBLEMS]
            if len(problems) > len(shown):
                shown.append(f"And {len(problems) - len(shown)} more.")
            raise CogjaxError("\n- ".join([f"There are {len(problems)} problems:", *shown]))
