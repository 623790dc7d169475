"""The predictions of a word model and of its baselines, gathered as a corpus is read."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.estimators.ridge.model import ENCODER, LENGTH, TEXTBOOK, WordModel, usable_facts
from cogjax.evaluation.predictions import prediction_tables
from cogjax.inputs.facts import Fact
from cogjax.inputs.reading import Part
from cogjax_schemas.measures import Level, Measure


class Series(NamedTuple):
    design: str
    optional_facts: tuple[Fact, ...]  # besides frequency, which is used wherever it is known


# By their names in the `model` column of the scores.
SERIES = {
    "encoder": Series(ENCODER, (Fact.CONTEXT,)),
    "encoder_alone": Series(ENCODER, ()),
    "encoder_surprisal": Series(ENCODER, (Fact.CONTEXT, Fact.SURPRISAL)),
    "length": Series(LENGTH, ()),
    "textbook": Series(TEXTBOOK, ()),
    "textbook_surprisal": Series(TEXTBOOK, (Fact.SURPRISAL,)),
}


def series_for(
    model: WordModel, corpus: Corpus, level: Level, with_surprisal: bool = False
) -> dict[str, Series]:
    """Those that the model has, and that the corpus gives what they need."""
    if level is Level.WORD and "surprisal" in (words := corpus.table(level)).columns:
        with_surprisal = with_surprisal or words["surprisal"].count() > 0
    with_surprisal &= Fact.SURPRISAL in usable_facts(model.designs[ENCODER])
    return {
        name: series
        for name, series in SERIES.items()
        if series.design in model.designs
        and (level is Level.WORD or series.design != TEXTBOOK)
        and (with_surprisal or Fact.SURPRISAL not in series.optional_facts)
    }


class Values:
    """Arrays of shape (rows, measures), for the rows at one level of the `chosen` sentences."""

    def __init__(self, corpus: Corpus, level: Level, chosen: np.ndarray) -> None:
        self._corpus, self._level, self._chosen = corpus, level, chosen
        self._places = np.cumsum(chosen[corpus.sentence_of_rows(level)]) - 1
        self._plans: list[tuple[WordModel, Mapping[str, Series], np.ndarray]] = []
        self.measures: list[Measure] = []
        self.arrays: dict[str, np.ndarray] = {}

    def plan(self, model: WordModel, series: Mapping[str, Series], sentences: np.ndarray) -> None:
        """Say which model predicts which sentences. All models must have the measures of the first."""
        self.measures = self.measures or (
            model.word_measures if self._level is Level.WORD else model.measures
        )
        self._plans.append((model, series, sentences & self._chosen))
        for name in series:
            self.arrays.setdefault(
                name, np.full((self._places[-1] + 1, len(self.measures)), np.nan, np.float32)
            )

    def add(self, part: Part) -> None:
        for model, series, sentences in self._plans:
            if not sentences[part.sentences].any():
                continue
            own, columns = part.only(sentences), [model.measures.index(measure) for measure in self.measures]
            for name, (design, facts) in series.items():
                prediction = model.predict(own, design, (Fact.FREQUENCY, *facts))
                if self._level is Level.WORD:
                    self.arrays[name][self._places[own.words]] = prediction.words[:, columns]
                else:
                    self.arrays[name][self._places[own.sentences]] = prediction.sentences[:, columns]

    def tables(self, *, fold: int, trained_on_it: bool) -> Iterator[pl.DataFrame]:
        return prediction_tables(
            self.arrays,
            self.measures,
            self._corpus,
            self._level,
            self._chosen,
            fold=fold,
            trained_on_it=trained_on_it,
        )
