"""The sentences of several training corpora, as one table of labels."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.evaluation.splitters import TRAIN
from cogjax.runs.fold import FoldRecord
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level, Measure, in_order


@dataclasses.dataclass(frozen=True)
class Pool:
    names: list[str]  # of the corpora
    texts: pl.DataFrame
    measures: list[Measure]  # every one that any corpus has, once per definition
    labels: np.ndarray  # (sentences, measures), NaN where a corpus lacks the measure
    roles: np.ndarray  # (folds, sentences)

    @staticmethod
    def of(corpora: Sequence[Corpus], roles: Sequence[np.ndarray]) -> "Pool":
        measures = in_order(m for corpus in corpora for m in corpus.measures_at(Level.SENTENCE))
        return Pool(
            [corpus.name for corpus in corpora],
            pl.concat(corpus.texts.select("text", "words") for corpus in corpora),
            measures,
            np.concatenate([corpus.labels(Level.SENTENCE, measures) for corpus in corpora]),
            np.concatenate(roles, axis=1),
        )

    def training(self, fold: int | None) -> np.ndarray:
        """The sentences that a fold trains on. Without a fold, all of them."""
        return np.ones(self.texts.height, bool) if fold is None else self.roles[fold] == TRAIN

    def record(self, fold: int | None, subwords: np.ndarray) -> FoldRecord:
        training = self.training(fold)
        record = FoldRecord.of(self.measures, self.labels[training], int(subwords[training].max()))
        check_measures(self.measures, record.measures, fold)
        return record


def check_measures(wanted: Sequence[Measure], found: Sequence[Measure], fold: int | None) -> None:
    if lacking := [measure.name for measure in wanted if measure not in found]:
        raise CogjaxError(f"No training text of fold {fold} has a {lacking[0]}. Remove that column.")
