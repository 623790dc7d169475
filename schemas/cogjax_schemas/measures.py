"""The reading measures: what each one is, and the levels at which it is recorded."""

import dataclasses
import enum
import math
from collections.abc import Iterable

WORD_SUM, SENTENCE_REGION, UNKNOWN = DEFINITIONS = ("word_sum", "sentence_region", "unknown")
_IF_FIXATED = "_if_fixated"


class Level(enum.StrEnum):
    SENTENCE = "sentence"
    WORD = "word"
    WORD_SUM = "word_sum"  # sentences again, summed from words, where a corpus's own values are not


@dataclasses.dataclass(frozen=True)
class Measure:
    """Two measures are the same thing only if both their name and their definition agree."""

    name: str
    unit: str  # ms, fixations or share
    highest: float = math.inf  # the lowest is always 0
    skipped_as: float | None = 0.0  # None leaves a reader who skipped the word out of its mean
    adds_up: bool = False  # whether a sentence has it, as the sum over its words
    first_pass: bool = False  # whether it is settled before the reader moves past the word
    # A sentence's first pass and regressions are either summed over its words (GECO), or measured with the
    # whole sentence as the region (MECO). Every other measure has only one definition.
    varies_by_definition: bool = False
    definition: str = WORD_SUM

    def defined_as(self, definition: str) -> "Measure":
        return dataclasses.replace(self, definition=definition) if self.varies_by_definition else self

    def if_fixated(self) -> "Measure":
        """The conventional mean, over only the readers whom `missed_by` does not count."""
        return dataclasses.replace(self, name=self.name + _IF_FIXATED, skipped_as=None, adds_up=False)

    @property
    def missed_by(self) -> str:
        """Names the share of readers in whose rows a duration is 0 for want of a fixation that counts."""
        return "first_pass_skip_rate" if self.first_pass else "skip_rate"

    @property
    def key(self) -> str:
        """Names it in full."""
        return f"{self.name} ({self.definition})" if self.varies_by_definition else self.name

    def to_json(self) -> dict[str, str]:
        return {"name": self.name, "definition": self.definition}

    @staticmethod
    def from_json(stored: dict[str, str]) -> "Measure":
        return MEASURES[stored["name"]].defined_as(stored["definition"])

    @property
    def recorded_name(self) -> str:
        """The name that it has in a reader's own row, where there is no mean to take."""
        return self.name.removesuffix(_IF_FIXATED)


RECORDED = (
    Measure("fixation_count", "fixations", adds_up=True),
    Measure("total_duration", "ms", adds_up=True),
    Measure("first_pass_duration", "ms", adds_up=True, first_pass=True, varies_by_definition=True),
    Measure("regression_duration", "ms", adds_up=True, first_pass=True, varies_by_definition=True),
    Measure("first_fixation_duration", "ms", first_pass=True),
    Measure("go_past_duration", "ms", first_pass=True),
    Measure("skip_rate", "share", highest=1.0, skipped_as=1.0),  # never fixated
    Measure("regression_rate", "share", highest=1.0, first_pass=True),  # out, on the first pass
    Measure("first_pass_skip_rate", "share", highest=1.0, skipped_as=1.0, first_pass=True),  # no first pass
)
IF_FIXATED = tuple(
    measure.if_fixated()
    for measure in RECORDED
    if measure.unit == "ms" and measure.name != "regression_duration"
)
MEASURES = {measure.name: measure for measure in RECORDED + IF_FIXATED}

SENTENCE_MEASURES = tuple(measure.name for measure in RECORDED if measure.adds_up)
WORD_MEASURES = tuple(measure.name for measure in RECORDED)


def in_order(measures: Iterable[Measure]) -> list[Measure]:
    """Each measure once, in the order of the columns."""
    names = list(MEASURES)
    return sorted(set(measures), key=lambda measure: (names.index(measure.name), measure.definition))
