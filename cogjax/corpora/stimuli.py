"""Sentences without recordings, from a file, standard input, a list or a data frame, a chunk at a time."""

import itertools
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from cogjax.corpora.languages import language_code
from cogjax.corpora.segmenting import split_sentences, tidied
from cogjax.files.headers import find_column
from cogjax.files.numbers import parse_numbers
from cogjax.files.reading import CHUNK_ROWS, TABLE_SUFFIXES, from_pandas, is_filled, read_chunks
from cogjax.files.text import read_lines
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

StimulusSource = str | Path | Iterable[str | None] | pl.DataFrame | pl.LazyFrame
_COLUMNS = {
    "text": ("text", "sentence"),
    "language": ("language", "lang"),
    "text_id": ("text_id",),
    "text_order": ("text_order",),
}


class Chunk(NamedTuple):
    theirs: pl.DataFrame  # the user's columns, untouched
    ours: pl.DataFrame  # the same rows as ROW, text (null if blank), language, text_id and text_order


class Stimuli:
    """Can be read more than once. A string or path names a file, and `-` is standard input."""

    def __init__(
        self, source: StimulusSource, language: str | None, columns: dict[str, str] | None, split: bool
    ) -> None:
        self._language, self._split = language and language_code(language), split
        if unknown := set(columns or {}) - set(_COLUMNS):
            raise CogjaxError(f"--column cannot set {min(unknown)}. Choose from: {', '.join(_COLUMNS)}.")
        self._mapped = columns or {}
        self._names = _COLUMNS | {ours: (theirs,) for ours, theirs in self._mapped.items()}
        self._source: Path | pl.DataFrame
        if not isinstance(source, str | Path):
            self.name, self._source = "The input", _as_frame(source)
        elif str(source) == "-":
            spool = tempfile.mkdtemp()
            weakref.finalize(self, shutil.rmtree, spool)
            self.name, self._source = "Standard input", Path(spool) / "standard input"
            with self._source.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
        else:
            self.name, self._source = str(source), Path(source)

    def __iter__(self) -> Iterator[Chunk]:
        anything = False
        tables = self._tables()
        for table in _without_padding(tables) if isinstance(self._source, Path) else tables:
            if table.height:
                chunk = self._chunk(table)
                anything = anything or chunk.ours["text"].count() > 0
                yield _split_chunk(chunk) if self._split else chunk
        if not anything:
            raise CogjaxError(f"{self.name} holds no text.")

    def _tables(self) -> Iterator[pl.DataFrame]:
        if isinstance(self._source, pl.DataFrame):
            yield from self._source.with_row_index(ROW, 1).iter_slices(CHUNK_ROWS)
        elif self._source.suffix.lower() in TABLE_SUFFIXES or self._mapped:
            yield from read_chunks(self._source, [name for names in self._names.values() for name in names])
        else:
            lines = (line.rstrip("\n") for line in read_lines(self._source))
            for start in itertools.count(1, CHUNK_ROWS):
                if not (texts := list(itertools.islice(lines, CHUNK_ROWS))):
                    return
                yield pl.DataFrame({"text": texts}).with_row_index(ROW, start)

    def _chunk(self, table: pl.DataFrame) -> Chunk:
        found = {ours: find_column(table.columns, *names) for ours, names in self._names.items()}
        for name in ("text", *self._mapped):
            if found[name] is None:
                raise CogjaxError(
                    f"{self.name} has no column {self._names[name][0]}. Its columns are: "
                    f"{', '.join(table.drop(ROW).columns)}. Name the right one with --column {name}=NAME."
                )
        cells = {ours: pl.lit(None) if theirs is None else table[theirs] for ours, theirs in found.items()}
        ours = table.select(ROW, **cells).with_columns(tidied(pl.exclude(ROW)))
        ours = parse_numbers(ours, ["text_order"], self.name)
        if (early := ours.filter(~pl.col("text_order").is_between(1, 1e9))).height:
            raise CogjaxError(f"{self.name}, row {early[ROW][0]}: text_order counts the texts from 1.")
        codes = {}
        for row, given in (
            ours.drop_nulls("language").unique("language", keep="first")[ROW, "language"].rows()
        ):
            try:
                codes[given] = language_code(given)
            except CogjaxError as error:
                raise CogjaxError(f"{self.name}, row {row}: {error}") from None
            if self._language not in (None, codes[given]):
                raise CogjaxError(f"{self.name}, row {row} is in {given}, not {self._language}. Drop --lang.")
        language = pl.col("language").replace(codes).fill_null(pl.lit(self._language, pl.String))
        return Chunk(table.drop(ROW), ours.with_columns(language))


def _without_padding(tables: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """A file's empty rows are only layout, except that with one column they are blank cells until the end."""
    waiting: list[pl.DataFrame] = []
    for table in tables:
        filled = table.select(is_filled(table)).to_series()
        if table.width > 2:
            yield table.filter(filled)
        elif filled.any():
            end = filled.arg_true()[-1] + 1
            yield from (*waiting, table[:end])
            waiting = [table[end:]]
        else:
            waiting.append(table)


def _as_frame(source: Any) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.lazy().collect()
    if hasattr(source, "columns"):
        return from_pandas(source)
    texts = [None if text != text else text for text in source]  # pandas marks a blank as NaN
    if wrong := [text for text in texts if not isinstance(text, str | None)]:
        raise CogjaxError(f"Sentences must be strings, and one is {wrong[0]!r}.")
    return pl.DataFrame({"text": texts}, {"text": pl.String})


def _split_chunk(chunk: Chunk) -> Chunk:
    """One row per sentence. Each row of the input is one text, unless `text_id` says otherwise."""
    pairs = chunk.ours["text", "language"].iter_rows()
    sentences: list[list] = [split_sentences(text, code) if text else [None] for text, code in pairs]
    origin = [index for index, found in enumerate(sentences) for _ in found]
    added = pl.DataFrame(
        [item for found in sentences for item in enumerate(found, start=1)],
        {"sentence_number": pl.Int64, "sentence_text": pl.String},
        orient="row",
    )
    refuse_clashes(chunk.theirs, added.columns)
    ours = chunk.ours[origin].with_columns(
        pl.col("text_id").fill_null("row " + pl.col(ROW).cast(pl.String)), text=added["sentence_text"]
    )
    return Chunk(chunk.theirs[origin].hstack(added), ours)


def refuse_clashes(theirs: pl.DataFrame, added: Iterable[str]) -> None:
    if clashes := [name for name in added if name in theirs.columns]:
        raise CogjaxError(f"The input already has a column {clashes[0]}, which cogjax would add. Rename it.")
