"""Fitting the simulated readers' speed, skipping, regressions and spread to a lab's own readers."""

import dataclasses
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cogjax.readers.model import Readers
from cogjax.readers.population import Population
from cogjax.readers.readings import TIMES, WordReadings
from cogjax.readers.recordings import numbered, simulated_like, texts_of
from cogjax.readers.texts import Texts, to_linear_scale
from cogjax.readers.traits import HABITS, measure_traits, parts_of
from cogjax_schemas.measures import MEASURES, WORD_MEASURES
from cogjax_schemas.names import WORD_KEY

if TYPE_CHECKING:
    from cogjax.corpora.corpus import Corpus

_ROUNDS = 3
_SIMULATED_WORDS, _PROBED_WORDS = 200_000, 60_000  # in each round, and for each slope
_MOST_WORDS_BY_READER = 800
_PROBE = 0.5  # deviations
_MATCHED = [name for name in WORD_MEASURES if name != "regression_duration"]  # which the others imply
_TOLERANCES = {"ms": 0.02, "fixations": 0.03, "share": 0.1}
_EDGE_TOLERANCE = 5  # times as much for a text's first and last word, which few analyses use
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
    prior, means, recorded = readers.population, readers.means(texts), _thinned(recorded, texts)
    text, reader = np.unique([texts.words["text"].to_numpy()[recorded.word], recorded.reader], axis=1)

    def simulate(population: Population, words: int = _SIMULATED_WORDS) -> WordReadings:
        readings = simulated_like(readers.of(population), texts, text, reader, words=words).readings
        return readings.where(np.isin(readings.word, recorded.word))

    traits = measure_traits(recorded, texts, prior.measures, means)
    known = ~np.isnan(traits).all(0)
    # A trait that was not recorded moves as it does with the others among the training readers.
    implied = np.linalg.lstsq(prior.covariance[known][:, known], prior.covariance[known], rcond=1e-6)[0]
    start = prior.mean + (np.nanmean(traits[:, known], 0) - prior.mean[known]) @ implied
    population = dataclasses.replace(prior, mean=start)

    simulated = measure_traits(simulate(population), texts, prior.measures, means)
    scale = np.ones(len(known))
    scale[known] = _deviation_ratios(traits[:, known], simulated[:, known], np.diag(prior.covariance)[known])
    population = dataclasses.replace(population, covariance=prior.covariance * np.outer(scale, scale))

    # Gauss-Newton steps close what is left. They are measured in the training readers' deviations, and
    # penalized, which keeps the mean among the readers that the network knows.
    wanted, tolerance = _summary(recorded, texts)
    is_wanted, deviations = ~np.isnan(wanted), np.sqrt(np.diag(prior.covariance))

    def misfit(readings: WordReadings) -> np.ndarray:
        return ((_summary(readings, texts)[0] - wanted) / tolerance)[is_wanted]

    probes = [dataclasses.replace(population, mean=start + _PROBE * step) for step in np.diag(deviations)]
    at_start, *at_probes = (misfit(simulate(probe, _PROBED_WORDS)) for probe in (population, *probes))
    slopes, shift = (np.array(at_probes) - at_start) / _PROBE, np.zeros(len(start))
    for _ in range(_ROUNDS):
        readings = simulate(population)
        shift -= np.linalg.solve(slopes @ slopes.T + np.eye(len(shift)), slopes @ misfit(readings) + shift)
        spread = _duration_spread(population.duration_spread, recorded, readings)
        population = dataclasses.replace(population, mean=start + shift * deviations, duration_spread=spread)
    return population


def _thinned(recorded: WordReadings, texts: Texts) -> WordReadings:
    """Whole trials up to a limit for each reader, so that a simulation of the study has many readers."""
    turn = np.random.default_rng(0).permutation(len(texts))[texts.words["text"].to_numpy()[recorded.word]]
    rows = pl.DataFrame({"reader": recorded.reader, "turn": turn})
    earlier_words = rows.select(pl.col("turn").rank("min").over("reader")).to_series().to_numpy()
    return recorded.where(earlier_words <= _MOST_WORDS_BY_READER)


def _summary(readings: WordReadings, texts: Texts) -> tuple[np.ndarray, np.ndarray]:
    """The means to match, on their linear scales or NaN, and how large a miss is as bad as one deviation."""
    on, values, tolerances = parts_of(readings, texts), [], []
    for part, measure in (*(("inner", name) for name in _MATCHED), *HABITS):
        found = readings.measures.get(measure, np.full(len(readings.word), np.nan))[on[part]]
        values.append(np.nan if np.isnan(found).all() else to_linear_scale(measure, np.nanmean(found)))
        tolerances.append(_TOLERANCES[MEASURES[measure].unit] * (1 if part == "inner" else _EDGE_TOLERANCE))
    return np.array(values), np.array(tolerances)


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
