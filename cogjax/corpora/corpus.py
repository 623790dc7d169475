"""A corpus in memory: sentence means, and whatever is known below them."""

import dataclasses
import functools
import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from cogjax.corpora.naming import is_simulated
from cogjax.text.words import with_words
from cogjax_schemas import tables
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import (
    IF_FIXATED,
    MEASURES,
    SENTENCE_MEASURES,
    WORD_MEASURES,
    WORD_SUM,
    Level,
    Measure,
)
from cogjax_schemas.names import SENTENCE_KEY, WORD_KEY
from cogjax_schemas.validation import validate

CONTRACTS = {
    "sentences": tables.Sentences,
    "readings": tables.Readings,
    "words": tables.Words,
    "word_readings": tables.WordReadings,
    "fixations": tables.Fixations,
}


@dataclasses.dataclass
class Corpus:
    name: str
    definition: str  # of the sentences' first-pass and regression duration; see `Measure`
    sentences: pl.DataFrame
    readings: pl.DataFrame | None = None
    words: pl.DataFrame | None = None
    word_readings: pl.DataFrame | None = None
    split_unit: str = "text"  # what a fold holds out whole: a text, or a sentence
    fixations: pl.DataFrame | None = None  # in the order of time; a trial is one reader on one text

    def __post_init__(self) -> None:
        for part, table in self.tables().items():
            setattr(self, part, validate(CONTRACTS[part], table, f"The {part} table of {self.name}"))
        if not self.measures and not _filled(self.words, WORD_MEASURES):
            raise CogjaxError(f"{self.name} has no values for any of {', '.join(WORD_MEASURES)}.")

    def tables(self) -> dict[str, pl.DataFrame]:
        return {part: table for part in CONTRACTS if (table := getattr(self, part)) is not None}

    def facts(self) -> dict[str, Any]:
        """Everything but the name and the tables."""
        return {"definition": self.definition, "split_unit": self.split_unit}

    @property
    def measures(self) -> list[str]:
        """The sentences' measures that have at least one value."""
        return _filled(self.sentences, SENTENCE_MEASURES)

    @property
    def is_simulated(self) -> bool:
        return is_simulated(self.name)

    def labels(self, level: Level, measures: Sequence[Measure]) -> np.ndarray:
        """Shape (rows, measures), with NaN where the corpus has no value by that definition."""
        table, recorded = self.table(level), self.measures_at(level)
        labels = np.full((table.height, len(measures)), np.nan)
        for column, measure in enumerate(measures):
            if measure in recorded:
                labels[:, column] = table[measure.name].to_numpy()
        return labels

    def sentence_of_rows(self, level: Level) -> np.ndarray:
        """For each row of `table(level)`, the index of its sentence."""
        sentences = np.arange(self.sentences.height)
        return np.repeat(sentences, self.texts["words"].list.len()) if level is Level.WORD else sentences

    def measures_at(self, level: Level) -> list[Measure]:
        definition = self.definition if level is Level.SENTENCE else WORD_SUM
        return [MEASURES[name].defined_as(definition) for name in _filled(self.table(level), tuple(MEASURES))]

    def table(self, level: Level) -> pl.DataFrame:
        """The labels at one level, with a row for every sentence or every word, in reading order."""
        if level is Level.SENTENCE:
            return self.sentences.drop(set(MEASURES) - set(SENTENCE_MEASURES), strict=False)
        if level is Level.WORD:
            return self._word_table
        differing = [m.name for m in self.measures_at(Level.SENTENCE) if m.definition != WORD_SUM]
        words = self._word_table
        return word_sums(words.select(*SENTENCE_KEY, *_filled(words, tuple(differing))), SENTENCE_KEY)

    @functools.cached_property
    def texts(self) -> pl.DataFrame:
        """The sentences without their labels, with lists of their `words` and of any `surprisal`."""
        sentences = self.sentences.select(*SENTENCE_KEY, "text", pl.col("^text_order$"))
        return with_words(sentences.join(self._areas, SENTENCE_KEY, how="left", maintain_order="left"))

    @functools.cached_property
    def _areas(self) -> pl.DataFrame:
        """The recorded words of each sentence that they spell out whole."""
        if self.words is None:
            none = self.sentences.select(SENTENCE_KEY).clear()
            return none.with_columns(words=pl.lit(None, pl.List(str)), word_id=pl.lit(None, pl.List(int)))
        areas = self.words.filter(pl.col("word").str.contains(r"^\S+$")).sort("word_id")
        areas = areas.group_by(SENTENCE_KEY).agg("word_id", pl.col("^surprisal$"), words="word")
        whole = pl.col("words").list.join("") == pl.col("text").str.replace_all(r"\s", "")
        return areas.join(self.sentences, SENTENCE_KEY).filter(whole).select(areas.columns)

    @functools.cached_property
    def _word_table(self) -> pl.DataFrame:
        counted = pl.int_ranges(1, pl.col("words").list.len() + 1)
        words = self.texts.select(*SENTENCE_KEY, pl.col("word_id").fill_null(counted), word="words")
        words = words.explode("word_id", "word")
        if self.words is None:
            return words
        words = words.join(self.words, [*WORD_KEY, "word"], how="left", maintain_order="left")
        return self._with_means_if_fixated(words)

    def _with_means_if_fixated(self, words: pl.DataFrame) -> pl.DataFrame:
        wanted = [measure for measure in IF_FIXATED if measure.recorded_name in words.columns]
        if self.word_readings is not None:
            times = {measure.name: pl.col(measure.recorded_name) for measure in wanted}
            means = {name: time.filter(time > 0).mean() for name, time in times.items()}
            fixated = self.word_readings.group_by(*WORD_KEY, "word").agg(**means)
            return words.join(fixated, [*WORD_KEY, "word"], how="left", maintain_order="left")
        for measure in wanted:
            # A table that knows only one kind of skipping has its zeros from that kind.
            if rates := _filled(words, (measure.missed_by, "skip_rate")):
                share = 1 - pl.col(rates[0])
                mean = pl.when(share > 0).then(pl.col(measure.recorded_name) / share)
                words = words.with_columns(mean.alias(measure.name))
        return words

    def describe(self) -> str:
        table = self.sentences
        readers = "" if self.readings is None else f", {self.readings['reader'].n_unique()} readers"
        measures = dict.fromkeys([*self.measures, *_filled(self.words, WORD_MEASURES)])
        return (
            f"{table.height:,} sentences in {table['text_id'].n_unique():,} texts "
            f"({', '.join(table['language'].unique(maintain_order=True))}){readers}. "
            f"Measures: {', '.join(measures)}. Definition: {self.definition}."
        )

    def checksum(self) -> str:
        """Changes with anything that could change a result."""
        digest = hashlib.sha256(repr(self.facts()).encode())
        for part, table in self.tables().items():
            digest.update(part.encode())
            digest.update(table.select(sorted(table.columns)).write_csv(float_precision=4).encode())
        return digest.hexdigest()


def _filled(table: pl.DataFrame | None, names: tuple[str, ...]) -> list[str]:
    return [name for name in names if table is not None and name in table.columns and table[name].count()]


def reader_means(readings: pl.DataFrame, key: tuple[str, ...]) -> pl.DataFrame:
    """Means over the readers who have a value."""
    measures = [name for name in WORD_MEASURES if name in readings.columns]
    return readings.group_by(key, maintain_order=True).agg(pl.col(name).mean() for name in measures)


def word_sums(words: pl.DataFrame, key: tuple[str, ...]) -> pl.DataFrame:
    """Sums over the words of each sentence. One missing word makes the sum missing."""
    measures = [pl.col(name) for name in SENTENCE_MEASURES if name in words.columns]
    sums = [pl.when(measure.null_count() == 0).then(measure.sum()) for measure in measures]
    return words.group_by(key, maintain_order=True).agg(sums)


def split_words(sentences: pl.DataFrame) -> pl.DataFrame:
    """One row per word, for sentences that have no interest areas."""
    words = with_words(sentences).select(*SENTENCE_KEY, word="words").explode("word")
    return words.select(*SENTENCE_KEY, word_id=pl.int_range(1, pl.len() + 1).over(SENTENCE_KEY), word="word")
