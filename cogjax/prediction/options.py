"""The options of `predict`, and which measures they select."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from cogjax.estimators.base import ENCODER, LITE, Estimator
from cogjax.inputs.facts import Fact
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import (
    DEFINITIONS,
    IF_FIXATED,
    SENTENCE_REGION,
    UNKNOWN,
    WORD_SUM,
    Level,
    Measure,
)

_LEVELS = (Level.SENTENCE, Level.WORD)
# A model that has learned several definitions gives the first of these that it has.
_FROM_WORDS = (WORD_SUM, SENTENCE_REGION, UNKNOWN)
_FROM_SENTENCES = (SENTENCE_REGION, WORD_SUM, UNKNOWN)
_SKIPS = ("zero", "exclude")


def measure_names(given: str | Sequence[str] | None) -> tuple[str, ...]:
    """From a list, or from names with commas between them."""
    names = given.split(",") if isinstance(given, str) else given or ()
    return tuple(name.strip() for name in names if name.strip())


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    level: str | None = None  # by default, that of the input's rows
    in_context: bool = False
    calibrated: bool = True
    lite: bool = False
    lm: str | None = None
    skips: str = "zero"
    definition: str | None = None
    measures: tuple[str, ...] = ()  # by default, all

    def __post_init__(self) -> None:
        for name, choices in (("level", _LEVELS), ("skips", _SKIPS), ("definition", DEFINITIONS)):
            if (value := getattr(self, name)) is not None and value not in choices:
                raise CogjaxError(f"Unknown {name} {value!r}. Choose from: {', '.join(choices)}.")

    @property
    def design(self) -> str:
        return LITE if self.lite else ENCODER

    @property
    def facts(self) -> frozenset[Fact]:
        """Those that are used wherever they are known."""
        return frozenset(Fact) if self.in_context else frozenset(Fact) - {Fact.CONTEXT}

    def level_for(self, *, by_word: bool) -> Level:
        """`by_word` says that the input has one row per word."""
        return Level(self.level or (Level.WORD if by_word else Level.SENTENCE))

    def shown(self, level: Level, estimator: Estimator, where: Path) -> tuple[list[Measure], str]:
        """The measures of the output, and the one definition that they follow."""
        measures, definition = self._available(level, estimator, where)
        by_name = {measure.recorded_name: measure for measure in measures}
        if unknown := [name for name in self.measures if name not in by_name]:
            raise CogjaxError(
                f"The model has no measure {unknown[0]!r} for a {level.value}. It has: {', '.join(by_name)}."
            )
        return [by_name[name] for name in dict.fromkeys(self.measures or by_name)], definition

    def _available(self, level: Level, estimator: Estimator, where: Path) -> tuple[list[Measure], str]:
        if level is Level.WORD:
            measures = estimator.word_measures
            if not measures:
                raise CogjaxError(f"{where} has not learned words. Drop --run, or train with --recipe words.")
        else:
            measures = [measure for measure in estimator.measures if measure.adds_up]
            if not measures:
                raise CogjaxError(f"{where} has no measure that adds up over a sentence. Pass --level word.")
        learned = [measure.definition for measure in measures if measure.varies_by_definition]
        if self.definition and learned and self.definition not in learned:
            choices = ", ".join(dict.fromkeys(learned))
            raise CogjaxError(
                f"At this level the model has no definition {self.definition}. It has: {choices}."
            )
        preferred = _FROM_WORDS if estimator.word_measures else _FROM_SENTENCES
        definition = self.definition or next((name for name in preferred if name in learned), WORD_SUM)
        measures = [measure for measure in measures if measure == measure.defined_as(definition)]
        if self.skips == "zero":
            return [measure for measure in measures if measure not in IF_FIXATED], definition
        if level is Level.SENTENCE:
            raise CogjaxError("--skips exclude is about single words. Pass --level word.")
        if not set(measures) & set(IF_FIXATED):
            raise CogjaxError(
                f"{where} has not learned means without skips, which take rows per reader or a skip rate. "
                "Drop --skips, or drop --run."
            )
        return [measure for measure in measures if measure in IF_FIXATED or measure.unit != "ms"], definition
