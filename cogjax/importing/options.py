"""What a user can say about a report."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from cogjax_schemas.errors import CogjaxError


@dataclasses.dataclass(frozen=True)
class Options:
    language: str | None = None
    columns: dict[str, str] | None = None
    definition: str | None = None
    texts: Path | None = None
    where: str | Sequence[str] | None = None
    header: str | Sequence[str] | None = None
    marks: str | None = None
    as_is: bool = False
    encoding: str | None = None
    unit: str | None = None  # of the durations. If not given, ms, and they must look like it
    family: str | None = None

    def __post_init__(self) -> None:
        if self.unit not in (None, "ms", "s"):
            raise CogjaxError(f"--unit is ms or s, and not {self.unit!r}.")
