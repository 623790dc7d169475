"""What a user can say about a report."""

import contextlib
import dataclasses
from collections.abc import Sequence
from pathlib import Path

from cogjax_schemas.errors import CogjaxError

FIXATION_LIMITS = (80, 1200)  # ms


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
    limits: tuple[float, float] | None = FIXATION_LIMITS

    def __post_init__(self) -> None:
        if self.unit not in (None, "ms", "s"):
            raise CogjaxError(f"--unit is ms or s, and not {self.unit!r}.")


def as_limits(given: str | tuple[float, float] | None) -> tuple[float, float] | None:
    """From a pair, or from the command line's `80,1200` or `none`."""
    if given is None or given == "none":
        return None
    with contextlib.suppress(ValueError):
        shortest, longest = map(float, given.split(",") if isinstance(given, str) else given)
        if 0 <= shortest < longest:
            return shortest, longest
    raise CogjaxError(
        f"--fixation-limits is two durations in ms, such as 80,1200, or none, and not {given!r}."
    )
