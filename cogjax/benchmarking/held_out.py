"""Each corpus's predictions, by models that never saw it."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.corpora.registry import PUBLIC
from cogjax.estimators.base import ENCODER, LITE, TEXTBOOK, Estimator
from cogjax.estimators.splits import FINAL, TEST, Split
from cogjax.estimators.trainer import Trainer
from cogjax.evaluation import holdout
from cogjax.evaluation.series import ALONE, Gathering, Series, series_of
from cogjax.evaluation.splitters import leave_one_corpus_out, without_corpus
from cogjax_schemas.measures import Level


class HeldOutCorpora:
    """It fits a model without each corpus, and a final one. The latter serves for those that never train."""

    def __init__(self, trainer: Trainer, corpora: Sequence[Corpus]) -> None:
        self.trainer, self.corpora = trainer, corpora
        self.training = [corpus for corpus in corpora if not _is_scoring_only(corpus)]
        self.parts = {corpus.name: list(trainer.extract(corpus)) for corpus in corpora}
        self.splits = leave_one_corpus_out(self.training)
        fitted = trainer.fit(self.training, self.splits, extract=lambda corpus: self.parts[corpus.name])
        self.estimators = {own.split.name: own.estimators for own in fitted}

    def without(self, corpus: Corpus | None) -> dict[str, Estimator]:
        """The estimators that saw none of that corpus."""
        is_training = any(own is corpus for own in self.training)
        return self.estimators[without_corpus(corpus.name) if corpus and is_training else FINAL]

    def predictions(self, corpus: Corpus) -> pl.DataFrame:
        plans = [(self.estimators[split.name], _tested(split, corpus)) for split in self.splits]
        plans = [(estimators, sentences) for estimators, sentences in plans if sentences.any()]
        seen = holdout.seen_marks(holdout.marks(other) for other in self.training if other is not corpus)
        unseen = holdout.is_unseen(holdout.marks(corpus), seen)
        return self._predictions(corpus, plans or [(self.without(None), unseen)], unseen)

    def fitted_predictions(self, corpus: Corpus) -> pl.DataFrame:
        """By the final model, which may have learned from it. They are never scored."""
        everything = np.ones(corpus.sentences.height, bool)
        return self._predictions(corpus, [(self.without(None), everything)], everything)

    def words(self, corpus: Corpus, *, without: Corpus | None, design: str = ENCODER) -> pl.DataFrame:
        """What `predict_words` would give for the corpus's texts, by the model that never saw `without`."""
        model = self.without(without)[design]
        return pl.concat(
            model.word_rows(part, model.predict(part, ALONE)) for part in self.parts[corpus.name]
        )

    def _predictions(
        self, corpus: Corpus, plans: Sequence[tuple[dict[str, Estimator], np.ndarray]], chosen: np.ndarray
    ) -> pl.DataFrame:
        parts = self.parts[corpus.name]
        has_surprisal = any(part.facts["surprisal"].count() for part in parts)
        tables: list[pl.DataFrame] = []
        for level in (Level.SENTENCE, Level.WORD):
            gathering = Gathering(corpus, level, chosen)
            for estimators, sentences in plans:
                series = series_of(estimators, level, with_surprisal=has_surprisal)
                series |= {name: Series(estimators[name], ALONE) for name in (LITE, TEXTBOOK)}
                gathering.plan(series, sentences)
            for part in parts:
                gathering.add(part)
            tables += gathering.tables(level, fold=0, trained_on_it=False)
        return pl.concat(tables).filter("comparable")


def _tested(split: Split, corpus: Corpus) -> np.ndarray:
    return split.roles.get(corpus.name, np.full(corpus.sentences.height, None)) == TEST


def _is_scoring_only(corpus: Corpus) -> bool:
    return corpus.name in PUBLIC and PUBLIC[corpus.name].scoring_only
