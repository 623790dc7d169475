"""Each fold's predictions, and its baselines', for the sentences that it may be scored on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.estimators.ridge.model import ENCODER, WordModel
from cogjax.evaluation.baselines import fit_lines, length_counts
from cogjax.evaluation.predictions import prediction_tables
from cogjax.evaluation.stage import Chosen, FoldTables, Stage
from cogjax.evaluation.word_series import SERIES, Series, Values, series_for
from cogjax.prediction.predictors import FineTuned, Way, WordCosts
from cogjax.progress import progress_bar, say
from cogjax.runs import format_1
from cogjax_schemas.measures import Level, Measure

SHARED = "encoder_shared"  # as `predict` gives it: without context, and without these readers' own slopes


class Request(NamedTuple):
    corpus: Corpus
    texts: pl.DataFrame  # the corpus's own, or those with their words in another order
    controls_only: bool = False  # just the model, and just for sentences


def predict_held_out(stage: Stage, request: Request, chosen: Chosen) -> FoldTables:
    predictor = stage.predictor
    if isinstance(predictor, FineTuned):
        return _fine_tuned(stage, predictor, request, chosen)
    return _word_costs(stage, predictor, request, chosen)


def _fine_tuned(stage: Stage, predictor: FineTuned, request: Request, chosen: Chosen) -> FoldTables:
    if not request.controls_only:
        pool = stage.pool
        subwords = np.array(list(map(len, predictor.pretrained.tokenizer(pool.texts["text"].to_list()))))
        pool_counts = length_counts(pool.texts, subwords)
    for fold, own in chosen.items():
        texts = request.texts.filter(own)
        if not request.controls_only:
            say(f"Predicting {request.corpus.name} with fold {fold}.")
        [predicted], subwords = predictor.per_fold(texts["text"].to_list(), [stage.folds.index(fold)])
        values = {ENCODER: predicted}
        if not request.controls_only:
            lines = fit_lines(pool_counts[pool.training(fold)], pool.labels[pool.training(fold)])
            values["length"] = length_counts(texts, subwords) @ lines
        yield fold, _sentence_tables(stage, request, fold, own, values, predictor.measures)


def _word_costs(stage: Stage, predictor: WordCosts, request: Request, chosen: Chosen) -> FoldTables:
    """The corpus is read once for all folds."""
    corpus, shared = request.corpus, dict(zip(stage.folds, predictor.models, strict=True))
    levels = [Level.SENTENCE]
    if not request.controls_only and set(predictor.word_measures) & set(corpus.measures_at(Level.WORD)):
        levels.append(Level.WORD)
    values: dict[tuple[int, Level], Values] = {}
    for fold, own in chosen.items():
        for level in levels:
            values[fold, level] = found = Values(corpus, level, own)
            series = (
                {ENCODER: SERIES[ENCODER]}
                if request.controls_only
                else series_for(shared[fold], corpus, level)
            )
            for model, sentences in _models(stage, fold, shared[fold], corpus, level):
                found.plan(model, series, sentences)
            if stage.is_training(corpus) and len(shared[fold].speeds) > 1 and not request.controls_only:
                found.plan(shared[fold], {SHARED: Series(ENCODER, ())}, own)
    with progress_bar(
        f"Predicting {corpus.name}", total=request.texts.height, unit="sentence", delay=2
    ) as bar:
        for part in predictor.read(request.texts, Way(in_context=True)):
            for found in values.values():
                found.add(part)
            bar.update(len(part.sentences))

    def tables(fold: int) -> Iterator[pl.DataFrame]:
        sentences = values.pop((fold, Level.SENTENCE))
        yield from _sentence_tables(stage, request, fold, chosen[fold], sentences.arrays, sentences.measures)
        if words := values.pop((fold, Level.WORD), None):
            yield from words.tables(fold=fold, trained_on_it=stage.is_training(corpus))

    return ((fold, tables(fold)) for fold in chosen)


def _models(
    stage: Stage, fold: int, shared: WordModel, corpus: Corpus, level: Level
) -> Iterable[tuple[WordModel, np.ndarray]]:
    """Each model with the sentences that it is for. Training readers get their own speed and slopes."""
    everything = np.ones(corpus.sentences.height, bool)
    if not stage.is_training(corpus):
        return [(shared, everything)]
    if format_1.is_its_model(stage.folders[fold]):
        return format_1.held_out_models(stage.folders[fold], corpus)
    return [(shared.for_readers(corpus.name, level), everything)]


def _sentence_tables(
    stage: Stage,
    request: Request,
    fold: int,
    chosen: np.ndarray,
    values: Mapping[str, np.ndarray],
    measures: Sequence[Measure],
) -> Iterator[pl.DataFrame]:
    corpus, levels = request.corpus, [Level.SENTENCE]
    if not request.controls_only:
        record = stage.records[fold]
        means = dict(zip(record.measures, record.means, strict=True))
        row = np.array([[means.get(measure, np.nan) for measure in measures]])
        values = {**values, "mean": np.broadcast_to(row, (chosen.sum(), len(measures)))}
        levels.append(Level.WORD_SUM)
    for level in levels:
        yield from prediction_tables(
            values,
            measures,
            corpus,
            level,
            chosen,
            fold=fold,
            trained_on_it=stage.is_training(corpus),
            scale=stage.scale(fold),
        )
