"""A corpus in memory: sentence means, and whatever is known below them."""

import dataclasses
import hashlib

import numpy as np
import polars as pl

from cogjax_schemas import tables
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import MEASURES, SENTENCE_KEY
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

    def checksum(self) -> str:
        table = self.sentences.select(*SENTENCE_KEY, "text", *self.measures)
        return hashlib.sha256(table.write_csv(float_precision=4).encode()).hexdigest()


def reader_means(readings: pl.DataFrame, key: tuple[str, ...]) -> pl.DataFrame:
    """Means over the readers who have a value."""
    measures = [name for name in MEASURES if name in readings.columns]
    return readings.group_by(key, maintain_order=True).agg(pl.col(measures).mean())
