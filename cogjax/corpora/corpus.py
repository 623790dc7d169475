"""A corpus in memory: sentence means, and whatever is known below them."""

import dataclasses
import hashlib

import numpy as np
import polars as pl

from cogjax_schemas import tables
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import MEASURES, SENTENCE_KEY, WORD_KEY, WORD_PATTERN
from cogjax_schemas.validation import validate

CONTRACTS = {
    "sentences": tables.Sentences,
    "readings": tables.Readings,
    "words": tables.Words,
    "word_readings": tables.WordReadings,
}


@dataclasses.dataclass
class Corpus:
    name: str
    definition: str  # of first-pass and regression duration; see cogjax_schemas.names.DEFINITIONS
    sentences: pl.DataFrame
    readings: pl.DataFrame | None = None
    words: pl.DataFrame | None = None
    word_readings: pl.DataFrame | None = None

    def __post_init__(self) -> None:
        for part, table in self.tables().items():
            setattr(self, part, validate(CONTRACTS[part], table, f"The {part} table of {self.name}"))
        if not self.measures:
            raise CogjaxError(f"{self.name} has no values for any of {', '.join(MEASURES)}.")

    def tables(self) -> dict[str, pl.DataFrame]:
        return {part: table for part in CONTRACTS if (table := getattr(self, part)) is not None}

    @property
    def measures(self) -> list[str]:
        """The measures that have at least one value."""
        return [name for name in MEASURES if name in self.sentences.columns and self.sentences[name].count()]

    def labels(self) -> np.ndarray:
        """Shape (sentences, measures), with NaN where a value is missing."""
        return self.sentences.select(self.measures).to_numpy()

    def word_table(self) -> pl.DataFrame:
        """Every space-separated word of every sentence, with its means where it was an interest area."""
        words = split_words(self.sentences)
        if self.words is None:
            return words
        return words.join(self.words, [*WORD_KEY, "word"], how="left", maintain_order="left")

    def describe(self) -> str:
        table = self.sentences
        readers = "" if self.readings is None else f", {self.readings['reader'].n_unique()} readers"
        return (
            f"{table.height:,} sentences in {table['text_id'].n_unique():,} texts "
            f"({', '.join(table['language'].unique(maintain_order=True))}){readers}. "
            f"Measures: {', '.join(self.measures)}. Definition: {self.definition}."
        )

    def checksum(self) -> str:
        table = self.sentences.select(*SENTENCE_KEY, "text", *self.measures)
        return hashlib.sha256(table.write_csv(float_precision=4).encode()).hexdigest()


def reader_means(readings: pl.DataFrame, key: tuple[str, ...]) -> pl.DataFrame:
    """Means over the readers who have a value."""
    measures = [name for name in MEASURES if name in readings.columns]
    return readings.group_by(key, maintain_order=True).agg(pl.col(measures).mean())


def word_sums(words: pl.DataFrame, key: tuple[str, ...]) -> pl.DataFrame:
    """Sums over the words of each sentence. One missing word makes the sum missing."""
    measures = [pl.col(name) for name in MEASURES if name in words.columns]
    sums = [pl.when(measure.null_count() == 0).then(measure.sum()) for measure in measures]
    return words.group_by(key, maintain_order=True).agg(sums)


def split_words(sentences: pl.DataFrame) -> pl.DataFrame:
    """One row per space-separated word."""
    words = sentences.select(*SENTENCE_KEY, word=pl.col("text").str.extract_all(WORD_PATTERN)).explode("word")
    return words.select(*SENTENCE_KEY, word_id=pl.int_range(1, pl.len() + 1).over(SENTENCE_KEY), word="word")
