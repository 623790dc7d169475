"""Simulated trials as rows: the user's columns, and then each word's measures or each fixation."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from cogjax.fixations.measures import measure_regions
from cogjax.simulating.batches import Batch, Trials
from cogjax.tables.stimuli import refuse_clashes, repeated_rows
from cogjax_schemas.names import SIMULATED


def word_rows(trials: Trials, measures: Sequence[str]) -> pl.DataFrame:
    """A row for each reader and word, or in a table of words for each reader and row."""
    batch = trials.batch
    areas = pl.DataFrame({"text": trials.text, "reader": trials.reader + 1}).with_row_index("trial")
    areas = areas.join(_areas(batch), "text", maintain_order="left_right")
    start = batch.texts.starts[areas["text"]]
    first, last = areas["first"].to_numpy(), areas["last"].to_numpy()
    values = measure_regions(trials.paths, areas["trial"].to_numpy(), first - start, last - start)
    names = ["word_number", "word"]
    if batch.is_word_table:  # which says itself what the words are
        names = []
    added = batch.texts.words.select(*_text_columns(batch), *names)[first]
    added = added.with_columns(pl.Series(name, values[name].astype(np.int64)) for name in measures)
    return _beside(batch, areas["origin"], areas["reader"], added)


def fixation_rows(trials: Trials) -> pl.DataFrame:
    """A row for each fixation, in the order of time."""
    batch, paths = trials.batch, trials.paths
    row = batch.texts.starts[trials.text][paths.trial] + paths.word
    # With its sentence, a row of a word table can be imported again.
    names = [*_text_columns(batch), *(["sentence_text"] if batch.is_word_table else []), "word_number"]
    added = batch.texts.words.select(names)[row].with_columns(
        fixation_duration=paths.duration.astype(np.int64)
    )
    origin = batch.texts.words["origins"].list.first().gather(row)
    return _beside(batch, origin, pl.Series(trials.reader[paths.trial] + 1), added)


def _areas(batch: Batch) -> pl.DataFrame:
    """What gets a row: its `origin`, its `text`, and the rows of its `first` and `last` word."""
    row = pl.int_range(pl.len())
    words = batch.texts.words.select(pl.col("text").cast(pl.Int64), origin="origins", first=row, last=row)
    words = words.explode("origin").drop_nulls("origin")
    if not batch.is_word_table:
        return words
    return words.group_by("text", "origin", maintain_order=True).agg(pl.min("first"), pl.max("last"))


def _text_columns(batch: Batch) -> list[str]:
    return ["text_number", *(["sentence_in_text"] if "passage" in batch.texts.words.columns else [])]


def _beside(batch: Batch, origin: pl.Series, reader: pl.Series, added: pl.DataFrame) -> pl.DataFrame:
    added = added.select(reader.alias("reader"), pl.all(), pl.lit(True).alias(SIMULATED))
    if batch.is_word_table:  # which may well number its words itself, through the whole text
        taken = {"word_number", "sentence_text"} & set(batch.rows.columns)
        added = added.rename({name: f"cogjax_{name}" for name in taken}, strict=False)
    refuse_clashes(batch.rows, added.columns)
    return repeated_rows(batch.rows, origin).hstack(added)
