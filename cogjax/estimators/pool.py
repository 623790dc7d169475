"""The sentences of several training corpora, as one table of labels."""

import dataclasses
from collections.abc import Sequence

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.estimators.fine_tuned import LabelScale
from cogjax.estimators.splits import TRAIN, Split
from cogjax.text.word_table import WordTable
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level, Measure, in_order


@dataclasses.dataclass(frozen=True)
class Pool:
    sentences: pl.DataFrame
    measures: list[Measure]  # every one that any corpus has, once per definition
    labels: np.ndarray  # (sentences, measures), NaN where a corpus lacks the measure

    @staticmethod
    def of(corpora: Sequence[Corpus]) -> "Pool":
        measures = in_order(m for corpus in corpora for m in corpus.measures_at(Level.SENTENCE))
        return Pool(
            pl.concat(corpus.texts.select("language", "text", "words") for corpus in corpora),
            measures,
            np.concatenate([corpus.labels(Level.SENTENCE, measures) for corpus in corpora]),
        )

    def texts(self) -> list[str]:
        """As the models read them."""
        return WordTable.of(self.sentences).sentences["text"].to_list()

    def scale(self, split: Split) -> LabelScale:
        """Of the labels that the split trains on."""
        labels = self.labels[split.pooled(TRAIN)]
        found = [m for m, own in zip(self.measures, labels.T, strict=True) if not np.isnan(own).all()]
        check_measures(self.measures, found, split)
        deviations = [deviation or 1.0 for deviation in np.nanstd(labels, 0).tolist()]
        return LabelScale(self.measures, np.nanmean(labels, 0).tolist(), deviations)


def check_measures(wanted: Sequence[Measure], found: Sequence[Measure], split: Split) -> None:
    if lacking := [measure.name for measure in wanted if measure not in found]:
        raise CogjaxError(f"No training text of {split.name} has a {lacking[0]}. Remove that column.")
