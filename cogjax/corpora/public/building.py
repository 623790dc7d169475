"""From a loader's table of words to a corpus."""

import polars as pl

from cogjax.corpora.corpus import Corpus, reader_means, word_sums
from cogjax.text.segmenting import tidied
from cogjax_schemas.measures import WORD_MEASURES, WORD_SUM
from cogjax_schemas.names import SENTENCE_KEY, WORD_KEY

# Go-past time exceeds gaze duration exactly when the first pass ended in a regression.
REGRESSED = (pl.col("go_past_duration") > pl.col("first_pass_duration")).cast(float).alias("regression_rate")


def from_readers(name: str, rows: pl.DataFrame, shown: pl.DataFrame | None = None) -> Corpus:
    """`rows` has one row per reader and word, with skips as 0. `shown` lists the words if they lack some."""
    rows = rows.with_columns(tidied(pl.col("word")), skip_rate=(pl.col("total_duration") == 0).cast(float))
    means = reader_means(rows, (*WORD_KEY, "word"))
    if shown is not None:
        shown = shown.with_columns(tidied(pl.col("word")))
        means = shown.join(means, [*WORD_KEY, "word"], how="left", maintain_order="left")
    sentences = _sentences(means, " ")
    complete = sentences.drop_nulls("total_duration").select(SENTENCE_KEY)
    readings = word_sums(rows.join(complete, SENTENCE_KEY, maintain_order="left"), ("reader", *SENTENCE_KEY))
    words = _single_words(means)
    numbers = words.select(*SENTENCE_KEY, "word", "word_id", "area")
    word_readings = rows.rename({"word_id": "area"}).join(
        numbers, [*SENTENCE_KEY, "area", "word"], maintain_order="left"
    )
    return Corpus(name, WORD_SUM, sentences, readings, words.drop("area"), word_readings.drop("area"))


def from_means(name: str, means: pl.DataFrame, separator: str = " ") -> Corpus:
    means = means.with_columns(tidied(pl.col("word")))
    return Corpus(name, WORD_SUM, _sentences(means, separator), words=_single_words(means).drop("area"))


def _sentences(means: pl.DataFrame, separator: str) -> pl.DataFrame:
    text = pl.col("word").str.join(separator)
    texts = means.group_by(SENTENCE_KEY, maintain_order=True).agg(text=text)
    return texts.join(word_sums(means, SENTENCE_KEY), SENTENCE_KEY, maintain_order="left")


def _single_words(means: pl.DataFrame) -> pl.DataFrame:
    """An area that holds two words counts for its sentence, and for neither word."""
    parts = means.with_columns(pl.col("word").str.extract_all(r"\S+"), area="word_id")
    alone = pl.col("word").list.len() == 1
    parts = parts.with_columns(pl.when(alone).then(name) for name in WORD_MEASURES if name in means.columns)
    return parts.explode("word").with_columns(word_id=pl.int_range(1, pl.len() + 1).over(SENTENCE_KEY))
