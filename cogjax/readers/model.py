"""A population of simulated readers."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from cogjax.files.tensors import read_tensors, write_tensors
from cogjax.fixations.measures import Scanpaths
from cogjax.readers.gaze import Words
from cogjax.readers.network import network_binder
from cogjax.readers.population import Population
from cogjax.readers.sampling import TRIALS, Queue, keys_and_deviates, sample
from cogjax.readers.texts import Texts
from cogjax_schemas.errors import CogjaxError

FILE = "readers.safetensors"
SHIPPED = Path(__file__).parents[1] / "shipped"
WORDS_AT_ONCE = 200_000  # words times readers in one chunk, which is what memory grows with
_FEWEST_ROWS = 4096  # the word table is padded to this times a power of 4, so that few programs are compiled
_MOST_UNUSUAL = 3.0  # standard deviations; the network has met no reader beyond


@dataclasses.dataclass(frozen=True)
class Readers:
    """As many different readers as are asked for. Under one seed, a reader's number names one person."""

    weights: dict[str, np.ndarray]
    typical: np.ndarray  # the mean of each of the population's measures in training, on its linear scale
    moments: np.ndarray  # the mean products of a constant, the words' facts and their means, in training
    population: Population
    corpora: tuple[str, ...]  # that it learned from

    @staticmethod
    def load(folder: str | Path = SHIPPED) -> "Readers":
        tensors, notes = read_tensors(Path(folder) / FILE)
        typical, moments = tensors.pop("typical"), tensors.pop("moments")
        return Readers(
            tensors, typical, moments, Population.from_json(notes["population"]), tuple(notes["corpora"])
        )

    def save(self, folder: str | Path) -> None:
        notes: dict[str, Any] = {"population": self.population.to_json(), "corpora": self.corpora}
        write_tensors(
            Path(folder) / FILE, self.weights | {"typical": self.typical, "moments": self.moments}, notes
        )

    def of(self, population: Population) -> "Readers":
        return dataclasses.replace(self, population=population)

    def read(
        self,
        texts: Texts,
        text: ArrayLike,
        reader: ArrayLike,
        seed: int = 0,
        *,
        expected_durations: bool = False,
    ) -> Scanpaths:
        """One trial for each pair of a text's index and a reader's number.

        `expected_durations` gives each fixation its mean duration, which makes means much less noisy.
        """
        return self._read(texts, self._table(texts), text, reader, seed, expected_durations)

    def read_all(
        self, texts: Texts, readers: int, seed: int = 0, *, expected_durations: bool = False
    ) -> Iterator[tuple[np.ndarray, Scanpaths]]:
        """A few readers at a time: their numbers, and each one's trials on all the texts in turn."""
        table, at_once = self._table(texts), max(1, WORDS_AT_ONCE // texts.words.height)
        for start in range(0, readers, at_once):
            numbers = np.arange(start, min(start + at_once, readers))
            text, reader = np.tile(np.arange(len(texts)), len(numbers)), np.repeat(numbers, len(texts))
            yield numbers, self._read(texts, table, text, reader, seed, expected_durations)

    def means(self, texts: Texts) -> np.ndarray:
        """The predicted means on their linear scales. Any that the word model lacks are inferred."""
        means = texts.predicted(self.population.measures) - self.typical
        columns = np.column_stack([np.ones(len(means)), texts.facts(), means])
        missing = np.isnan(columns).any(0)
        known_moments, cross_moments = self.moments[~missing][:, ~missing], self.moments[~missing][:, missing]
        columns[:, missing] = (
            columns[:, ~missing] @ np.linalg.lstsq(known_moments, cross_moments, rcond=1e-5)[0]
        )
        return columns[:, -len(self.typical) :] + self.typical

    def _table(self, texts: Texts) -> Words:
        words = word_table(texts, self.means(texts) - self.typical)
        rows = _FEWEST_ROWS
        while rows < texts.words.height:
            rows *= 4
        return jax.device_put(Words(*(_padded(column, rows) for column in words)))

    def _read(
        self,
        texts: Texts,
        table: Words,
        text: ArrayLike,
        reader: ArrayLike,
        seed: int,
        expected_durations: bool,
    ) -> Scanpaths:
        check_seed(seed)
        text, reader = (pairs.ravel() for pairs in np.broadcast_arrays(text, reader))
        network = network_binder(len(self.typical))(jax.device_put(self.weights))
        first, lengths, stream = texts.starts[text], texts.lengths[text], texts.streams()[text]
        trials, words, durations = [], [], []
        for start in range(0, len(text), TRIALS):
            part = slice(start, start + TRIALS)
            queue = self._queue(first[part], lengths[part], stream[part], reader[part], seed)
            fixations = sample(network, table, queue, self.population.duration_spread)
            trials.append(fixations.trial + start)
            words.append(fixations.word)
            durations.append(fixations.expected_duration if expected_durations else fixations.duration)
        return Scanpaths(
            np.concatenate(trials), np.concatenate(words), np.concatenate(durations, dtype=float), lengths
        )

    def _queue(
        self, first: np.ndarray, lengths: np.ndarray, stream: np.ndarray, reader: np.ndarray, seed: int
    ) -> Queue:
        def column(values: np.ndarray, dtype: type) -> Any:
            return _padded(values.astype(dtype), TRIALS)

        key, deviates = keys_and_deviates(
            np.uint32(seed),
            column(reader, np.uint32),
            column(stream, np.uint32),
            np.arange(len(self.population.mean)),
        )
        traits = self.population.traits(np.clip(np.asarray(deviates), -_MOST_UNUSUAL, _MOST_UNUSUAL))
        last = first + lengths - 1
        return Queue(
            column(first, np.int32),
            column(last, np.int32),
            key,
            column(traits, np.float32),
            jax.device_put(np.int32(len(first))),
        )


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise CogjaxError(f"The seed must be from 0 to {2**32 - 1}, and is {seed}.")


def word_table(texts: Texts, means: np.ndarray) -> Words:
    width = pl.col("width").cast(pl.Int32)
    layout = texts.words.select(
        start=(width + 1).cum_sum() - width, width=width, place=pl.col("place").cast(pl.Int32)
    )
    columns: list[Any] = [texts.facts(), means.astype(np.float32), *(column.to_numpy() for column in layout)]
    return Words(*columns)


def _padded(array: Any, rows: int) -> Any:
    return np.pad(array, [(0, rows - len(array))] + [(0, 0)] * (array.ndim - 1))
