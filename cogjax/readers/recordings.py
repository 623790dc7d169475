"""A corpus's fixations, beside the word model's predictions for its texts."""

import dataclasses
import functools
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cogjax.fixations.measures import Scanpaths, measure_words
from cogjax.fixations.recorded import TEXT_KEY, scanpaths
from cogjax.readers.model import Readers
from cogjax.readers.readings import WordReadings
from cogjax.readers.texts import Texts
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level
from cogjax_schemas.names import SIMULATED, WORD_KEY

if TYPE_CHECKING:
    from cogjax.corpora.corpus import Corpus


@dataclasses.dataclass(frozen=True)
class Recording:
    name: str
    texts: Texts
    paths: Scanpaths
    text: np.ndarray  # for each trial, an index into `texts`
    reader: np.ndarray  # for each trial, counted from 0

    @staticmethod
    def of(corpus: "Corpus", words: pl.DataFrame) -> "Recording":
        """`words` is the table that `predict_words` gives for `corpus.texts`."""
        if corpus.fixations is None:
            raise CogjaxError(f"{corpus.name} has no fixations. Import a fixation report.")
        texts = texts_of(corpus, words)
        paths, rows = scanpaths(corpus.fixations, texts.words.select(*WORD_KEY, "text"))
        trials = rows.unique("trial", keep="first", maintain_order=True)
        return Recording(corpus.name, texts, paths, trials["text"].to_numpy(), numbered(trials["reader"]))

    def only(self, trials: np.ndarray) -> "Recording":
        """The trials for which the mask is true. Their readers are numbered anew."""
        paths, kept = self.paths, trials[self.paths.trial]
        trial = (np.cumsum(trials) - 1)[paths.trial[kept]]
        paths = Scanpaths(trial, paths.word[kept], paths.duration[kept], paths.word_counts[trials])
        return Recording(
            self.name, self.texts, paths, self.text[trials], numbered(pl.Series(self.reader[trials]))
        )

    @functools.cached_property
    def readings(self) -> WordReadings:
        reader = np.repeat(self.reader, self.paths.word_counts)
        return WordReadings(self.texts.rows(self.text), reader, measure_words(self.paths))


def simulated_like(
    readers: Readers, texts: Texts, text: np.ndarray, reader: np.ndarray, *, words: int
) -> Recording:
    """A study's trials, run again with new readers as often as it takes to read about so many `words`."""
    trials = max(1, round(words / texts.lengths[text].mean()))
    order = np.argsort(reader, kind="stable")
    repeat, trial = np.divmod(np.arange(trials), len(text))
    text, new_reader = text[order][trial], repeat * (reader.max() + 1) + reader[order][trial]
    return Recording(SIMULATED, texts, readers.read(texts, text, new_reader), text, new_reader)


def texts_of(corpus: "Corpus", words: pl.DataFrame) -> Texts:
    """A corpus's texts as its readers met them, each whole in one trial, with the keys of its words."""
    keyed = words.drop(WORD_KEY, strict=False).hstack(corpus.table(Level.WORD).select(WORD_KEY))
    if keyed["sentence"].n_unique() > keyed.n_unique(TEXT_KEY):
        keyed = keyed.with_columns(passage=pl.struct(TEXT_KEY))
    return Texts.of(keyed.sort(pl.col("sentence").min().over(TEXT_KEY), maintain_order=True))


def numbered(names: pl.Series) -> np.ndarray:
    return names.rank("dense").cast(pl.Int64).to_numpy() - 1
