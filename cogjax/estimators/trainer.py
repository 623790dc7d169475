"""The one trainer: it fits a recipe to each of the splits that a splitter has made."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cogjax.corpora.corpus import Corpus
from cogjax.estimators.base import ENCODER, Estimator
from cogjax.estimators.fine_tuned import FineTuned
from cogjax.estimators.pool import Pool
from cogjax.estimators.recipes import Recipe, RidgeRecipe
from cogjax.estimators.ridge.training import fit_ridges
from cogjax.estimators.splits import TRAIN, VALIDATION, Split
from cogjax.fine_tuning.batches import Examples
from cogjax.fine_tuning.loop import FoldTrainer, Task
from cogjax.fine_tuning.recipe import FineTuningRecipe
from cogjax.fine_tuning.schedule import train_folds
from cogjax.fine_tuning.step import Step
from cogjax.inputs.extraction import Extractor, WordInputs
from cogjax.inputs.states import EncoderStates
from cogjax.inputs.surprisal import Surprisal
from cogjax.model.packing import padded_mean
from cogjax.model.pretrained import Pretrained
from cogjax.model.regressor import RegressorConfig
from cogjax.model.runtime import resolve_precision
from cogjax.progress import progress_bar
from cogjax_schemas.measures import Level

CHECKPOINT = "checkpoint.safetensors"


class Fitted(NamedTuple):
    split: Split
    estimators: dict[str, Estimator]
    history: dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Trainer:
    recipe: Recipe
    pretrained: Pretrained
    precision: str = "auto"
    seed: int = 42
    language_model: Surprisal | None = None  # for the corpora that bring no surprisal
    workspace: Path = Path()  # fine-tuning keeps a CHECKPOINT in a folder of each split's name

    def fit(
        self,
        corpora: Sequence[Corpus],
        splits: Sequence[Split],
        extract: Callable[[Corpus], Iterable[WordInputs]] | None = None,
    ) -> Iterator[Fitted]:
        """Each split as soon as it is finished. `extract` is for a caller that holds the inputs already."""
        if not splits:
            return
        if isinstance(self.recipe, FineTuningRecipe):
            yield from self._fine_tune(
                self.recipe, Pool.of(corpora), {split.number: split for split in splits}
            )
            return
        ridges = fit_ridges(self.recipe, corpora, splits, extract or self.extract)
        for split, models in zip(splits, ridges, strict=True):
            yield Fitted(split, dict(models), {})

    def encoder(self) -> EncoderStates:
        return EncoderStates(self.pretrained, self.recipe.depth, self.precision, cached=True)

    def extract(self, corpus: Corpus) -> Iterator[WordInputs]:
        """The corpus as a ridge's recipe reads it."""
        assert isinstance(self.recipe, RidgeRecipe)
        # Sums over sentences say too little about surprisal.
        language_model = self.language_model if corpus.measures_at(Level.WORD) else None
        extractor = Extractor(self.recipe.all_inputs(), self.encoder(), language_model)
        with progress_bar(
            f"Reading {corpus.name}", total=corpus.texts.height, unit="sentence", delay=2
        ) as bar:
            for part in extractor.extract(corpus.texts, in_context=True):
                yield part
                bar.update(len(part.sentence_rows))

    def _fine_tune(self, recipe: FineTuningRecipe, pool: Pool, splits: dict[int, Split]) -> Iterator[Fitted]:
        pretrained = self.pretrained
        subwords = pretrained.tokenizer(pool.texts())
        sentences = [padded_mean(ids, pretrained.config.pad_token_id) for ids in subwords]
        config = RegressorConfig(pretrained.config, len(pool.measures), resolve_precision(self.precision))
        vocabulary = np.unique(np.concatenate([sentence.ids for sentence in sentences]))
        task = Task(
            pretrained, Step(config, recipe.weight_decay, recipe.clip_norm), recipe, vocabulary, self.seed
        )

        def begin(number: int) -> FoldTrainer:
            split, scale = splits[number], pool.scale(splits[number])
            z_scores = ((pool.labels - scale.means) / scale.deviations).astype(np.float32)
            training, validation = (
                Examples([sentences[row] for row in rows], z_scores[rows])
                for rows in (np.flatnonzero(split.pooled(role)) for role in (TRAIN, VALIDATION))
            )
            return FoldTrainer(task, number, training, validation, self.workspace / split.name / CHECKPOINT)

        for finished in train_folds(task, list(splits), begin):
            split, weights = splits[finished.fold], finished.best | {"vocabulary": vocabulary}
            model = FineTuned(pool.scale(split), weights.copy, pretrained, self.precision)
            yield Fitted(split, {ENCODER: model}, dataclasses.asdict(finished.history))
