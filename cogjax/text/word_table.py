"""The one table of words that every model reads."""

import dataclasses

import numpy as np
import polars as pl

from cogjax.text.words import with_words, word_spans


@dataclasses.dataclass(frozen=True)
class WordTable:
    """Sentences and their words, as shown to readers and as the models read them.

    `sentences` keeps the columns that it came with, but its `text` and `words` are those that the models
    read. `words` has each word's `sentence`, the `word` as shown, its `form` for the models, and the `start`
    and `end` of that form in the sentence's text.
    """

    sentences: pl.DataFrame
    words: pl.DataFrame

    @staticmethod
    def of(sentences: pl.DataFrame) -> "WordTable":
        """`sentences` has a `language` and a `text` that is not blank, and may bring its `words`."""
        sentences = with_words(sentences)
        return WordTable(sentences, word_spans(sentences).with_columns(form="word"))

    def sizes(self) -> np.ndarray:
        """Each sentence's number of words."""
        return self.sentences["words"].list.len().to_numpy().astype(int)
