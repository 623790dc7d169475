"""Everything that a run folder holds, ready to look up."""

import functools
from typing import Any

import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.evaluation.scalings import scaled
from cogjax.evaluation.scoring import fold_means
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import SENTENCE_KEY


class Results:
    """`own` is the training corpus. `target` is the one that the figures show: MECO if the run has it."""

    def __init__(self, run: Run) -> None:
        self.run, self.settings, self.folds = run, run.settings(), run.trained_folds()
        self.scores, self.intervals, self.ceilings, self.probes, self.correlations = (
            tables.stored_result(run, name)
            for name in ("scores", "intervals", "ceilings", "probes", "correlations")
        )
        if self.scores.is_empty():
            raise CogjaxError(f"{run.path} has no scores yet. Run: cogjax evaluate --run {run.path}")
        self.means = fold_means(self.scores)
        names = [name for name in tables.corpus_names(run) if name in self.scores["corpus"]]
        names.sort(key=lambda name: (name != self.settings.corpus, name != "meco"))
        self.corpora = [tables.stored_corpus(run, name) for name in names]
        self.own, self.target = self.corpora[0], self.corpora[:2][-1]
        self.measures = [name for name in self.target.measures if name in self.own.measures]
        self.lead = "total_duration" if "total_duration" in self.measures else self.measures[0]
        self.languages = languages_of(self.target)
        self.has_paper = (self.own.name, self.target.name) == ("geco", "meco")

    def by_language(self, measure: str, metric: str, **series: Any) -> dict[str, tuple[float, float | None]]:
        """The target's mean and deviation over folds; by default the encoder's, under paper scaling."""
        chosen = {
            "model": "encoder",
            "corpus": self.target.name,
            "condition": "normal",
            "scaling": "paper",
        } | series
        rows = self.means.filter(measure=measure, metric=metric, **chosen).drop_nulls("value")
        return {row[0]: row[1:] for row in rows.select("language", "value", "deviation").iter_rows()}

    @functools.cached_property
    def predictions(self) -> pl.DataFrame:
        stored = tables.stored_predictions(self.run, self.target.name)
        return stored.filter(model="encoder", condition="normal", measure=self.lead)

    @functools.cached_property
    def sentences(self) -> pl.DataFrame:
        """The target's sentences, with the lead measure's `truth`, `native` and `paper` values."""
        rows = scaled(self.predictions.filter(corpus=self.target.name), self.target, calibrate=False)
        values = (pl.col("value").filter(scaling=name).mean().alias(name) for name in ("native", "paper"))
        means = rows.group_by(SENTENCE_KEY).agg(pl.col("truth").first(), *values).collect()
        return self.target.sentences.select(*SENTENCE_KEY, "text").join(
            means, SENTENCE_KEY, maintain_order="left"
        )


def languages_of(corpus: Corpus) -> list[str]:
    return corpus.sentences["language"].unique(maintain_order=True).to_list()
