"""Stimuli as batches of texts that simulated readers read, a bounded number of words at a time."""

import dataclasses
from collections.abc import Iterator

import numpy as np
import polars as pl

from cogjax.fixations.measures import Scanpaths
from cogjax.prediction.model import Model, sentences_to_predict
from cogjax.prediction.options import Options
from cogjax.readers.model import WORDS_AT_ONCE, Readers
from cogjax.readers.texts import Texts
from cogjax.tables.stimuli import Chunk, Stimuli


@dataclasses.dataclass(frozen=True)
class Batch:
    """Texts, of which `texts.words` also has these columns.

    origins: a list of the word's rows in `rows`. In a table of words, there may be several, or shared ones.
    text_number, sentence_in_text, word_number: where it stands in the whole input, each counted from 1.
    sentence_text, language: those of its sentence.
    """

    rows: pl.DataFrame  # the user's
    texts: Texts
    readers: Readers
    is_word_table: bool

    def trials(self, count: int, seed: int) -> Iterator["Trials"]:
        """Each text as `count` readers read it."""
        total, at_once = len(self.texts) * count, max(1, int(WORDS_AT_ONCE / self.texts.lengths.mean()))
        for start in range(0, total, at_once):
            text, reader = np.divmod(np.arange(start, min(start + at_once, total)), count)
            yield Trials(self, text, reader, self.readers.read(self.texts, text, reader, seed))


@dataclasses.dataclass(frozen=True)
class Trials:
    batch: Batch
    text: np.ndarray
    reader: np.ndarray
    paths: Scanpaths


def batches(model: Model, stimuli: Stimuli, options: Options, readers: int) -> Iterator[Batch]:
    """`readers` is how many will read them, which sets a batch's size."""
    earlier_texts, usual = 0, model.readers(None).population.to_json()
    for chunk in model.checked_chunks(stimuli, options, by_word=True):
        if not chunk.sentences["text"].count():
            continue
        words = _words(model, chunk, options, stimuli.name, earlier_texts)
        earlier_texts = words["text_number"][-1]
        codes = words["language"].unique()
        by_language = {code: model.readers(code, calibrated=options.calibrated) for code in codes}
        calibrated = [code for code, own in by_language.items() if own.population.to_json() != usual]
        population = pl.when(pl.col("language").is_in(calibrated)).then("language")
        earlier_words = pl.int_range(pl.len()).first().over("text_number")
        batch = pl.struct(earlier_words * readers // WORDS_AT_ONCE, population).rle_id()
        for part in words.with_columns(batch=batch).partition_by("batch"):
            yield Batch(chunk.rows, Texts.of(part), by_language[part["language"][0]], stimuli.is_word_table)


def _words(model: Model, chunk: Chunk, options: Options, source: str, earlier_texts: int) -> pl.DataFrame:
    sentences = sentences_to_predict(chunk, options).cast({"origin": pl.Int64})
    text = pl.struct("language", "text_id").rle_id() if options.in_context else pl.int_range(pl.len())
    about = sentences.with_columns(text_number=text.cast(pl.Int64) + earlier_texts + 1).select(
        "origin",
        "text_number",
        pl.col("language").cast(pl.String),
        sentence_in_text=pl.int_range(1, pl.len() + 1).over("text_number"),
        sentence_text="text",
    )
    words = model.predict_words(sentences, options, source)
    words = words.hstack(about[words["sentence"]])
    words = words.with_columns(word_number=pl.int_range(1, pl.len() + 1).over("sentence"))
    if options.in_context:
        words = words.with_columns(passage="text_number")
    if chunk.links is None:
        return words.with_columns(origins=pl.concat_list("origin"))
    rows = chunk.links.cast(pl.Int64).group_by("sentence", "word").agg(origins="origin")
    rows = rows.select("origins", origin="sentence", word_number=pl.col("word") + 1)
    return words.join(rows, ["origin", "word_number"], "left", maintain_order="left")
