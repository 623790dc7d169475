"""Each fold's predictions, and its baselines', for the sentences that it may be scored on."""

from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.estimators.base import ENCODER, Estimator
from cogjax.evaluation.scored_run import Chosen, FoldTables, ScoredRun
from cogjax.evaluation.series import ALONE, IN_CONTEXT, Gathering, Series, series_of, surprisal_series
from cogjax.inputs.extraction import Extractor
from cogjax.inputs.facts import has_surprisal
from cogjax.inputs.surprisal import Surprisal
from cogjax.progress import progress_bar
from cogjax.runs import format_1
from cogjax_schemas.measures import Level

SHARED = "encoder_shared"  # as `predict` gives it: without context, and without these readers' own slopes
# For a fold and a level: series by their names, with the sentences that they predict.
Planner = Callable[[int, Level], Iterable[tuple[Mapping[str, Series], np.ndarray]]]


def predict_held_out(scored: ScoredRun, corpus: Corpus, chosen: Chosen) -> FoldTables:
    def plans(fold: int, level: Level) -> Iterator[tuple[Mapping[str, Series], np.ndarray]]:
        for estimators, sentences in _estimators_for(scored, fold, corpus, level):
            yield series_of(estimators, level, with_surprisal=has_surprisal(corpus.texts)), sentences
        model = scored.estimators(fold)[ENCODER]
        if scored.is_training(corpus) and model.tells_readers_apart:
            yield {SHARED: Series(model, ALONE)}, chosen[fold]

    return predict_planned(scored, corpus, chosen, plans)


def predict_with_surprisal(
    scored: ScoredRun, corpus: Corpus, language_model: Surprisal, chosen: Chosen
) -> FoldTables:
    def plans(fold: int, level: Level) -> Iterator[tuple[Mapping[str, Series], np.ndarray]]:
        for estimators, sentences in _estimators_for(scored, fold, corpus, level):
            yield surprisal_series(estimators, level), sentences

    return predict_planned(scored, corpus, chosen, plans, language_model=language_model)


def predict_altered(scored: ScoredRun, corpus: Corpus, texts: pl.DataFrame, chosen: Chosen) -> FoldTables:
    """Just the model's predictions for whole sentences, from `texts` in place of the corpus's own."""

    def plans(fold: int, level: Level) -> Iterator[tuple[Mapping[str, Series], np.ndarray]]:
        for estimators, sentences in _estimators_for(scored, fold, corpus, level):
            yield {ENCODER: Series(estimators[ENCODER], IN_CONTEXT)}, sentences

    return predict_planned(scored, corpus, chosen, plans, altered_texts=texts)


def predict_planned(
    scored: ScoredRun,
    corpus: Corpus,
    chosen: Chosen,
    plans: Planner,
    *,
    language_model: Surprisal | None = None,
    altered_texts: pl.DataFrame | None = None,
) -> FoldTables:
    """The texts are read once for all folds."""
    texts, levels = corpus.texts if altered_texts is None else altered_texts, [Level.SENTENCE]
    if altered_texts is None and set(scored.models.first().word_measures) & set(
        corpus.measures_at(Level.WORD)
    ):
        levels.append(Level.WORD)
    gatherings = {
        (fold, level): Gathering(corpus, level, chosen[fold]) for fold in chosen for level in levels
    }
    for (fold, level), gathering in gatherings.items():
        for series, sentences in plans(fold, level):
            gathering.plan(series, sentences)
    estimators = [estimator for fold in chosen for estimator in scored.estimators(fold).values()]
    inputs = tuple(dict.fromkeys(name for estimator in estimators for name in estimator.inputs))
    with progress_bar(f"Predicting {corpus.name}", total=texts.height, unit="sentence", delay=2) as bar:
        for part in Extractor(inputs, scored.models.encoder, language_model).extract(texts, in_context=True):
            for gathering in gatherings.values():
                gathering.add(part)
            bar.update(len(part.sentence_rows))

    def tables(fold: int) -> Iterator[pl.DataFrame]:
        trained_on_it = scored.is_training(corpus)
        sentences = gatherings.pop((fold, Level.SENTENCE))
        for level in [Level.SENTENCE, Level.WORD_SUM] if altered_texts is None else [Level.SENTENCE]:
            yield from sentences.tables(
                level, fold=fold, trained_on_it=trained_on_it, scale=scored.scale(fold)
            )
        if words := gatherings.pop((fold, Level.WORD), None):
            yield from words.tables(Level.WORD, fold=fold, trained_on_it=trained_on_it)

    return ((fold, tables(fold)) for fold in chosen)


def _estimators_for(
    scored: ScoredRun, fold: int, corpus: Corpus, level: Level
) -> Iterator[tuple[Mapping[str, Estimator], np.ndarray]]:
    """Estimators, with the sentences that they are for. Training readers get their own speed and slopes."""
    estimators, everything = scored.estimators(fold), np.ones(corpus.sentences.height, bool)
    if not scored.is_training(corpus):
        yield estimators, everything
    elif format_1.has_held_out_models(scored.folders[fold]):
        for own, sentences in format_1.held_out_models(scored.folders[fold], corpus):
            yield {**estimators, **own}, sentences
    else:
        yield {name: own.for_corpus(corpus.name, level) for name, own in estimators.items()}, everything
