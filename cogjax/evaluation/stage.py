"""What every experiment on a trained run starts from: its corpora, and what each fold may be scored on."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.estimators.recipes import WordRecipe
from cogjax.evaluation import holdout
from cogjax.evaluation.pool import Pool
from cogjax.evaluation.predictions import Scale
from cogjax.evaluation.splitters import TEST
from cogjax.prediction.predictors import Predictor, open_predictor
from cogjax.runs import tables
from cogjax.runs.fold import FoldRecord
from cogjax.runs.folder import Run

SEEN = "seen.parquet"  # beside a model that comes without its corpora
Chosen = dict[int, np.ndarray]  # for each fold, the sentences to predict
FoldTables = Iterator[tuple[int, Iterable[pl.DataFrame]]]


class Stage:
    def __init__(self, run: Run) -> None:
        self.run, self.settings, self.folders = run, run.settings(), run.scored_models()
        self.folds = list(self.folders)
        self.records = {fold: FoldRecord.load(folder) for fold, folder in self.folders.items()}
        self._roles = tables.stored_roles(run)
        self._corpus = functools.cache(functools.partial(tables.stored_corpus, run))
        stored = tables.corpus_names(run) if self._roles else []
        self.training_corpora = [self._corpus(name) for name in self.settings.corpora if name in stored]
        self._seen = functools.cache(self._seen_by)
        self._training_marks = {corpus.name: holdout.marks(corpus) for corpus in self.training_corpora}

    @functools.cached_property
    def predictor(self) -> Predictor:
        """Its models are in the order of `folds`."""
        return open_predictor(self.run, list(self.folders.values()), cached=True)

    @functools.cached_property
    def pool(self) -> Pool:
        split = [corpus for corpus in self.training_corpora if self.is_split(corpus)]
        return Pool.of(split, [self._roles[corpus.name] for corpus in split])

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
        if isinstance(self.settings.recipe, WordRecipe) and len(self.settings.corpora) > 1:
            return None
        record = self.records[fold]
        return Scale.of(record.measures, record.means, record.deviations)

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
