"""From a table of fixations or words to a corpus. Words come in reading order."""

from typing import Any

import polars as pl

from cogjax.corpora.corpus import Corpus, reader_means, word_sums
from cogjax.fixations.recorded import TEXT_KEY, word_readings
from cogjax.fixations.reported import without_late_visits
from cogjax.text.segmenting import tidied
from cogjax_schemas.measures import WORD_SUM
from cogjax_schemas.names import SENTENCE_KEY, WORD_KEY


def from_fixations(
    name: str, fixations: pl.DataFrame, words: pl.DataFrame, texts: pl.DataFrame | None = None
) -> Corpus:
    """`fixations` are in the order of time. `texts` are the sentences, if not just words and spaces."""
    words = words.with_columns(tidied(pl.col("word")))
    words = words.join(fixations, TEXT_KEY, how="semi", maintain_order="left")
    fixations = fixations.select("reader", *WORD_KEY, "fixation_duration")
    tables = _tables(word_readings(fixations, words), words, _texts(words) if texts is None else texts)
    return Corpus(name, WORD_SUM, **tables, fixations=fixations)


def from_readers(name: str, rows: pl.DataFrame, words: pl.DataFrame | None = None) -> Corpus:
    """`rows` has one row per reader and word, with skips as 0. `words` lists the words if they lack some."""
    rows = rows.with_columns(tidied(pl.col("word")), skip_rate=(pl.col("total_duration") == 0).cast(float))
    words = (rows if words is None else words).select(*WORD_KEY, tidied(pl.col("word")))
    words = words.unique(maintain_order=True)
    return Corpus(name, WORD_SUM, **_tables(without_late_visits(rows), words, _texts(words)))


def from_means(name: str, means: pl.DataFrame, separator: str = " ") -> Corpus:
    means = means.with_columns(tidied(pl.col("word")))
    return Corpus(name, WORD_SUM, _with_sums(_texts(means, separator), means), words=means)


def _tables(rows: pl.DataFrame, words: pl.DataFrame, texts: pl.DataFrame) -> dict[str, Any]:
    means = words.join(reader_means(rows, WORD_KEY), WORD_KEY, how="left", maintain_order="left")
    sentences = _with_sums(texts, means)
    complete = sentences.drop_nulls("total_duration").select(SENTENCE_KEY)
    readings = word_sums(rows.join(complete, SENTENCE_KEY, maintain_order="left"), ("reader", *SENTENCE_KEY))
    return {"sentences": sentences, "readings": readings, "words": means, "word_readings": rows}


def _texts(words: pl.DataFrame, separator: str = " ") -> pl.DataFrame:
    return words.group_by(SENTENCE_KEY, maintain_order=True).agg(text=pl.col("word").str.join(separator))


def _with_sums(texts: pl.DataFrame, means: pl.DataFrame) -> pl.DataFrame:
    return texts.join(word_sums(means, SENTENCE_KEY), SENTENCE_KEY, maintain_order="left")
