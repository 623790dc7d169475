"""A run's models as one function from sentences to ms and counts, whichever their kind."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from cogjax.calibration.stored import Fit
from cogjax.estimators.consistency import within_bounds
from cogjax.estimators.recipes import WordRecipe
from cogjax.estimators.ridge.model import ENCODER, LITE, usable_facts, variant_name
from cogjax.files.tensors import read_tensors
from cogjax.inputs.facts import Fact
from cogjax.inputs.reading import Part, Reader
from cogjax.inputs.states import EncoderStates
from cogjax.inputs.surprisal import Surprisal
from cogjax.runs.fold import WEIGHTS, FoldRecord, load_word_model
from cogjax.runs.folder import Run
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Measure

if TYPE_CHECKING:
    from cogjax.model.inference import Network
    from cogjax.model.pretrained import Pretrained

_WORD_FACTS = ("word", "characters", "readable", "zipf", "surprisal")


@dataclasses.dataclass(frozen=True)
class Way:
    """How sentences are read."""

    in_context: bool = False
    lite: bool = False
    language_model: Surprisal | None = None

    @property
    def design(self) -> str:
        return LITE if self.lite else ENCODER

    @property
    def variant(self) -> str:
        return variant_name(self.design, [Fact.CONTEXT] if self.in_context else [])


class Estimates(NamedTuple):
    sentences: np.ndarray  # (sentences, measures)
    subwords: np.ndarray  # per sentence, with <s> and </s>; 0 where no encoder ran
    words: np.ndarray | None = None  # (words, measures)
    facts: pl.DataFrame | None = None  # one row per word

    @staticmethod
    def empty(measures: int) -> "Estimates":
        facts = dict.fromkeys(_WORD_FACTS, pl.Float64) | {"word": pl.String, "sentence": pl.Int64}
        none = np.empty((0, measures))
        return Estimates(none, np.empty(0), none, pl.DataFrame(schema=facts))


class _Predictor:
    """The mean of the models in `folders`. Sentences come as a table with `text` and `language`."""

    measures: list[Measure]
    word_measures: list[Measure]
    inputs: tuple[str, ...]

    def __init__(self, run: Run, folders: Sequence[Path], precision: str | None) -> None:
        self.run, self.settings, self.folders = run, run.settings(), list(folders)
        self.precision = precision or self.settings.precision
        self.records = [FoldRecord.load(folder) for folder in folders]

    @functools.cached_property
    def pretrained(self) -> "Pretrained":
        return self.run.pretrained()


class FineTuned(_Predictor):
    def __init__(self, run: Run, folders: Sequence[Path], precision: str | None = None) -> None:
        super().__init__(run, folders, precision)
        self.measures, self.word_measures, self.inputs = self.records[0].measures, [], ()
        # Reading a fold again takes less time than touching fresh memory for all of them.
        self.network = functools.lru_cache(maxsize=1)(self._load)

    def ways(self) -> list[Way]:
        return [Way()]

    def check(self, way: Way) -> None:
        options = {"--in-context": way.in_context, "--lite": way.lite, "--lm": way.language_model}
        if given := [option for option, value in options.items() if value]:
            raise CogjaxError(
                f"The paper recipe reads each sentence alone, with its own encoder. Drop {given[0]}, "
                "or use another recipe."
            )

    def predict(self, sentences: pl.DataFrame, way: Way, fits: Mapping[str, Fit]) -> Estimates:
        """`fits` are the calibrations, by language."""
        per_fold, subwords = self.per_fold(sentences["text"].to_list(), range(len(self.folders)))
        values = np.mean([within_bounds(own, self.measures) for own in per_fold], axis=0)
        no_inputs = np.empty((len(values), 0))
        return Estimates(_calibrated(values, self, no_inputs, sentences["language"], fits), subwords)

    def per_fold(self, texts: list[str], places: Sequence[int]) -> tuple[list[np.ndarray], np.ndarray]:
        """The unbounded predictions of the models at these places in `folders`, and the texts' subwords."""
        from cogjax.model.packing import padded_mean

        ids = self.pretrained.tokenizer(texts)
        tokens = [padded_mean(own, self.pretrained.config.pad_token_id) for own in ids]
        values = []
        for place in places:
            record = self.records[place]
            values.append(self.network(place).predict(tokens) * record.deviations + record.means)
        return values, np.array(list(map(len, ids)))

    def _load(self, place: int) -> "Network":
        from cogjax.model.inference import Network
        from cogjax.model.regressor import RegressorConfig
        from cogjax.model.runtime import resolve_precision

        weights: dict = read_tensors(self.folders[place] / WEIGHTS)[0]
        config = RegressorConfig(
            self.pretrained.config, len(self.measures), resolve_precision(self.precision)
        )
        vocabulary = weights.pop("vocabulary")
        return Network(config, self.pretrained, weights, vocabulary)


class WordCosts(_Predictor):
    """All models share the frozen encoder, so more of them cost no more time."""

    def __init__(
        self, run: Run, folders: Sequence[Path], precision: str | None = None, *, cached: bool = False
    ) -> None:
        super().__init__(run, folders, precision)
        self.models, self._cached = [load_word_model(folder) for folder in folders], cached
        first = self.models[0]
        self.measures, self.word_measures, self.inputs = first.measures, first.word_measures, first.inputs

    def ways(self) -> list[Way]:
        """Those that it has without a language model, the default one first."""
        ways = (Way(in_context, lite) for lite in (False, True) for in_context in (False, True))
        return [way for way in ways if way.design in self.models[0].designs]

    def check(self, way: Way) -> None:
        designs = self.models[0].designs
        if way.design not in designs:
            raise CogjaxError(f"{self.run.path} has no lite model. Drop --lite, or train it again.")
        if way.language_model and Fact.SURPRISAL not in usable_facts(designs[way.design]):
            raise CogjaxError(f"{self.run.path} has not learned from surprisal. Drop --lm, or drop --run.")

    def read(self, sentences: pl.DataFrame, way: Way) -> Iterator[Part]:
        reader = Reader(self.inputs, None if way.lite else self._encoder, way.language_model)
        return reader.read(sentences, in_context=way.in_context)

    def costs(self, part: Part, way: Way) -> np.ndarray:
        return np.mean([model.costs(part, way.design, Fact) for model in self.models], axis=0)

    def predict(self, sentences: pl.DataFrame, way: Way, fits: Mapping[str, Fit]) -> Estimates:
        """`fits` are the calibrations, by language."""
        predictions, facts, subwords = [], [], []
        for part in self.read(sentences, way):
            own = part.facts.select(_WORD_FACTS).with_columns(
                sentence=part.sentences[part.sentence_of_words()]
            )
            languages = sentences["language"].gather(own["sentence"])
            costs = _calibrated(self.costs(part, way), self, part.inputs, languages, fits)
            predictions.append(self.models[0].finished(costs, part.starts))
            facts.append(own)
            subwords.append(part.subwords())
        return Estimates(
            np.concatenate([prediction.sentences for prediction in predictions]),
            np.concatenate(subwords),
            np.concatenate([prediction.words for prediction in predictions]),
            pl.concat(facts),
        )

    @property
    def layers(self) -> int:
        recipe = self.settings.recipe
        assert isinstance(recipe, WordRecipe)
        return recipe.layers(self.pretrained.config.num_hidden_layers)

    @functools.cached_property
    def _encoder(self) -> EncoderStates:
        return EncoderStates(self.pretrained, self.layers, self.precision, cached=self._cached)


Predictor = FineTuned | WordCosts


def open_predictor(
    run: Run, folders: Sequence[Path], precision: str | None = None, *, cached: bool = False
) -> Predictor:
    """`cached` keeps a frozen encoder's states on disk, which suits corpora that are read again and again."""
    if isinstance(run.settings().recipe, WordRecipe):
        return WordCosts(run, folders, precision, cached=cached)
    return FineTuned(run, folders, precision)


def _calibrated(
    costs: np.ndarray,
    predictor: _Predictor,
    inputs: np.ndarray,
    languages: pl.Series,
    fits: Mapping[str, Fit],
) -> np.ndarray:
    for language, fit in fits.items():
        rows = languages.eq_missing(language).to_numpy()
        costs[rows] = fit.applied(costs[rows], predictor.measures, inputs[rows], predictor.inputs)
    return costs
