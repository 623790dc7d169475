"""How measures, regions and lists of names are written for a person."""

import math
from collections.abc import Sequence
from typing import NamedTuple

_MOST_LISTED = 5


class Shown(NamedTuple):
    name: str
    unit: str
    digits: int

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def scale(self) -> int:
        return 100 if self.unit == "%" else 1

    def number(self, value: float | None, *, signed: bool = False, extra_digits: int = 0) -> str:
        if value is None or math.isnan(value):
            return "–"
        digits = self.digits + extra_digits
        shown = round(value * self.scale, digits)
        return f"{shown:{'+' if signed and shown else ''}z.{digits}f}"


SHOWN = {
    "first_pass_skip_rate": Shown("First-pass skip", "%", 1),
    "skip_rate": Shown("Never fixated", "%", 1),
    "first_fixation_duration": Shown("First fixation", "ms", 0),
    "first_pass_duration": Shown("Gaze", "ms", 0),
    "go_past_duration": Shown("Go-past", "ms", 0),
    "regression_rate": Shown("Regressions out", "%", 1),
    "regression_duration": Shown("Regression time", "ms", 0),
    "total_duration": Shown("Total time", "ms", 0),
    "fixation_count": Shown("Fixation count", "", 2),
    "word_length": Shown("Length", "characters", 1),
    "word_frequency": Shown("Frequency", "Zipf", 2),
    "surprisal": Shown("Surprisal", "bits", 1),
}
# From early measures to late ones, as papers report them.
USUAL_MEASURES = (
    "first_pass_skip_rate",
    "first_fixation_duration",
    "first_pass_duration",
    "go_past_duration",
    "regression_rate",
    "total_duration",
)
SKIPS = {
    "zero": "A skipped region counts as 0 ms. --skips exclude leaves such trials out.",
    "exclude": "Durations leave out the trials in which the region was skipped.",
}


def region_label(region: str) -> str:
    return region.capitalize().replace("_", " ")


def names_in(option: str | Sequence[str] | None) -> list[str]:
    names = option.split(",") if isinstance(option, str) else option or ()
    return [name.strip() for name in names if name.strip()]


def listed(names: Sequence) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(map(str, names[:_MOST_LISTED])) + more
