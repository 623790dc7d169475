"""From a loader's table of fixations or words to a corpus. Words come in reading order."""

import polars as pl

from cogjax.corpora.corpus import Corpus, reader_means, word_sums
from cogjax.fixations.recorded import word_readings
from cogjax.fixations.reported import without_late_visits
from cogjax.text.segmenting import tidied
from cogjax_schemas.measures import WORD_SUM
from cogjax_schemas.names import SENTENCE_KEY, WORD_KEY


def from_fixations(name: str, fixations: pl.DataFrame, words: pl.DataFrame) -> Corpus:
    """`fixations` are in the order of time. Texts without any are left out."""
    words = words.with_columns(tidied(pl.col("word")))
    words = words.join(fixations, ["language", "text_id"], how="semi", maintain_order="left")
    fixations = fixations.select("reader", *WORD_KEY, "fixation_duration")
    return _corpus(name, word_readings(fixations, words), words, fixations)


def from_readers(name: str, rows: pl.DataFrame, words: pl.DataFrame | None = None) -> Corpus:
    """`rows` has one row per reader and word, with skips as 0. `words` lists the words if they lack some."""
    rows = rows.with_columns(tidied(pl.col("word")), skip_rate=(pl.col("total_duration") == 0).cast(float))
    if words is None:
        words = rows.select(*WORD_KEY, "word").unique(maintain_order=True)
    return _corpus(name, without_late_visits(rows), words.with_columns(tidied(pl.col("word"))))


def from_means(name: str, means: pl.DataFrame, separator: str = " ") -> Corpus:
    means = means.with_columns(tidied(pl.col("word")))
    return Corpus(name, WORD_SUM, _sentences(means, separator), words=means)


def _corpus(
    name: str, rows: pl.DataFrame, words: pl.DataFrame, fixations: pl.DataFrame | None = None
) -> Corpus:
    means = words.join(reader_means(rows, WORD_KEY), WORD_KEY, how="left", maintain_order="left")
    sentences = _sentences(means, " ")
    complete = sentences.drop_nulls("total_duration").select(SENTENCE_KEY)
    readings = word_sums(rows.join(complete, SENTENCE_KEY, maintain_order="left"), ("reader", *SENTENCE_KEY))
    return Corpus(name, WORD_SUM, sentences, readings, means, rows, fixations=fixations)


def _sentences(means: pl.DataFrame, separator: str) -> pl.DataFrame:
    text = pl.col("word").str.join(separator)
    texts = means.group_by(SENTENCE_KEY, maintain_order=True).agg(text=text)
    return texts.join(word_sums(means, SENTENCE_KEY), SENTENCE_KEY, maintain_order="left")
