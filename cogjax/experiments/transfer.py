"""`cogjax evaluate`: the run's model and its baselines, on held-out sentences and on other corpora."""

import dataclasses
import functools
from pathlib import Path

import numpy as np
import polars as pl

from cogjax.corpora import views
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.loading import CorpusSource, load_corpus
from cogjax.corpora.segmenting import word_counts
from cogjax.evaluation.baselines import fit_lines, length_counts
from cogjax.experiments.results import update_scores
from cogjax.experiments.stage import Stage
from cogjax.progress import say
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import DEFAULT_RUN


def evaluate(run: str | Path = DEFAULT_RUN, corpus: CorpusSource | None = None) -> pl.DataFrame:
    """Score the run on one more corpus (by default MECO, for a run on GECO). Returns all its scores."""
    folder = Run(run)
    folder.trained_folds()
    if corpus is None and folder.settings().corpus == "geco" and "meco" not in tables.corpus_names(folder):
        corpus = "meco"
    others = [] if corpus is None else [load_corpus(corpus)]
    with folder.writing():
        return predict_and_score(folder, others)


def predict_and_score(run: Run, others: list[Corpus]) -> pl.DataFrame:
    stage = Stage(run)
    for corpus in others:
        _admit(stage, corpus)
    for corpus in stage.corpora():
        stage.fill("transfer", corpus, functools.partial(_predictions, stage, corpus))
    return update_scores(run)


def _admit(stage: Stage, corpus: Corpus) -> None:
    """Store the corpus in the run, under a name that no other data has there."""
    stored = {name: tables.stored_checksum(stage.run, name) for name in tables.corpus_names(stage.run)}
    if stored.get(stage.own.name) == corpus.checksum():
        return
    taken = {view for name in stored for view in views.names(name)}
    if stored.get(corpus.name, corpus.checksum()) != corpus.checksum() or corpus.name in taken:
        corpus = dataclasses.replace(corpus, name=f"{corpus.name}_{corpus.checksum()[:6]}")
        say(f"The run has other data of that name. These scores go under {corpus.name}.")
    if not set(corpus.measures) & set(stage.own.measures):
        raise CogjaxError(
            f"The run predicts {', '.join(stage.own.measures)}, and {corpus.name} has none of them."
        )
    stage.predictor.pretrained.tokenizer(corpus.sentences["text"].to_list())  # refuses what is too long
    scorable = np.array([stage.scorable(corpus, fold) for fold in stage.folds])
    if not scorable.any():
        raise CogjaxError(
            f"The finished folds trained on every sentence of {corpus.name}. Train the other folds."
        )
    if shared := int((~scorable.all(0)).sum()):
        say(f"{shared:,} sentences are also in {stage.own.name}. No fold is scored on those it has seen.")
    tables.save_corpus(stage.run, corpus)


def _predictions(stage: Stage, corpus: Corpus, fold: int, chosen: np.ndarray) -> pl.DataFrame:
    say(f"Predicting {corpus.name} with fold {fold}.")
    predictor, own, record = stage.predictor, corpus.name == stage.own.name, stage.records[fold]
    values = predictor.for_scoring(corpus.sentences, chosen, fold, own)
    if "length" not in values:
        training, tokenizer = stage.training(fold), predictor.pretrained.tokenizer
        lines = fit_lines(
            length_counts(stage.own.sentences.filter(training), tokenizer), stage.own.labels()[training]
        )
        values["length"] = length_counts(corpus.sentences.filter(chosen), tokenizer) @ lines
    values["mean"] = np.broadcast_to(record.means, values["length"].shape)
    parts = [stage.table(values, corpus, chosen, fold)]
    if (summed := views.word_sum_view(corpus)) and set(summed.measures) & set(record.measures) and not own:
        parts.append(stage.table(values, summed, chosen, fold))
    if (words := views.word_view(corpus)) and set(words.measures) & set(record.word_measures):
        chosen = np.repeat(chosen, word_counts(corpus.sentences))
        values = predictor.for_scoring(corpus.sentences, chosen, fold, own, by_word=True)
        parts.append(
            stage.table(values, words, chosen, fold).filter(pl.col("measure").is_in(record.word_measures))
        )
    return pl.concat(parts)
