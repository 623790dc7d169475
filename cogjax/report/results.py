"""What a run has scored: each corpus, with its recordings beside what the model predicted for them."""

import functools

import polars as pl

from cogjax.corpora.registry import companions
from cogjax.report.labels import label, lead_measure
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import MEASURES, Level
from cogjax_schemas.names import SENTENCE_KEY, WORD_KEY

_KEYS = {Level.WORD: WORD_KEY, Level.SENTENCE: SENTENCE_KEY}


class Results:
    """`corpora` are those with scores. The ones that the user has added come first."""

    def __init__(self, run: Run) -> None:
        self.run, self.settings = run, run.settings()
        self.scores, self.intervals, self.ceilings = (
            tables.stored_result(run, name) for name in ("scores", "intervals", "ceilings")
        )
        if self.scores.is_empty():
            raise CogjaxError(f"{run.path} has no scores yet. Run: cogjax evaluate --run {run.path}")
        usual = [*companions(self.settings.corpora), *self.settings.corpora]
        added = [name for name in tables.corpus_names(run) if name not in usual]
        self.corpora = [Scored(self, name) for name in (*added, *usual) if name in self.scores["corpus"]]


class Scored:
    """`measures` are those with scores, for words and then for sentences, where the corpus has any."""

    def __init__(self, results: Results, name: str) -> None:
        self.corpus, self.title = tables.stored_corpus(results.run, name), label(name)
        self.is_training = name in results.settings.corpora and results.settings.folds > 0
        self.scores, self.intervals, self.ceilings = (
            table.filter(corpus=name) for table in (results.scores, results.intervals, results.ceilings)
        )
        self.languages = self.corpus.sentences["language"].unique(maintain_order=True).to_list()
        self.measures: dict[Level, list[str]] = {}
        for level in _KEYS:
            scored = set(self.intervals.filter(level=level.value)["measure"])
            if scored:
                self.measures[level] = [measure for measure in MEASURES if measure in scored]
        self.finest = next(iter(self.measures))
        self._stored = tables.stored_predictions(results.run, self.corpus, "transfer-*")
        self.fit = functools.cache(self._fit)

    def lead(self, level: Level) -> str:
        return lead_measure(self.measures[level])

    def r2(self, level: Level, **chosen: str) -> pl.DataFrame:
        """Squared correlations, with their intervals and gains."""
        return self.intervals.filter(level=level.value, scaling="native", metric="pearson_r2", **chosen)

    def by_model(self, level: Level, measure: str) -> dict[str, dict]:
        """Each model's row of `r2`, for the mean over languages."""
        return self.r2(level, language="all", measure=measure).rows_by_key("model", named=True, unique=True)

    def ceiling(self, level: Level, measure: str, language: str = "all") -> float | None:
        rows = self.ceilings.filter(level=level.value, measure=measure)
        own = rows if language == "all" else rows.filter(language=language)
        return own.select(pl.col("ceiling").mean()).item()

    def predictions(self, level: Level) -> pl.LazyFrame:
        """Each fold's, for the lead measure, beside the `truth`."""
        own = self._stored.filter(model="encoder", condition="normal")
        return tables.with_truth(own, self.corpus, level, self.lead(level))

    def _fit(self, level: Level) -> pl.DataFrame:
        """Every word or sentence in reading order, with `recorded` and `predicted` where it was scored."""
        key = _KEYS[level]
        folds = self.predictions(level).group_by(key)
        means = folds.agg(recorded=pl.col("truth").first(), predicted=pl.col("predicted").mean()).collect()
        rows = self.corpus.table(level).select(*key, "word" if level is Level.WORD else "text")
        return rows.join(means, key, how="left", maintain_order="left")

    @functools.cached_property
    def readers(self) -> pl.DataFrame | None:
        """Each reader's `time`, as a multiple of what was predicted for the text that they read."""
        recordings = {Level.SENTENCE: self.corpus.readings, Level.WORD: self.corpus.word_readings}
        for level, readings in recordings.items():
            if readings is None or level not in self.measures:
                continue
            measure, key = self.lead(level), _KEYS[level]
            if measure not in readings.columns or MEASURES[measure].unit == "share":
                continue
            rows = readings.select("reader", *key, own=measure).join(self.fit(level), key).drop_nulls()
            sums = rows.group_by("language", "reader").agg(pl.col("own", "predicted").sum(), read=pl.len())
            times = sums.filter(pl.col("predicted") > 0).select(
                "language",
                "reader",
                "read",
                time=pl.col("own") / pl.col("predicted"),
                level=pl.lit(level.value),
                measure=pl.lit(measure),
            )
            if times.height:
                return times.sort("language", "time", "reader")
        return None
