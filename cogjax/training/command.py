"""`cogjax train`: cross-validated training, resumable at any point."""

import contextlib
import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from cogjax.calibration.command import redo_calibration
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.registry import companions, file_checksums
from cogjax.estimators.recipes import AnyRecipe, Recipe, WordRecipe, get_recipe
from cogjax.evaluation.command import predict_and_score
from cogjax.evaluation.holdout import text_groups
from cogjax.evaluation.pool import Pool
from cogjax.evaluation.splitters import TRAIN, VALIDATION, assign_roles
from cogjax.fine_tuning import hosts
from cogjax.importing.loading import CorpusSource, load_corpus
from cogjax.model import runtime
from cogjax.model.devices import unused_accelerator
from cogjax.model.pretrained import Pretrained
from cogjax.model.process import tune_process
from cogjax.progress import say
from cogjax.runs import tables
from cogjax.runs.folder import Run, Settings, is_finished
from cogjax.runs.probes import discard_other_models_probes
from cogjax.training.fine_tuned import fine_tune
from cogjax.training.word_costs import Wanted, fit_word_costs
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level
from cogjax_schemas.names import DEFAULT_CORPUS, DEFAULT_MODEL, DEFAULT_RUN


def train(
    run: str | Path = DEFAULT_RUN,
    *,
    corpus: CorpusSource | Sequence[CorpusSource] = DEFAULT_CORPUS,
    recipe: str = "paper",
    model: str | Path = DEFAULT_MODEL,
    folds: int = 5,
    only_fold: int | None = None,
    seed: int = 42,
    precision: str = "auto",
    max_steps: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    epochs: int | None = None,
    warmup: float | None = None,
    weight_decay: float | None = None,
    clip_norm: float | None = None,
    validate_every: int | None = None,
    patience: int | None = None,
    min_gain: float | None = None,
    ridge_penalty: float | None = None,
) -> pl.DataFrame:
    """Train the folds that `run` still lacks on one corpus or several, score them, and return the scores.

    The settings from `max_steps` on replace the recipe's. A run on GECO is also scored on MECO. On several
    hosts, only the first one gets scores back.
    """
    chosen = get_recipe(
        recipe,
        max_steps=max_steps,
        learning_rate=learning_rate,
        batch_size=batch_size,
        epochs=epochs,
        warmup=warmup,
        weight_decay=weight_decay,
        clip_norm=clip_norm,
        validate_every=validate_every,
        patience=patience,
        min_gain=min_gain,
        ridge_penalty=ridge_penalty,
    )
    if not 0 <= seed < 2**32:
        raise CogjaxError(f"The seed must be from 0 to {2**32 - 1}, and is {seed}.")
    if only_fold is not None and not 0 <= only_fold < folds:
        raise CogjaxError(f"With {folds} folds, --only-fold takes 0 to {folds - 1}, and not {only_fold}.")
    if isinstance(chosen, Recipe):
        tune_process()
    hosts.connect()
    sources = [corpus] if isinstance(corpus, str | Path | Corpus) else list(corpus)
    corpora, folder = _training_corpora(sources, chosen), Run(run, model)
    pretrained = _pretrained(folder, str(model))
    # A run goes on under the form of the revision that it started with.
    revision = folder.settings().model_revision if folder.exists() else pretrained.checksum
    names = tuple(own.name for own in corpora)
    settings = Settings(names, pretrained.name, revision, folds, seed, precision, chosen)
    wanted = [fold for fold in range(folds) if only_fold in (None, fold)]
    return _train(folder, settings, corpora, pretrained, wanted)


def _train(
    run: Run, settings: Settings, corpora: list[Corpus], pretrained: Pretrained, wanted: list[int]
) -> pl.DataFrame:
    fine_tunes = isinstance(settings.recipe, Recipe)
    precision = (runtime.resolve_precision if fine_tunes else runtime.inference_precision)(settings.precision)
    groups = text_groups(corpora)
    roles = _roles(run, settings, corpora, groups)
    # Loaded and checked now, so that a missing file stops the command before the training and not after it.
    others = [load_corpus(name) for name in companions(settings.corpora)]
    pool = Pool.of(corpora, roles)
    subwords = np.array(list(map(len, pretrained.tokenizer(pool.texts["text"].to_list()))))
    records = {fold: pool.record(fold, subwords) for fold in wanted}
    say(f"Device: {runtime.describe_devices()}, with {precision} products.")
    if advice := unused_accelerator():
        say(advice)
    with run.writing() if hosts.is_writer() else contextlib.nullcontext():
        if hosts.is_writer():
            checksums = file_checksums(corpus.name for corpus in (*corpora, *others))
            facts = {"device": runtime.describe_devices(), "product_precision": precision}
            _start(run, settings, corpora, roles, facts | {"source_checksums": checksums})
        missing = {fold: record for fold, record in records.items() if not is_finished(run.fold_folder(fold))}
        hosts.check_agreement(*(fold in missing for fold in range(settings.folds)))
        if missing and fine_tunes:
            fine_tune(run, settings, pool, pretrained, missing)
        hosts.disconnect()
        if not hosts.is_writer():
            return pl.DataFrame()
        if not fine_tunes:
            models = [Wanted(fold, run.fold_folder(fold), record) for fold, record in missing.items()]
            if _needs_final_model(run, settings, list(missing)):
                models.append(Wanted(None, run.final_folder, pool.record(None, subwords)))
            fit_word_costs(settings, corpora, roles, groups, pretrained, models)
        stored = tables.corpus_names(run)
        scores = predict_and_score(run, [other for other in others if other.name not in stored])[0]
        redo_calibration(run, has_new_folds=bool(missing))
        return scores


def _roles(run: Run, settings: Settings, corpora: list[Corpus], groups: list[list[str]]) -> list[np.ndarray]:
    """A run keeps the roles that it started with."""
    stored = tables.stored_roles(run) if tables.is_intact(tables.roles_path(run)) else {}
    shapes = {corpus.name: (settings.folds, corpus.sentences.height) for corpus in corpora}
    if {name: own.shape for name, own in stored.items()} == shapes:
        return [stored[corpus.name] for corpus in corpora]
    roles = assign_roles(groups, settings.folds, settings.seed)
    if isinstance(settings.recipe, WordRecipe):  # nothing is stopped early, so nothing is set aside
        roles = [np.where(own == VALIDATION, TRAIN, own) for own in roles]
    return roles


def _needs_final_model(run: Run, settings: Settings, fitting: list[int]) -> bool:
    """It learns from every text, and joins the run with its last fold."""
    others = (run.fold_folder(fold) for fold in range(settings.folds) if fold not in fitting)
    return all(map(is_finished, others)) and not is_finished(run.final_folder)


def _start(run: Run, settings: Settings, corpora: list[Corpus], roles: list[np.ndarray], facts: dict) -> None:
    if not run.exists():
        discard_other_models_probes(run, settings.model_revision)
    run.start(settings, facts)
    for corpus in corpora:
        if (
            corpus.name in tables.corpus_names(run)
            and tables.stored_checksum(run, corpus.name) != corpus.checksum()
        ):
            raise run.refusal(f"other data under the name {corpus.name}")
    tables.save_roles(run, corpora, roles)
    for corpus in corpora:
        tables.save_corpus(run, corpus)


def _pretrained(run: Run, name: str) -> Pretrained:
    """For an existing run, in the revision that it started from."""
    if run.exists() and name != run.settings().model and not Path(name).is_dir():
        raise run.refusal(f"other settings (model is {run.settings().model}, not {name})")
    return run.pretrained() if run.exists() else Pretrained(name)


def _training_corpora(sources: Sequence[CorpusSource], recipe: AnyRecipe) -> list[Corpus]:
    if not sources:
        raise CogjaxError("Training needs at least one corpus.")
    added = [name for name in recipe.adds if name not in sources]
    by_checksum: dict[str, Corpus] = {}
    for source in (*sources, *added):
        corpus = load_corpus(source)
        checksum = corpus.checksum()
        if checksum in by_checksum:
            say(f"{corpus.name} holds the same data as {by_checksum[checksum].name}, so it counts once.")
            continue
        if any(corpus.name.lower() == other.name.lower() for other in by_checksum.values()):
            corpus = dataclasses.replace(corpus, name=f"{corpus.name}_{checksum[:6]}")
            say(f"Two corpora have the same name. {source} goes under {corpus.name}.")
        if not corpus.measures_at(Level.SENTENCE) and not (
            isinstance(recipe, WordRecipe) and recipe.learns_words
        ):
            raise CogjaxError(f"{corpus.name} has measures only for single words. Use --recipe words.")
        by_checksum[checksum] = corpus
    return list(by_checksum.values())
