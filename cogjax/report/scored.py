"""One corpus of a run, with its recordings beside what the model predicted for them."""

import functools

import polars as pl

from cogjax.report.labels import label
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax_schemas.measures import MEASURES, Level
from cogjax_schemas.names import SENTENCE_KEY, WORD_KEY

_KEYS = {Level.WORD: WORD_KEY, Level.SENTENCE: SENTENCE_KEY}


class Scored:
    """`measures` are those with scores, for words and then for sentences, where the corpus has any."""

    def __init__(self, run: Run, name: str, intervals: pl.DataFrame, ceilings: pl.DataFrame) -> None:
        settings = run.settings()
        self.corpus, self.title = tables.stored_corpus(run, name), label(name)
        self.is_training = name in settings.corpora and settings.folds > 0
        self.intervals, self.ceilings = intervals.filter(corpus=name), ceilings.filter(corpus=name)
        self.languages = self.corpus.sentences["language"].unique(maintain_order=True).to_list()
        self.measures: dict[Level, list[str]] = {}
        for level in _KEYS:
            scored = set(self.intervals.filter(level=level.value)["measure"])
            if scored:
                self.measures[level] = [measure for measure in MEASURES if measure in scored]
        self.finest = next(iter(self.measures))
        self._stored = tables.stored_predictions(run, self.corpus, "transfer-*")
        self.fit = functools.cache(self._fit)

    def lead(self, level: Level) -> str:
        """The measure that stands for all where there is room for only one."""
        return "total_duration" if "total_duration" in self.measures[level] else self.measures[level][0]

    def r2(self, level: Level, **chosen: str) -> pl.DataFrame:
        """Squared correlations, with their intervals and gains."""
        return self.intervals.filter(level=level.value, scaling="native", metric="pearson_r2", **chosen)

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
