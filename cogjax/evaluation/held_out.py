"""Each fold's predictions, and its baselines', for the sentences that it may be scored on."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.estimators.base import ENCODER, Estimator
from cogjax.evaluation.scored_run import Chosen, FoldTables, ScoredRun
from cogjax.evaluation.series import ALONE, IN_CONTEXT, Gathering, Series, series_of
from cogjax.inputs.extraction import Extractor
from cogjax.progress import progress_bar
from cogjax.runs import format_1
from cogjax_schemas.measures import Level

SHARED = "encoder_shared"  # as `predict` gives it: without context, and without these readers' own slopes


def predict_held_out(scored: ScoredRun, corpus: Corpus, chosen: Chosen) -> FoldTables:
    levels = [Level.SENTENCE]
    if set(scored.models.first().word_measures) & set(corpus.measures_at(Level.WORD)):
        levels.append(Level.WORD)
    has_surprisal = "surprisal" in corpus.texts and corpus.texts["surprisal"].explode().count() > 0
    gatherings = {}
    for fold, own in chosen.items():
        for level in levels:
            gatherings[fold, level] = gathering = Gathering(corpus, level, own)
            for estimators, sentences in _estimators_for(scored, fold, corpus, level):
                series = series_of(estimators, level, with_surprisal=has_surprisal and level is Level.WORD)
                gathering.plan(series, sentences)
            model = scored.estimators(fold)[ENCODER]
            if scored.is_training(corpus) and model.tells_readers_apart:
                gathering.plan({SHARED: Series(model, ALONE)}, own)
    _gather(scored, corpus, corpus.texts, gatherings)

    def tables(fold: int) -> Iterator[pl.DataFrame]:
        trained_on_it = scored.is_training(corpus)
        sentences = gatherings.pop((fold, Level.SENTENCE))
        for level in (Level.SENTENCE, Level.WORD_SUM):
            yield from sentences.tables(
                level, fold=fold, trained_on_it=trained_on_it, scale=scored.scale(fold)
            )
        if words := gatherings.pop((fold, Level.WORD), None):
            yield from words.tables(Level.WORD, fold=fold, trained_on_it=trained_on_it)

    return ((fold, tables(fold)) for fold in chosen)


def predict_altered(scored: ScoredRun, corpus: Corpus, texts: pl.DataFrame, chosen: Chosen) -> FoldTables:
    """Just the model's predictions for whole sentences, from `texts` in place of the corpus's own."""
    gatherings = {}
    for fold, own in chosen.items():
        gatherings[fold, Level.SENTENCE] = gathering = Gathering(corpus, Level.SENTENCE, own)
        for estimators, sentences in _estimators_for(scored, fold, corpus, Level.SENTENCE):
            gathering.plan({ENCODER: Series(estimators[ENCODER], IN_CONTEXT)}, sentences)
    _gather(scored, corpus, texts, gatherings)
    trained_on_it = scored.is_training(corpus)
    for (fold, level), gathering in gatherings.items():
        yield fold, gathering.tables(level, fold=fold, trained_on_it=trained_on_it, scale=scored.scale(fold))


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


def _gather(
    scored: ScoredRun, corpus: Corpus, texts: pl.DataFrame, gatherings: Mapping[tuple[int, Level], Gathering]
) -> None:
    """The texts are read once for all folds."""
    estimators = scored.estimators(scored.folds[0]).values()
    inputs = tuple(dict.fromkeys(name for estimator in estimators for name in estimator.inputs))
    with progress_bar(f"Predicting {corpus.name}", total=texts.height, unit="sentence", delay=2) as bar:
        for part in Extractor(inputs, scored.models.encoder).extract(texts, in_context=True):
            for gathering in gatherings.values():
                gathering.add(part)
            bar.update(len(part.sentence_rows))
