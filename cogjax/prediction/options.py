"""The options of `predict`, and which measures they select."""

import dataclasses

from cogjax.prediction.predictors import Predictor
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


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    level: str | None = None  # by default, that of the input's rows
    in_context: bool = False
    calibrated: bool = True
    lite: bool = False
    lm: str | None = None
    skips: str = "zero"
    definition: str | None = None

    def __post_init__(self) -> None:
        for name, choices in (("level", _LEVELS), ("skips", _SKIPS), ("definition", DEFINITIONS)):
            if (value := getattr(self, name)) is not None and value not in choices:
                raise CogjaxError(f"Unknown {name} {value!r}. Choose from: {', '.join(choices)}.")

    def level_for(self, *, by_word: bool) -> Level:
        """`by_word` says that the input has one row per word."""
        return Level(self.level or (Level.WORD if by_word else Level.SENTENCE))

    def shown(self, level: Level, predictor: Predictor) -> tuple[list[Measure], str]:
        """The measures of the output, and the one definition that they follow."""
        where = predictor.run.path
        if level is Level.WORD:
            measures = predictor.word_measures
            if not measures:
                raise CogjaxError(f"{where} has not learned words. Drop --run, or train with --recipe words.")
        else:
            measures = [measure for measure in predictor.measures if measure.adds_up]
            if not measures:
                raise CogjaxError(f"{where} has no measure that adds up over a sentence. Pass --level word.")
        learned = [measure.definition for measure in measures if measure.varies_by_definition]
        if self.definition and learned and self.definition not in learned:
            choices = ", ".join(dict.fromkeys(learned))
            raise CogjaxError(
                f"At this level the model has no definition {self.definition}. It has: {choices}."
            )
        preferred = _FROM_WORDS if predictor.word_measures else _FROM_SENTENCES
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
