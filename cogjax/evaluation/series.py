"""The predictions of a model and of its baselines, gathered as a corpus is read."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from cogjax.calibration.stored import Fit
from cogjax.corpora.corpus import Corpus
from cogjax.estimators.base import ENCODER, LENGTH, MEAN, TEXTBOOK, Estimator, Prediction
from cogjax.evaluation.predictions import Scale, prediction_tables
from cogjax.inputs.extraction import WordInputs
from cogjax.inputs.facts import Fact
from cogjax_schemas.measures import Level, Measure

ALONE = (Fact.FREQUENCY,)
IN_CONTEXT = (Fact.FREQUENCY, Fact.CONTEXT)


class Series(NamedTuple):
    estimator: Estimator
    facts: tuple[Fact, ...]  # those that it may use
    calibration: Fit | None = None

    def predict(self, words: WordInputs) -> Prediction:
        if self.calibration is None:
            return self.estimator.predict(words, self.facts)
        costs = self.estimator.costs(words, self.facts)
        costs = self.calibration.applied(costs, self.estimator.measures, words.values, words.names)
        return self.estimator.finished(costs, words.starts)


def series_of(
    estimators: Mapping[str, Estimator], level: Level, *, with_surprisal: bool
) -> dict[str, Series]:
    """Those that apply at this level, by their names in the `model` column of the scores."""
    model = estimators[ENCODER]
    series = {ENCODER: Series(model, IN_CONTEXT)}
    if Fact.CONTEXT in model.facts:
        series["encoder_alone"] = Series(model, ALONE)
    baselines = (LENGTH, TEXTBOOK) if level is Level.WORD else (LENGTH, MEAN)
    series |= {name: Series(estimators[name], ALONE) for name in baselines if name in estimators}
    return series | surprisal_series(estimators, level) if with_surprisal else series


def surprisal_series(estimators: Mapping[str, Estimator], level: Level) -> dict[str, Series]:
    if Fact.SURPRISAL not in estimators[ENCODER].facts:
        return {}
    series = {"encoder_surprisal": Series(estimators[ENCODER], (*IN_CONTEXT, Fact.SURPRISAL))}
    if level is Level.WORD and TEXTBOOK in estimators:
        series["textbook_surprisal"] = Series(estimators[TEXTBOOK], (*ALONE, Fact.SURPRISAL))
    return series


class Gathering:
    """Predictions for the words, or for the sentences, of the `chosen` sentences of a corpus."""

    def __init__(self, corpus: Corpus, level: Level, chosen: np.ndarray) -> None:
        self._corpus, self._level, self._chosen = corpus, level, chosen
        self._places = np.cumsum(chosen[corpus.sentence_of_rows(level)]) - 1
        self._plans: list[tuple[Mapping[str, Series], np.ndarray]] = []
        self._measures: list[Measure] = []
        self._values: dict[str, np.ndarray] = {}

    def plan(self, series: Mapping[str, Series], sentences: np.ndarray) -> None:
        """Say which sentences these series predict. All must have the measures of the very first."""
        self._plans.append((series, sentences & self._chosen))
        for name, (estimator, *_) in series.items():
            own = estimator.word_measures if self._level is Level.WORD else estimator.measures
            self._measures = self._measures or own
            shape = (self._places[-1] + 1, len(self._measures))
            self._values.setdefault(name, np.full(shape, np.nan, np.float32))

    def add(self, part: WordInputs) -> None:
        for series, sentences in self._plans:
            if not sentences[part.sentence_rows].any():
                continue
            own = part.only(sentences)
            for name, one in series.items():
                prediction = one.predict(own)
                columns = [one.estimator.measures.index(measure) for measure in self._measures]
                if self._level is Level.WORD:
                    self._values[name][self._places[own.word_rows]] = prediction.words[:, columns]
                else:
                    self._values[name][self._places[own.sentence_rows]] = prediction.sentences[:, columns]

    def tables(
        self, level: Level, *, fold: int, trained_on_it: bool, scale: Scale | None = None
    ) -> Iterator[pl.DataFrame]:
        """Sentences' predictions also serve for the `level` of sums over words."""
        return prediction_tables(
            self._values,
            self._measures,
            self._corpus,
            level,
            self._chosen,
            fold=fold,
            trained_on_it=trained_on_it,
            scale=scale,
        )
