"""The one interface of all models of reading times, baselines included."""

import abc
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from cogjax.estimators.consistency import consistent
from cogjax.inputs.extraction import WordInputs
from cogjax.inputs.facts import Fact
from cogjax.inputs.frequency import with_best_estimates
from cogjax.inputs.named import facts_of
from cogjax_schemas.measures import Level, Measure

# What one fit may yield: the model, the same without its encoder, and the baselines.
ENCODER, LITE, LENGTH, TEXTBOOK, MEAN = "encoder", "lite", "length", "textbook", "mean"


class Prediction(NamedTuple):
    words: np.ndarray  # (words, measures), meaningful only for the estimator's `word_measures`
    sentences: np.ndarray  # (sentences, measures), meaningful only for measures that add up; may be negative


class Estimator(abc.ABC):
    """A fitted model. Each word has a cost in each measure, and a sentence's is the sum over its words.

    `trainer.fit` makes estimators, and each kind has a `load` that opens what its `save` wrote.
    """

    measures: list[Measure]
    word_measures: list[Measure]  # those that it has learned from single words
    inputs: tuple[str, ...]

    @abc.abstractmethod
    def costs(self, words: WordInputs, facts: Iterable[Fact] = Fact) -> np.ndarray:
        """Shape (words, measures), before the measures are made to agree. It may use just these `facts`."""

    @abc.abstractmethod
    def save(self, folder: Path) -> None: ...

    @property
    def facts(self) -> frozenset[Fact]:
        """Those that it uses where they are known."""
        return facts_of(self.inputs)

    def predict(self, words: WordInputs, facts: Iterable[Fact] = Fact) -> Prediction:
        return self.finished(self.costs(words, facts), words.starts)

    def finished(self, costs: np.ndarray, starts: np.ndarray) -> Prediction:
        """Costs that were learned only as sums say nothing about one word, so they are left as they are."""
        words, learned = costs.copy(), [self.measures.index(measure) for measure in self.word_measures]
        words[:, learned] = consistent(costs[:, learned], self.word_measures)
        return Prediction(words, np.add.reduceat(words, starts))

    def for_corpus(self, corpus: str, level: Level) -> "Estimator":
        """The same for the readers of one of its training corpora."""
        return self

    def for_new_readers(self) -> "Estimator":
        """The same without what it knows of its training readers."""
        return self

    @property
    def tells_readers_apart(self) -> bool:
        return False

    def word_rows(self, words: WordInputs, prediction: Prediction) -> pl.DataFrame:
        """Each word's `sentence`, its facts, and a column for each of `word_measures`."""
        values = {m.name: prediction.words[:, self.measures.index(m)] for m in self.word_measures}
        return with_best_estimates(words.facts).with_columns(**values)
