"""From corpora to fine-tuned folds in a run folder."""

import dataclasses

import numpy as np

from cogjax.estimators.recipes import Recipe
from cogjax.evaluation.pool import Pool
from cogjax.evaluation.splitters import TRAIN, VALIDATION
from cogjax.files.tensors import write_tensors
from cogjax.fine_tuning import hosts
from cogjax.fine_tuning.batches import Examples
from cogjax.fine_tuning.loop import FoldTrainer, Task
from cogjax.fine_tuning.schedule import train_folds
from cogjax.fine_tuning.step import Step
from cogjax.model.packing import padded_mean
from cogjax.model.pretrained import Pretrained
from cogjax.model.regressor import RegressorConfig
from cogjax.model.runtime import resolve_precision
from cogjax.runs.fold import WEIGHTS, FoldRecord
from cogjax.runs.folder import Run, Settings


def fine_tune(
    run: Run, settings: Settings, pool: Pool, pretrained: Pretrained, records: dict[int, FoldRecord]
) -> None:
    recipe = settings.recipe
    assert isinstance(recipe, Recipe)
    subwords = pretrained.tokenizer(pool.texts["text"].to_list())
    sentences = [padded_mean(ids, pretrained.config.pad_token_id) for ids in subwords]
    config = RegressorConfig(pretrained.config, len(pool.measures), resolve_precision(settings.precision))
    vocabulary = np.unique(np.concatenate([sentence.ids for sentence in sentences]))
    task = Task(
        pretrained, Step(config, recipe.weight_decay, recipe.clip_norm), recipe, vocabulary, settings.seed
    )

    def begin(fold: int) -> FoldTrainer:
        targets = ((pool.labels - records[fold].means) / records[fold].deviations).astype(np.float32)
        training, validation = (
            Examples([sentences[index] for index in part], targets[part])
            for part in (np.flatnonzero(pool.roles[fold] == role) for role in (TRAIN, VALIDATION))
        )
        return FoldTrainer(task, fold, training, validation, run.fold_folder(fold) / "checkpoint.safetensors")

    for trainer in train_folds(task, list(records), begin):
        if hosts.is_writer():
            record = dataclasses.replace(records[trainer.fold], history=dataclasses.asdict(trainer.history))
            write_tensors(run.fold_folder(trainer.fold) / WEIGHTS, trainer.best | {"vocabulary": vocabulary})
            record.save(run.fold_folder(trainer.fold))
            trainer.checkpoint.unlink(missing_ok=True)
