"""Fitting the simulated readers' speed, skipping, regressions and spread to a lab's own readers."""

import dataclasses
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cogjax.readers.model import Readers
from cogjax.readers.population import Population, measure_traits
from cogjax.readers.readings import TIMES, WordReadings
from cogjax.readers.recordings import numbered, simulated_like, texts_of
from cogjax.readers.texts import Texts
from cogjax_schemas.measures import WORD_MEASURES
from cogjax_schemas.names import WORD_KEY

if TYPE_CHECKING:
    from cogjax.corpora.corpus import Corpus

_ROUNDS = 3
_SIMULATED_WORDS = 150_000  # in each round
_PRIOR_READERS = 10  # the differences between the training readers count as much as so many of the lab's
_FIXATION_VARIANCE = 0.1  # of one fixation's log duration, about; it sets only the size of a step
_MOST_CHANGE = 2.0  # the factor by which a deviation may grow or shrink


def calibrate(readers: Readers, corpus: "Corpus", words: pl.DataFrame) -> Population | None:
    """The corpus's population, or None if it has no word measures by reader.

    `words` is the table of `predict_words` for `corpus.texts`, from the model that the readers will be given.
    If that has been calibrated, the population holds only what its predictions leave over.
    """
    if corpus.word_readings is None:
        return None
    texts = texts_of(corpus, words)
    rows = corpus.word_readings.join(texts.words.select(WORD_KEY).with_row_index("row"), WORD_KEY)
    if rows.is_empty():
        return None
    recorded = [name for name in WORD_MEASURES if name in rows.columns and rows[name].count()]
    measures = {name: rows[name].cast(pl.Float64).to_numpy() for name in recorded}
    return fit_population(
        readers, texts, WordReadings(rows["row"].to_numpy(), numbered(rows["reader"]), measures)
    )


def fit_population(readers: Readers, texts: Texts, recorded: WordReadings) -> Population:
    """Simulates the study, measures both alike, and moves the population by the difference."""
    prior, means = readers.population, readers.means(texts)
    traits = measure_traits(recorded, prior.measures, means)
    known = ~np.isnan(traits).all(0)
    traits = traits[:, known]
    # A trait that was not recorded moves as it does with the others among the training readers.
    implied = np.linalg.lstsq(prior.covariance[known][:, known], prior.covariance[known], rcond=1e-6)[0]
    text, reader = np.unique([texts.words["text"].to_numpy()[recorded.word], recorded.reader], axis=1)

    def simulate(population: Population) -> tuple[WordReadings, np.ndarray]:
        readings = simulated_like(
            readers.of(population), texts, text, reader, words=_SIMULATED_WORDS
        ).readings
        readings = readings.where(np.isin(readings.word, recorded.word))
        return readings, measure_traits(readings, prior.measures, means)[:, known]

    population = dataclasses.replace(prior, mean=np.nanmean(traits, 0) @ implied)
    scale = np.ones(len(known))
    scale[known] = _deviation_ratios(traits, simulate(population)[1], np.diag(prior.covariance)[known])
    population = dataclasses.replace(population, covariance=prior.covariance * np.outer(scale, scale))
    for _ in range(_ROUNDS):
        simulated, simulated_traits = simulate(population)
        population = dataclasses.replace(
            population,
            mean=population.mean + (np.nanmean(traits, 0) - np.nanmean(simulated_traits, 0)) @ implied,
            duration_spread=_duration_spread(population.duration_spread, recorded, simulated),
        )
    return population


def _deviation_ratios(recorded: np.ndarray, simulated: np.ndarray, prior_variance: np.ndarray) -> np.ndarray:
    """A short study adds the same noise to both sets of traits, so only real spread differs."""
    degrees = np.count_nonzero(~np.isnan(recorded), axis=0) - 1
    excess = np.nanvar(recorded, 0) * (degrees + 1) / degrees.clip(1) - np.nanvar(simulated, 0)
    variance_ratio = 1 + degrees / (degrees + _PRIOR_READERS) * excess / prior_variance
    return np.sqrt(variance_ratio.clip(_MOST_CHANGE**-2, _MOST_CHANGE**2))


def _duration_spread(current: float, recorded: WordReadings, simulated: WordReadings) -> float:
    def within_readers(readings: WordReadings, measure: str) -> float:
        spread = readings.spread(measure)
        return spread.over_trials**2 - spread.over_readers**2

    times = [name for name in TIMES if name in recorded.measures]
    excess = np.array([within_readers(recorded, name) - within_readers(simulated, name) for name in times])
    if np.isnan(excess).all():
        return current
    variance = current**2 + np.nanmean(excess) / _FIXATION_VARIANCE
    return float(np.sqrt(np.clip(variance, _MOST_CHANGE**-2, _MOST_CHANGE**2)))
