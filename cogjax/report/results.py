"""Everything that a run folder holds, ready to look up."""

import functools
from typing import Any

import polars as pl

from cogjax.corpora.naming import PAPER_TEST, mirrors_paper
from cogjax.corpora.registry import companions
from cogjax.evaluation.scalings import scaled
from cogjax.evaluation.scoring import fold_means
from cogjax.report.scored import Scored
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level
from cogjax_schemas.names import SENTENCE_KEY


class Results:
    """`corpora` are those with scores. The ones that the user has added come first."""

    def __init__(self, run: Run) -> None:
        self.run, self.settings, self.folds = run, run.settings(), list(run.scored_models())
        self.scores, self.intervals, self.ceilings, self.probes, self.correlations = (
            tables.stored_result(run, name)
            for name in ("scores", "intervals", "ceilings", "probes", "correlations")
        )
        if self.scores.is_empty():
            raise CogjaxError(f"{run.path} has no scores yet. Run: cogjax evaluate --run {run.path}")
        usual = [*companions(self.settings.corpora), *self.settings.corpora]
        added = [name for name in tables.corpus_names(run) if name not in usual]
        names = [name for name in (*added, *usual) if name in self.scores["corpus"]]
        self.corpora = [Scored(run, name, self.intervals, self.ceilings) for name in names]
        self.has_paper = mirrors_paper(self.settings.corpora, names)


class SentenceStudy:
    """What the paper's experiments, which are all about sentences, found on one `target` corpus.

    A run that is comparable with the paper takes its test corpus and its scaling. Any other stays in ms.
    """

    def __init__(self, results: Results, target: Scored) -> None:
        self.results, self.has_paper, self._scored = results, results.has_paper, target
        self.scaling = "paper" if results.has_paper else "native"
        self.target, self.languages = target.corpus, target.languages
        self.own = next((scored.corpus for scored in results.corpora if scored.is_training), self.target)
        self.measures, self.lead = target.measures[Level.SENTENCE], target.lead(Level.SENTENCE)
        self.scores = results.scores.filter(level=Level.SENTENCE.value)
        self._means = fold_means(self.scores)

    @staticmethod
    def of(results: Results) -> "SentenceStudy | None":
        candidates = [scored for scored in results.corpora if Level.SENTENCE in scored.measures]
        if results.has_paper:
            candidates = [scored for scored in candidates if scored.corpus.name == PAPER_TEST]
        scrambled = results.scores.filter(condition="scrambled")["corpus"]
        candidates.sort(key=lambda scored: scored.corpus.name not in scrambled)
        return SentenceStudy(results, candidates[0]) if candidates else None

    def by_language(self, measure: str, metric: str, **series: Any) -> dict[str, tuple[float, float | None]]:
        """The target's mean and deviation over folds; by default the encoder's."""
        usual = {"model": "encoder", "corpus": self.target.name, "condition": "normal"}
        rows = self._means.filter(measure=measure, metric=metric, scaling=self.scaling, **usual | series)
        return {row[0]: row[1:] for row in rows.drop_nulls("value")["language", "value", "deviation"].rows()}

    @functools.cached_property
    def sentences(self) -> pl.DataFrame:
        """The target's sentences, with the lead measure's `truth` and its prediction in `paper` scaling."""
        rows = scaled(self._scored.predictions(Level.SENTENCE), self.target, calibrate=False)
        by_sentence = rows.filter(scaling="paper").group_by(SENTENCE_KEY)
        means = by_sentence.agg(pl.col("truth").first(), paper=pl.col("value").mean()).collect()
        texts = self.target.sentences.select(*SENTENCE_KEY, "text")
        return texts.join(means, SENTENCE_KEY, maintain_order="left")
