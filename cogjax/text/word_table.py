"""The one table of words that every model reads."""

import dataclasses

import numpy as np
import polars as pl

from cogjax.text.typography import folded, in_ordinary_case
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
        shown = word_spans(sentences)
        language = sentences["language"].gather(shown["sentence"])
        forms = in_ordinary_case(shown.select("sentence", form=folded(shown["word"]), language=language))
        sentence, length = pl.col("sentence"), pl.col("form").str.len_chars().cast(pl.Int64)
        follows_space = (pl.col("start") > pl.col("end").shift()) & (sentence == sentence.shift())
        words = shown.with_columns(forms, spaces=follows_space.fill_null(False).cast(pl.Int64))
        size = length + pl.col("spaces")
        earlier = pl.when(sentence.ne_missing(sentence.shift())).then(size.cum_sum() - size).forward_fill()
        words = words.with_columns(end=size.cum_sum() - earlier)
        spaced = pl.when(pl.col("spaces") > 0).then(" " + pl.col("form")).otherwise("form")
        read = words.with_columns(spaced=spaced).group_by(sentence, maintain_order=True).agg("spaced", "form")
        return WordTable(
            sentences.with_columns(text=read["spaced"].list.join(""), words=read["form"]),
            words.with_columns(start=pl.col("end") - length).drop("spaces"),
        )

    def sizes(self) -> np.ndarray:
        """Each sentence's number of words."""
        return self.sentences["words"].list.len().to_numpy().astype(int)
