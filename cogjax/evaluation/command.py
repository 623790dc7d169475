"""`cogjax evaluate`: a model and its baselines, on held-out sentences and on other corpora."""

import dataclasses
import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from cogjax.calibration.surprisal import check_surprisal, gains_surprisal
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.registry import companions, without_other_definitions
from cogjax.estimators.base import ENCODER
from cogjax.estimators.pool import Pool
from cogjax.evaluation.calibrated import fill_calibrated
from cogjax.evaluation.held_out import predict_held_out, predict_with_surprisal
from cogjax.evaluation.results import update_scores
from cogjax.evaluation.scored_run import ScoredRun
from cogjax.files.atomic import read_json, write_json
from cogjax.importing.loading import CorpusSource, load_corpus
from cogjax.inputs.extraction import identity
from cogjax.inputs.surprisal import Surprisal
from cogjax.progress import say
from cogjax.runs import tables
from cogjax.runs.folder import SHIPPED, Run
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level
from cogjax_schemas.names import DEFAULT_RUN


def evaluate(
    run: str | Path = DEFAULT_RUN,
    corpus: CorpusSource | None = None,
    *,
    lm: str | Path | None = None,
    model: str | Path | None = None,
) -> pl.DataFrame:
    """Score a run on one more corpus. If `run` is a new folder, the shipped model is scored into it.

    Returns all the run's scores, with those of that corpus first. `lm` adds scores with that language
    model's surprisal. `model` is the folder of the run's encoder, if that has moved.
    """
    folder = Run(run, model)
    language_model = None if lm is None else Surprisal(str(lm), "auto", cached=True)
    others = [] if corpus is None else [load_corpus(corpus)]
    if language_model and others:
        check_surprisal(others[0], language_model)
    if not folder.exists() and not folder.is_occupied():
        if not others:
            raise CogjaxError(
                f"There is no run in {run}. Train one, or pass --corpus to score the shipped model into it."
            )
        shipped = Run(SHIPPED, model)
        _check(ScoredRun(shipped), others[0])
        shipped.copy_to(folder.path)
        say(f"Scoring the shipped model into {run}.")
    folder.scored_models()
    if not others and folder.settings().folds:
        usual = companions(folder.settings().corpora)
        others = [load_corpus(name) for name in usual if name not in tables.corpus_names(folder)]
    with folder.writing():
        scores, names = predict_and_score(folder, others, language_model)
    return scores.sort(~pl.col("corpus").is_in(names), maintain_order=True)


def predict_and_score(
    run: Run, others: Sequence[Corpus], language_model: Surprisal | None = None
) -> tuple[pl.DataFrame, list[str]]:
    """All scores, and the names that the other corpora have in the run."""
    scored = ScoredRun(run)
    scored.models.check_facts(ENCODER, in_context=False, with_lm=language_model is not None)
    names = [_admit(scored, corpus) for corpus in others]
    if not scored.corpora():
        raise CogjaxError(f"{run.path} holds a model, and no corpus to score it on. Pass --corpus.")
    tables.discard_damaged_predictions(run)
    for corpus in scored.corpora():
        scored.fill("transfer", corpus, functools.partial(predict_held_out, scored, corpus))
        if language_model and (corpus.name in names or not names):
            _fill_surprisal(scored, corpus, language_model)
    fill_calibrated(scored)
    return update_scores(scored), names


def _fill_surprisal(scored: ScoredRun, corpus: Corpus, language_model: Surprisal) -> None:
    if not gains_surprisal(corpus, language_model):
        say(f"--lm is not used for {corpus.name}, which has its own surprisal or is in another language.")
        return
    record = scored.run.path / "predictions" / corpus.name / "language_model.json"
    if record.exists() and (earlier := read_json(record)) != identity(language_model):
        say(f"The scores of {corpus.name} with surprisal from {earlier['name']} are replaced.")
        for path in record.parent.glob("surprisal-*"):
            path.unlink()
    write_json(record, identity(language_model))
    predict = functools.partial(predict_with_surprisal, scored, corpus, language_model)
    scored.fill("surprisal", corpus, predict)


def _admit(scored: ScoredRun, corpus: Corpus) -> str:
    """Store the corpus in the run, under a name that no other data has there."""
    stored = {name: tables.stored_checksum(scored.run, name) for name in tables.corpus_names(scored.run)}
    if scored.models.first().word_measures:
        corpus = without_other_definitions(corpus)
    checksum = corpus.checksum()
    for own in scored.training_corpora:
        if stored[own.name] == checksum:
            return own.name
    if stored.get(corpus.name, checksum) != checksum:
        corpus = dataclasses.replace(corpus, name=f"{corpus.name}_{checksum[:6]}")
        say(f"The run has other data of that name. These scores go under {corpus.name}.")
    if shared := _check(scored, corpus):
        say(
            f"{shared:,} sentences of {corpus.name}, or translations of them, are in the training data. "
            "No model is scored on those that it has seen."
        )
    tables.save_corpus(scored.run, corpus)
    return corpus.name


def _check(scored: ScoredRun, corpus: Corpus) -> int:
    """Refuses a corpus that cannot be scored. Returns how many of its sentences some model has seen."""
    model = scored.models.first()
    by_sentence = {measure.name for measure in model.measures} & set(corpus.measures)
    if not by_sentence and not set(model.word_measures) & set(corpus.measures_at(Level.WORD)):
        known = ", ".join(dict.fromkeys(measure.recorded_name for measure in model.measures))
        raise CogjaxError(f"The model predicts {known}, and {corpus.name} has none of them.")
    scorable = np.array(list(scored.scorable(corpus).values()))
    if not scorable.any():
        remedy = "Train the other folds."
        if not scored.training_corpora:
            remedy = "See `cogjax benchmark`, or cross-validate with `cogjax train --recipe words`."
        raise CogjaxError(f"The model has seen every text of {corpus.name}, or a translation of it. {remedy}")
    scored.models.pretrained.tokenizer(Pool.of([corpus]).texts())  # refuses what is too long
    return int((~scorable.all(0)).sum())
