"""What every experiment on a trained run starts from: its corpora, and what each fold may be scored on."""

import functools
from collections.abc import Callable

import numpy as np
import polars as pl

from cogjax.corpora.alignment import letters
from cogjax.corpora.corpus import Corpus
from cogjax.evaluation.predictions import prediction_table
from cogjax.experiments.word_cost_fitting import learned_definition
from cogjax.prediction.predictors import Predictor, open_predictor
from cogjax.runs import tables
from cogjax.runs.fold import FoldRecord
from cogjax.runs.folder import Run
from cogjax.training.folds import TEST, TRAIN


class Stage:
    def __init__(self, run: Run) -> None:
        self.run, self.settings, self.folds = run, run.settings(), run.trained_folds()
        self.own = tables.stored_corpus(run, self.settings.corpus)
        self.records = {fold: FoldRecord.load(run.fold_folder(fold)) for fold in self.folds}
        self._roles = tables.stored_roles(run)
        self._contents: dict[str, pl.Series] = {}

    @functools.cached_property
    def predictor(self) -> Predictor:
        return open_predictor(self.run)

    def corpora(self) -> list[Corpus]:
        """The training corpus, then every other that the run was scored on."""
        names = [name for name in tables.corpus_names(self.run) if name != self.own.name]
        return [self.own, *(tables.stored_corpus(self.run, name) for name in names)]

    def training(self, fold: int) -> np.ndarray:
        return self._roles[fold] == TRAIN

    def scorable(self, corpus: Corpus, fold: int) -> np.ndarray:
        """The sentences that the fold neither trained nor validated on, in whichever corpus they are."""
        tested = self._roles[fold] == TEST
        if corpus.name == self.own.name:
            return tested
        return ~self._content(corpus).is_in(self._content(self.own).filter(~tested).implode()).to_numpy()

    def table(
        self,
        values: dict[str, np.ndarray],
        corpus: Corpus,
        chosen: np.ndarray,
        fold: int,
        own_only: bool = False,
    ) -> pl.DataFrame:
        """`own_only` says that the models learned from the training corpus alone, whatever the recipe."""
        learned = self.own.definition if own_only else learned_definition(self.settings.recipe, self.own)
        definition = None if corpus.name == self.own.name else learned
        return prediction_table(values, corpus, chosen, fold, self.records[fold], definition)

    def fill(
        self, experiment: str, corpus: Corpus, compute: Callable[[int, np.ndarray], pl.DataFrame]
    ) -> None:
        """Store `compute(fold, scorable)` for each fold that has no such predictions yet."""
        for fold in self.folds:
            path = tables.predictions_path(self.run, corpus.name, experiment, fold)
            if not path.exists() and (chosen := self.scorable(corpus, fold)).any():
                table = compute(fold, chosen)
                if table.height:
                    tables.save_predictions(path, table)

    def _content(self, corpus: Corpus) -> pl.Series:
        if corpus.name not in self._contents:
            texts = corpus.sentences["text"]
            self._contents[corpus.name] = pl.Series([letters(text) or text for text in texts])
        return self._contents[corpus.name]
