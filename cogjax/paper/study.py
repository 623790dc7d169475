"""What the paper's experiments have stored in a run, ready to look up."""

import functools
from typing import Any

import polars as pl

from cogjax.evaluation.scalings import scaled
from cogjax.evaluation.scoring import fold_means
from cogjax.report.results import Results, Scored
from cogjax.runs import tables
from cogjax_schemas.measures import Level
from cogjax_schemas.names import SENTENCE_KEY

_TRAINING, _TEST = "geco", "meco"  # the paper's corpora


def is_comparable(results: Results) -> bool:
    """Whether the run's scores can stand beside the paper's."""
    return list(results.settings.corpora) == [_TRAINING] and _TEST in results.scores["corpus"]


class SentenceStudy:
    """What the paper's experiments, which are all about sentences, found on one `target` corpus.

    A run that is comparable with the paper takes its test corpus and its scaling. Any other stays in ms.
    """

    def __init__(self, results: Results, target: Scored) -> None:
        self.is_comparable, self._scored = is_comparable(results), target
        self.scaling = "paper" if self.is_comparable else "native"
        self.correlations = tables.stored_result(results.run, "correlations")
        self.target, self.languages = target.corpus, target.languages
        self.own = next((scored.corpus for scored in results.corpora if scored.is_training), self.target)
        self.measures, self.lead = target.measures[Level.SENTENCE], target.lead(Level.SENTENCE)
        self.other_measures = [name for name in self.measures if name != self.lead]
        self.scores = results.scores.filter(level=Level.SENTENCE.value)
        self._means = fold_means(self.scores)

    @staticmethod
    def of(results: Results) -> "SentenceStudy | None":
        candidates = [scored for scored in results.corpora if Level.SENTENCE in scored.measures]
        if is_comparable(results):
            candidates = [scored for scored in candidates if scored.corpus.name == _TEST]
        scrambled = results.scores.filter(condition="scrambled")["corpus"]
        candidates.sort(key=lambda scored: scored.corpus.name not in scrambled)
        return SentenceStudy(results, candidates[0]) if candidates else None

    def by_language(self, measure: str, metric: str, **series: Any) -> dict[str, tuple[float, float | None]]:
        """The target's mean and deviation over folds; by default the encoder's."""
        usual = {"model": "encoder", "corpus": self.target.name, "condition": "normal"}
        rows = self._means.filter(measure=measure, metric=metric, scaling=self.scaling, **usual | series)
        return rows.drop_nulls("value")["language", "value", "deviation"].rows_by_key("language", unique=True)

    @functools.cached_property
    def sentences(self) -> pl.DataFrame:
        """The target's sentences, with the lead measure's `truth` and its prediction in `paper` scaling."""
        rows = scaled(self._scored.predictions(Level.SENTENCE), self.target, calibrate=False)
        by_sentence = rows.filter(scaling="paper").group_by(SENTENCE_KEY)
        means = by_sentence.agg(pl.col("truth").first(), paper=pl.col("value").mean()).collect()
        texts = self.target.sentences.select(*SENTENCE_KEY, "text")
        return texts.join(means, SENTENCE_KEY, maintain_order="left")
