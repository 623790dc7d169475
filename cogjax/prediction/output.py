"""From a model's estimates to the columns that `predict` adds to the user's rows."""

import dataclasses
from collections.abc import Mapping

import numpy as np
import polars as pl

from cogjax.calibration.bounds import Bounds, Margins, bounds_key, interval
from cogjax.calibration.stored import Fit, Population
from cogjax.prediction.estimates import Estimates
from cogjax.tables.stimuli import Chunk, refuse_clashes, repeated_rows
from cogjax_schemas.measures import Level, Measure
from cogjax_schemas.names import COVARIATES

_PREVIOUS = tuple(f"previous_{name}" for name in COVARIATES)
_NO_MARGINS = Margins(np.nan, np.nan)


@dataclasses.dataclass(frozen=True)
class Layout:
    """What the output shows."""

    level: Level
    shown: list[Measure]
    bounds: Bounds
    populations: Mapping[str, Population]
    fits: Mapping[str, Fit]  # by language, as the populations are
    longest_subwords: int
    with_surprisal: bool
    constants: dict[str, str]  # columns that say what the numbers mean

    def table(self, chunk: Chunk, sentences: pl.DataFrame, estimates: Estimates) -> pl.DataFrame:
        """`sentences` are the chunk's that have text, with their place there as `origin`."""
        about = sentences.select(
            "origin", "language", longer_than_training=estimates.sentences["subwords"] > self.longest_subwords
        )
        given = chunk.rows
        if self.level is Level.SENTENCE:
            rows = about.with_columns(estimates.sentences[own.key].alias(own.name) for own in self.shown)
            if chunk.links is not None:  # a sentence has no row of its own in a table of words
                given = chunk.sentences.select("text_id", "text")
        else:
            rows = self._words(about, estimates.words)
            if chunk.links is not None:
                rows = self._areas(rows, chunk.links)
        added = self._columns(rows, has_own_surprisal="surprisal" in sentences.columns)
        # A table of words may well bring such covariates, and then keeps its own.
        added = added.rename(
            {name: f"cogjax_{name}" for name in (*COVARIATES, *_PREVIOUS) if name in given}, strict=False
        )
        refuse_clashes(given, added.drop("origin").columns)
        every_row = pl.select(origin=pl.int_range(given.height).cast(added["origin"].dtype))
        added = every_row.join(added, "origin", "left", maintain_order="left_right")
        return repeated_rows(given, added["origin"]).hstack(added.drop("origin"))

    def _words(self, about: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
        sentence = pl.col("sentence")
        starts = pl.when(sentence.ne_missing(sentence.shift())).then(pl.int_range(pl.len())).forward_fill()
        rows = words.select(
            *(measure.name for measure in self.shown),
            "word",
            "surprisal",
            word_number=pl.int_range(pl.len()) - starts + 1,
            word_length=pl.col("characters").cast(pl.Int64),
            word_frequency=pl.when(pl.col("readable") > 0).then("zipf"),
            frequency_estimated=pl.when(pl.col("zipf").is_not_null()).then("zipf_is_estimated"),
        )
        rows = rows.with_columns(
            pl.when(pl.col("word_number") > 1).then(pl.col(name).shift()).alias(previous)
            for name, previous in zip(COVARIATES, _PREVIOUS, strict=True)
        )
        return about[words["sentence"]].hstack(rows)

    def _areas(self, words: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
        """One row per row of a word table. An area of several words has only what adds up over them."""
        keyed = words.with_columns(sentence=pl.col("origin").cast(pl.Int64), word=pl.col("word_number") - 1)
        rows = links.cast(pl.Int64).join(
            keyed.drop("origin", "word_number"), ["sentence", "word"], maintain_order="left"
        )
        rows = rows.drop("sentence", "word")
        several = pl.col("origin").is_duplicated()
        summed = ["word_length", "surprisal", *(measure.name for measure in self.shown if measure.adds_up)]
        areas = rows.filter(several).group_by("origin")
        sums = areas.agg(
            *(pl.when(pl.col(name).null_count() == 0).then(pl.col(name).sum()) for name in summed),
            pl.col("language", "longer_than_training", *_PREVIOUS).first(),
        )
        return pl.concat([rows.filter(~several), sums], how="diagonal")

    def _columns(self, rows: pl.DataFrame, *, has_own_surprisal: bool) -> pl.DataFrame:
        predicted, intervals = {}, {}
        for measure in self.shown:
            values, name = rows[measure.name].to_numpy(), measure.recorded_name
            predicted[f"predicted_{name}"] = values
            intervals[f"low_{name}"], intervals[f"high_{name}"] = self._interval(
                values, measure, rows["language"]
            )
        numbers = pl.DataFrame(predicted | intervals).select(pl.all().round(3).fill_nan(None))
        covariates = []
        if self.level is Level.WORD:
            covariates = ["word_length", "word_frequency", "frequency_estimated"]
            if self.with_surprisal:
                covariates.append("surprisal")
            covariates += ["previous_word_length", "previous_word_frequency"]
            if self.with_surprisal or has_own_surprisal:
                covariates.append("previous_surprisal")
        language = pl.col("language").cast(pl.String)
        flags = {"calibrated": language.is_in(list(self.populations)).fill_null(False)}
        if self.populations:
            fitted = {
                code: " ".join(m.recorded_name for m in self.shown if m.key in population.measures)
                for code, population in self.populations.items()
            }
            flags["calibrated_measures"] = language.replace_strict(
                fitted, default=None, return_dtype=pl.String
            )
        return rows.with_columns(pl.col(pl.Float64).round(3)).select(
            "origin",
            *(name for name in ("word_number", "word") if name in rows.columns),
            *numbers,
            *covariates,
            *(pl.lit(value).alias(name) for name, value in self.constants.items()),
            "longer_than_training",
            **flags,
        )

    def _interval(
        self, values: np.ndarray, measure: Measure, languages: pl.Series
    ) -> tuple[np.ndarray, np.ndarray]:
        key = bounds_key(self.level, measure)
        low, high = interval(values, self.level, measure, self.bounds.get(key, _NO_MARGINS))
        for code, fit in self.fits.items():
            if margins := fit.bounds.get(key):
                own = languages.eq_missing(code).to_numpy()
                low[own], high[own] = interval(values[own], self.level, measure, margins)
        return low, high
