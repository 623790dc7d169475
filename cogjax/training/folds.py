"""Training the folds that a run folder still lacks, and then scoring them."""

import contextlib

import numpy as np
import polars as pl

from cogjax.calibration.command import redo_calibration
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.registry import companions, file_checksums
from cogjax.estimators.pool import Pool
from cogjax.estimators.splits import TRAIN, VALIDATION
from cogjax.estimators.trainer import CHECKPOINT, Trainer
from cogjax.evaluation.command import predict_and_score
from cogjax.evaluation.holdout import text_groups
from cogjax.evaluation.splitters import assign_roles, cross_validation
from cogjax.fine_tuning import hosts
from cogjax.fine_tuning.recipe import FineTuningRecipe
from cogjax.importing.loading import load_corpus
from cogjax.model import runtime
from cogjax.model.devices import unused_accelerator
from cogjax.model.pretrained import Pretrained
from cogjax.progress import say
from cogjax.runs import tables
from cogjax.runs.fold import FoldRecord
from cogjax.runs.folder import Run, Settings, is_finished
from cogjax.runs.models import save_estimators
from cogjax.runs.probes import discard_other_models_probes


def train_folds(
    run: Run, settings: Settings, corpora: list[Corpus], pretrained: Pretrained, wanted: list[int]
) -> pl.DataFrame:
    """All the run's scores, or an empty table on any host but the first."""
    fine_tunes = isinstance(settings.recipe, FineTuningRecipe)
    precision = (runtime.resolve_precision if fine_tunes else runtime.inference_precision)(settings.precision)
    groups = text_groups(corpora)
    roles = _roles(run, settings, corpora, groups, validates=fine_tunes)
    *folds, final = cross_validation(roles, groups)
    # All is loaded and checked now, so that a fault stops the command before the training and not after it.
    others = [load_corpus(name) for name in companions(settings.corpora)]
    pool = Pool.of(corpora)
    subwords = np.array(list(map(len, pretrained.tokenizer(pool.texts()))))
    scales = {split: pool.scale(split) for split in [*(folds[fold] for fold in wanted), final]}
    say(f"Device: {runtime.describe_devices()}, with {precision} products.")
    if advice := unused_accelerator():
        say(advice)
    with run.writing() if hosts.is_writer() else contextlib.nullcontext():
        if hosts.is_writer():
            checksums = file_checksums(corpus.name for corpus in (*corpora, *others))
            facts = {"device": runtime.describe_devices(), "product_precision": precision}
            _start(run, settings, corpora, roles, facts | {"source_checksums": checksums})
        unfinished = [split for split in folds if not is_finished(run.path / split.name)]
        splits = [split for split in unfinished if split.number in wanted]
        hosts.check_agreement(*(split in splits for split in folds))
        has_new_folds = bool(splits)
        # A ridge that learns from every text joins the run with its last fold.
        if not fine_tunes and splits == unfinished and not is_finished(run.final_folder):
            splits.append(final)
        trainer = Trainer(settings.recipe, pretrained, settings.precision, settings.seed, workspace=run.path)
        for split, estimators, history in trainer.fit(corpora, splits):
            if hosts.is_writer():
                record = FoldRecord(scales[split], int(subwords[split.pooled(TRAIN)].max()), history)
                save_estimators(run.path / split.name, estimators, record)
                (run.path / split.name / CHECKPOINT).unlink(missing_ok=True)
        hosts.disconnect()
        if not hosts.is_writer():
            return pl.DataFrame()
        stored = tables.corpus_names(run)
        scores = predict_and_score(run, [other for other in others if other.name not in stored])[0]
        redo_calibration(run, has_new_folds=has_new_folds)
        return scores


def _roles(
    run: Run, settings: Settings, corpora: list[Corpus], groups: list[list[str]], *, validates: bool
) -> dict[str, np.ndarray]:
    """A run keeps the roles that it started with."""
    stored = tables.stored_roles(run) if tables.is_intact(tables.roles_path(run)) else {}
    shapes = {corpus.name: (settings.folds, corpus.sentences.height) for corpus in corpora}
    if {name: own.shape for name, own in stored.items()} == shapes:
        return {name: stored[name] for name in shapes}
    roles = assign_roles(groups, settings.folds, settings.seed)
    if not validates:
        roles = [np.where(own == VALIDATION, TRAIN, own) for own in roles]
    return dict(zip(shapes, roles, strict=True))


def _start(
    run: Run, settings: Settings, corpora: list[Corpus], roles: dict[str, np.ndarray], facts: dict
) -> None:
    if not run.exists():
        discard_other_models_probes(run, settings.model_revision)
    run.start(settings, facts)
    stored = tables.corpus_names(run)
    for corpus in corpora:
        if corpus.name in stored and tables.stored_checksum(run, corpus.name) != corpus.checksum():
            raise run.refusal(f"other data under the name {corpus.name}")
    tables.save_roles(run, corpora, roles)
    for corpus in corpora:
        tables.save_corpus(run, corpus)
