"""What to tell the user about a report: where a row came from, what was done, and all that is wrong."""

import contextlib
import dataclasses
from collections.abc import Iterator

from cogjax_schemas.errors import CogjaxError

FILE_STEP = 10**9  # with several files, ROW also counts the files, in steps of this
_MOST_PROBLEMS = 12


@dataclasses.dataclass
class Log:
    files: list[str]
    understood: list[str] = dataclasses.field(default_factory=list)  # how the report was read
    notes: list[str] = dataclasses.field(default_factory=list)  # what was left out, or deserves a look
    problems: list[str] = dataclasses.field(default_factory=list)

    @property
    def source(self) -> str:
        first, *others = self.files
        return f"{first} and {len(others)} more" if others else first

    def place(self, row: int) -> str:
        return f"{self.files[row // FILE_STEP]}, row {row % FILE_STEP}"

    def row(self, row: int) -> str:
        """`place`, without the file's name if there is only one."""
        return self.place(row) if len(self.files) > 1 else f"row {row}"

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
