"""A trained run as it is scored: its corpora, its estimators, and what each fold may be scored on."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.estimators.base import ENCODER, LENGTH, MEAN, Estimator
from cogjax.estimators.baselines import sentence_length, training_mean
from cogjax.estimators.pool import Pool
from cogjax.estimators.recipes import RidgeRecipe
from cogjax.estimators.splits import TEST, TRAIN
from cogjax.evaluation import holdout
from cogjax.evaluation.predictions import Scale
from cogjax.inputs import named
from cogjax.inputs.extraction import Extractor
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax.runs.models import StoredModels

SEEN = "seen.parquet"  # beside a model that comes without its corpora
Chosen = dict[int, np.ndarray]  # for each fold, the sentences to predict
FoldTables = Iterator[tuple[int, Iterable[pl.DataFrame]]]


class ScoredRun:
    def __init__(self, run: Run) -> None:
        self.run, self.settings, self.folders = run, run.settings(), run.scored_models()
        self.folds = list(self.folders)
        self._roles = tables.stored_roles(run)
        self._corpus = functools.cache(functools.partial(tables.stored_corpus, run))
        stored = tables.corpus_names(run) if self._roles else []
        self.training_corpora = [self._corpus(name) for name in self.settings.corpora if name in stored]
        self._seen = functools.cache(self._seen_by)
        self._training_marks = {corpus.name: holdout.marks(corpus) for corpus in self.training_corpora}

    @functools.cached_property
    def models(self) -> StoredModels:
        """In the order of `folds`."""
        return StoredModels(self.run, list(self.folders.values()), cached=True)

    @functools.cached_property
    def pool(self) -> Pool:
        return Pool.of([self._corpus(name) for name in self._roles])

    def training(self, fold: int) -> np.ndarray:
        """Which sentences of the pool the fold trained on."""
        return np.concatenate([roles[fold] for roles in self._roles.values()]) == TRAIN

    def estimators(self, fold: int) -> dict[str, Estimator]:
        """The fold's own, and the baselines that take no time to fit."""
        place = self.folds.index(fold)
        stored = dict(self.models.estimators[place])
        if LENGTH not in stored:
            counts, labels = (
                values[self.training(fold)] for values in (self._length_counts, self.pool.labels)
            )
            stored[LENGTH] = sentence_length(counts, labels, self.pool.measures)
        return stored | {MEAN: training_mean(self.models.records[place].scale, stored[ENCODER].measures)}

    @functools.cached_property
    def _length_counts(self) -> np.ndarray:
        parts = Extractor(named.LENGTH, self.models.encoder).extract(self.pool.sentences, in_context=False)
        return np.concatenate([part.per_sentence(part.values) for part in parts])

    def is_training(self, corpus: Corpus) -> bool:
        return corpus.name in self._training_marks

    def is_split(self, corpus: Corpus) -> bool:
        """Whether each fold tests its own part of it."""
        return corpus.name in self._roles

    def other_corpora(self) -> list[Corpus]:
        return [self._corpus(n) for n in tables.corpus_names(self.run) if n not in self._training_marks]

    def corpora(self) -> list[Corpus]:
        return [*self.training_corpora, *self.other_corpora()]

    def scorable(self, corpus: Corpus) -> Chosen:
        """For each fold, the sentences that it has not seen, in whichever corpus or translation."""
        if self.is_training(corpus) and not self.is_split(corpus):
            # Format 1 has a model for each part of this corpus, which saw none of that part.
            return dict.fromkeys(self.folds, np.ones(corpus.sentences.height, bool))
        marks = holdout.marks(corpus)
        return {fold: holdout.is_unseen(marks, self._seen(fold)) for fold in self.folds}

    def scale(self, fold: int) -> Scale | None:
        """Word costs from several corpora are at no one corpus's speed, so they have no such scale."""
        if isinstance(self.settings.recipe, RidgeRecipe) and len(self.settings.corpora) > 1:
            return None
        own = self.models.records[self.folds.index(fold)].scale
        return Scale.of(own.measures, own.means, own.deviations)

    def fill(self, experiment: str, corpus: Corpus, compute: Callable[[Chosen], FoldTables]) -> None:
        """Store what `compute` yields for the folds that have no such predictions yet."""
        paths = {
            fold: tables.predictions_path(self.run, corpus.name, experiment, fold) for fold in self.folds
        }
        if all(path.exists() for path in paths.values()):
            return
        missing = {
            fold: chosen
            for fold, chosen in self.scorable(corpus).items()
            if chosen.any() and not paths[fold].exists()
        }
        for fold, parts in compute(missing) if missing else ():
            remaining = iter(parts)
            if (first := next(remaining, None)) is not None:
                tables.save_predictions(paths[fold], itertools.chain([first], remaining))

    def _seen_by(self, fold: int) -> pl.Series:
        if not self.training_corpora:
            return tables.read_parquet(self.folders[fold] / SEEN).to_series()
        return holdout.seen_marks(
            marks.filter(self._roles[name][fold] != TEST) if name in self._roles else marks
            for name, marks in self._training_marks.items()
        )
