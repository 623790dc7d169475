"""From a corpus to trained folds in a run folder."""

import dataclasses

import jax
import numpy as np

from cogjax.corpora.corpus import Corpus
from cogjax.model import runtime
from cogjax.model.packing import padded_mean
from cogjax.model.pretrained import Pretrained
from cogjax.model.regressor import RegressorConfig
from cogjax.progress import progress_bar, say
from cogjax.runs.fold import FoldRecord
from cogjax.runs.folder import Run
from cogjax.training.batches import Examples
from cogjax.training.folds import TRAIN, VALIDATION
from cogjax.training.loop import FoldTrainer, Task
from cogjax.training.step import Step


def fit_folds(run: Run, corpus: Corpus, pretrained: Pretrained, roles: np.ndarray, folds: list[int]) -> None:
    settings = run.settings()
    recipe = settings.recipe
    subwords = pretrained.tokenizer(corpus.sentences["text"].to_list())
    sentences = [padded_mean(ids, pretrained.config.pad_token_id) for ids in subwords]
    config = RegressorConfig(pretrained.config, len(corpus.measures), runtime.resolve_precision(settings.precision))
    vocabulary = np.unique(np.concatenate([s.ids for s in sentences]))
    task = Task(pretrained, Step(config, recipe.weight_decay, recipe.clip_norm), recipe, vocabulary, settings.seed)
    labels = corpus.labels()
    for fold in folds:
        training, validation = (np.flatnonzero(roles[fold] == role) for role in (TRAIN, VALIDATION))
        means, deviations = np.nanmean(labels[training], 0), np.nanstd(labels[training], 0)
        targets = ((labels - means) / deviations).astype(np.float32)
        parts = [Examples([sentences[i] for i in part], targets[part]) for part in (training, validation)]
        trainer = FoldTrainer(task, fold, *parts, run.fold_folder(fold) / "checkpoint.safetensors")
        with progress_bar(f"Fold {fold}", total=trainer.batches.total_steps, initial=trainer.history.step) as bar:
            while not trainer.finished:
                for batch in trainer.next_round():
                    trainer.state = jax.block_until_ready(task.step(trainer.state, batch))
                    bar.update()
                trainer.end_round()
                say(f"{trainer.history.step} {trainer.history.losses[-1]}")
        longest = max(len(subwords[i]) for i in training)
        record = FoldRecord(corpus.measures, means.tolist(), deviations.tolist(), longest, dataclasses.asdict(trainer.history))
        record.save(run.fold_folder(fold), trainer.best, vocabulary)
        trainer.checkpoint.unlink(missing_ok=True)
        del trainer
