"""Fitting a population's speed and slopes to a few recordings, and cross-validating that fit."""

import dataclasses
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from cogjax.calibration.bounds import bounds_key, fit_margins
from cogjax.calibration.stored import Fit, Population
from cogjax.calibration.unrecorded import with_unrecorded
from cogjax.corpora.corpus import Corpus
from cogjax.estimators.base import ENCODER, LITE, Estimator
from cogjax.estimators.consistency import within_bounds
from cogjax.estimators.ridge.equations import change_penalty
from cogjax.estimators.ridge.model import subsets, variant_name
from cogjax.estimators.ridge.sums import WORD_WEIGHT
from cogjax.inputs.extraction import WordInputs, identity
from cogjax.inputs.facts import Fact, has_surprisal
from cogjax.inputs.named import needs
from cogjax.inputs.surprisal import Surprisal
from cogjax.progress import say
from cogjax.runs.models import StoredModels
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level, Measure

_FEWEST_SENTENCES, _FOLDS = 5, 5
_PRIOR_WORDS = 300  # the shared slopes weigh as much as this many recorded words
# The inputs that nearly every word has. A few hundred words say too little about the rare ones.
ADJUSTED = (
    *("word", "characters", "width", "log_width", "zipf", "previous_width", "previous_zipf", "next_width"),
    *("frequency", "previous_frequency", "surprisal", "previous_surprisal"),
    *("first", "closes", "progress", "log_position", "width_by_progress"),
    *("new", "characters_in_first_sentence", "characters_by_text_progress", "characters_ending_passage"),
)


@dataclasses.dataclass(frozen=True)
class Uncalibrated:
    """What an estimator makes of a corpus's words."""

    estimator: Estimator
    costs: np.ndarray  # (words, measures)
    names: list[str]  # of the inputs whose slopes are adjusted
    inputs: np.ndarray  # (words, names)
    starts: np.ndarray  # of the sentences

    @staticmethod
    def of(
        estimator: Estimator, parts: Iterable[tuple[WordInputs, np.ndarray]], facts: frozenset[Fact]
    ) -> "Uncalibrated":
        """`parts` come with their words' costs, given these facts."""
        names = [name for name in ADJUSTED if name in estimator.inputs and needs(name) <= facts]
        arrays = [(costs, part.columns(names), part.word_rows[part.starts]) for part, costs in parts]
        costs, inputs, starts = map(np.concatenate, zip(*arrays, strict=True))
        return Uncalibrated(estimator, costs, names, inputs, starts)

    @property
    def measures(self) -> list[Measure]:
        return self.estimator.measures

    def predict(self, fit: Fit) -> dict[Level, np.ndarray]:
        costs = fit.applied(self.costs, self.measures, self.inputs, self.names)
        words, sentences = self.estimator.finished(costs, self.starts)
        return {Level.WORD: words, Level.SENTENCE: within_bounds(sentences, self.measures)}

    def at(self, level: Level, values: np.ndarray) -> np.ndarray:
        return values if level is Level.WORD else np.add.reduceat(values, self.starts)


def fit_population(
    models: StoredModels, corpus: Corpus, language_model: Surprisal | None = None
) -> tuple[Population, pl.DataFrame]:
    """For a corpus of one language, a fit for each way of predicting.

    The table has the errors of the default way, with surprisal if there is any.
    """
    levels = _levels(models.first(), corpus)
    everything = np.ones(corpus.sentences.height, bool)
    texts = corpus.texts.drop("surprisal", strict=False) if language_model else corpus.texts
    available = {Fact.CONTEXT, Fact.SURPRISAL} if language_model or has_surprisal(texts) else {Fact.CONTEXT}
    available &= models.first().facts
    fits, errors = {}, {}
    for design in (name for name in (ENCODER, LITE) if name in models.estimators[0]):
        for optional in subsets(available):
            name = variant_name(design, optional)
            model = _uncalibrated(models, design, texts, optional, language_model)
            fit = fit_calibration(model, corpus, levels, everything)
            fits[name], errors[name] = with_intervals(fit, model, corpus, levels, everything)
    named = identity(language_model) if language_model else None
    population = Population([measure.key for measure in levels], fits, language_model=named)
    return population, errors[variant_name(ENCODER, available - {Fact.CONTEXT})]


def _uncalibrated(
    models: StoredModels,
    design: str,
    texts: pl.DataFrame,
    optional: frozenset[Fact],
    language_model: Surprisal | None = None,
) -> Uncalibrated:
    facts = optional | {Fact.FREQUENCY}
    parts = models.costs(design, texts, language_model if Fact.SURPRISAL in facts else None, facts)
    return Uncalibrated.of(models.first(design), parts, facts)


def fits_without_each_block(
    models: StoredModels, corpus: Corpus, keys: pl.Series
) -> Iterator[tuple[np.ndarray, Fit]]:
    """Blocks of sentences, each with the default fit to all others. Sentences with one key stay together."""
    model, levels = _uncalibrated(models, ENCODER, corpus.texts, frozenset()), _levels(models.first(), corpus)
    for block in np.array_split(keys.unique(maintain_order=True).to_numpy(), _FOLDS):
        held_out = np.isin(keys.to_numpy(), block)
        yield held_out, fit_calibration(model, corpus, levels, ~held_out)


def fit_calibration(
    model: Uncalibrated, corpus: Corpus, levels: dict[Measure, Level], chosen: np.ndarray
) -> Fit:
    """From the `chosen` sentences, with each measure's labels at its level."""
    labels = {}
    for measure, level in levels.items():
        own = corpus.labels(level, [measure])[:, 0]
        labels[measure] = np.where(chosen[corpus.sentence_of_rows(level)], own, np.nan)
    speeds = _rescaled(Fit({}), model, levels, labels).speeds
    slopes = {}
    if model.names:
        penalty = _PRIOR_WORDS * change_penalty(model.inputs.mean(0), model.inputs.var(0))
        for measure, level in levels.items():
            known, weight = ~np.isnan(labels[measure]), 1 if level is Level.WORD else 1 / WORD_WEIGHT
            inputs = model.at(level, model.inputs)[known]
            costs = model.at(level, model.costs[:, model.measures.index(measure)])[known]
            rest = labels[measure][known] / (speeds[measure.key] or 1) - costs
            solved = np.linalg.solve(weight * inputs.T @ inputs + penalty, weight * inputs.T @ rest)
            slopes[measure.key] = dict(zip(model.names, solved.tolist(), strict=True))
    # Bounding the words' costs has moved the totals a little.
    speeds = _rescaled(Fit(speeds, slopes), model, levels, labels).speeds

    def word_values(trial_speeds: dict[str, float]) -> dict[Measure, np.ndarray]:
        columns = dict(
            zip(model.measures, model.predict(Fit(trial_speeds, slopes))[Level.WORD].T, strict=True)
        )
        return {measure: columns[measure] for measure in model.estimator.word_measures}

    return Fit(with_unrecorded(speeds, levels, model.measures, word_values), slopes)


def with_intervals(
    fit: Fit, model: Uncalibrated, corpus: Corpus, levels: dict[Measure, Level], chosen: np.ndarray
) -> tuple[Fit, pl.DataFrame]:
    """Margins and errors from cross-validation over consecutive blocks of the `chosen` sentences."""
    before = model.predict(Fit({}))
    after = {level: np.full(values.shape, np.nan) for level, values in before.items()}
    scored_levels = [Level.WORD, Level.SENTENCE] if model.estimator.word_measures else [Level.SENTENCE]
    for block in np.array_split(np.flatnonzero(chosen), _FOLDS):
        held_out = np.isin(np.arange(len(chosen)), block)
        predicted = model.predict(fit_calibration(model, corpus, levels, chosen & ~held_out))
        for level in scored_levels:
            rows = held_out[corpus.sentence_of_rows(level)]
            after[level][rows] = predicted[level][rows]
    bounds, errors = {}, []
    for measure, fitted_at in levels.items():
        column = model.measures.index(measure)
        for level in dict.fromkeys([fitted_at, Level.SENTENCE]):
            truth = corpus.labels(level, [measure])[:, 0]
            old, new = before[level][:, column], after[level][:, column]
            known = ~np.isnan(truth + new)
            if known.sum() >= _FEWEST_SENTENCES:
                bounds[bounds_key(level, measure)] = fit_margins(truth[known], new[known], level, measure)
            if level is fitted_at:
                before_and_after = (np.abs(truth - values)[known].mean() for values in (old, new))
                errors.append(
                    (measure.name, level.value, int(known.sum()), fit.speeds[measure.key], *before_and_after)
                )
    columns = ["measure", "level", "rows", "factor", "error_before", "error_after"]
    return dataclasses.replace(fit, bounds=bounds), pl.DataFrame(errors, columns, orient="row")


def _rescaled(
    fit: Fit, model: Uncalibrated, levels: dict[Measure, Level], labels: dict[Measure, np.ndarray]
) -> Fit:
    """With the speeds at which the predicted totals are the recorded ones."""
    speeds = dict(fit.speeds)
    for measure, level in levels.items():
        column, known = model.measures.index(measure), ~np.isnan(labels[measure])
        own = fit.applied(model.costs, model.measures, model.inputs, model.names)[:, [column]]
        if measure in model.estimator.word_measures:
            own = within_bounds(own, [measure])
        predicted = model.at(level, own).clip(0)[known].sum()
        change = labels[measure][known].sum() / predicted if predicted > 0 else 1.0
        speeds[measure.key] = speeds.get(measure.key, 1.0) * float(change)
    return dataclasses.replace(fit, speeds=speeds)


def _levels(estimator: Estimator, corpus: Corpus) -> dict[Measure, Level]:
    """Each measure that the model and the corpus share, and whether words or only sentences record it."""
    levels = {m: Level.SENTENCE for m in corpus.measures_at(Level.SENTENCE) if m in estimator.measures}
    levels |= {m: Level.WORD for m in corpus.measures_at(Level.WORD) if m in estimator.word_measures}
    known, language = {measure.name for measure in estimator.measures}, corpus.sentences["language"][0]
    if not levels:
        raise CogjaxError(
            f"The model predicts {', '.join(measure.key for measure in estimator.measures)}, "
            f"and {corpus.name} has none of them for {language}."
        )
    for name in sorted(known & set(corpus.measures) - {measure.name for measure in levels}):
        say(f"{corpus.name} defines {name} as {corpus.definition}, and the model does not. It is not fitted.")
    for measure, level in levels.items():
        labels = corpus.labels(level, [measure])[:, 0]
        sentences = len(np.unique(corpus.sentence_of_rows(level)[~np.isnan(labels)]))
        if sentences < _FEWEST_SENTENCES:
            raise CogjaxError(
                f"Calibrating {measure.name} for {language} needs at least {_FEWEST_SENTENCES} sentences, "
                f"and {corpus.name} has {sentences}."
            )
        if measure.unit != "share" and not np.nansum(labels):
            raise CogjaxError(
                f"{measure.name} is 0 throughout {corpus.name} ({language}). Remove that column."
            )
    return levels
