"""Sentences without recordings, from a file, standard input, a list or a data frame, a chunk at a time."""

import functools
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from cogjax.files.headers import find_column
from cogjax.files.numbers import parse_numbers
from cogjax.files.text import InputFile
from cogjax.progress import say
from cogjax.tables import word_tables
from cogjax.tables.columns import is_running_text, recognize, tidied_cells
from cogjax.tables.formats import KNOWN_NAMES, POPEYE_SENTENCES, Format
from cogjax.tables.problems import Log
from cogjax.tables.stimulus_tables import as_frame, file_tables, frame_tables, is_markdown
from cogjax.text.languages import language_code
from cogjax.text.marks import ANY_MARK, MARKS_NOTE, are_bracketed, without_brackets, without_region_marks
from cogjax.text.prose import paragraphs
from cogjax.text.segmenting import split_sentences, tidied
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

StimulusSource = str | Path | Iterable[str | None] | Mapping[str, Any] | pl.DataFrame | pl.LazyFrame
_LONGEST_REPEATED_CELL = 1000  # bytes


class Chunk(NamedTuple):
    """`ours` has ROW, text (null if blank), language (null if unknown), text_id and text_order.

    For sentences it has the rows of `theirs`, and with `split` also their `paragraph`. For a word table it
    has the distinct sentences, with the lists `words` and, if the table has it, `surprisal`.
    """

    theirs: pl.DataFrame  # the user's columns, untouched
    ours: pl.DataFrame
    links: pl.DataFrame | None = None  # for a word table: origin in `theirs`, sentence in `ours`, and word

    @property
    def rows(self) -> pl.DataFrame:
        return self.theirs

    @property
    def sentences(self) -> pl.DataFrame:
        return self.ours


class _Layout(NamedTuple):
    format: Format
    names: dict[str, str]  # the table's name for each of our columns
    is_word_table: bool


class Stimuli:
    """Can be read more than once. A string or path names a file, and `-` is standard input."""

    def __init__(
        self,
        source: StimulusSource,
        language: str | None = None,
        columns: dict[str, str] | None = None,
        split: bool = False,
        encoding: str | None = None,
        *,
        header: str | Sequence[str] | None = None,
        where: str | Sequence[str] | None = None,
        marks: str | None = None,
        as_is: bool = False,
        keep_brackets: bool = False,
        name: str | None = None,
    ) -> None:
        self._keep_brackets = keep_brackets
        self._language = language_code(language) if language else None
        self._mapped = columns or {}
        self._noted_marks = False
        self._source: InputFile | pl.DataFrame
        if not isinstance(source, str | Path):
            self.name, self._source = name or "The input", as_frame(source)
        else:
            from_pipe = str(source) == "-"
            self.name = "Standard input" if from_pipe else str(source)
            path = self._spooled_input() if from_pipe else Path(source)
            self._source = InputFile(path, encoding, self._language, self.name)
            split = split or is_markdown(self._source)
        self.split = split

    @property
    def is_word_table(self) -> bool:
        return self._layout.is_word_table

    @property
    def text_column(self) -> str:
        """The column of `Chunk.rows` with each row's own text."""
        if self.is_word_table:
            return self._layout.names["word"]
        return "sentence_text" if self.split else self._layout.names["text"]

    def __iter__(self) -> Iterator[Chunk]:
        anything, paragraphs_so_far = False, 0
        for chunk in [self._word_chunk] if self.is_word_table else map(self._chunk, self._tables()):
            if self.split and chunk.links is None:
                chunk = _split_chunk(chunk, paragraphs_so_far)
                paragraphs_so_far = chunk.ours["paragraph"][-1]
            anything = anything or chunk.ours["text"].count() > 0
            yield chunk
        if not anything:
            raise CogjaxError(f"{self.name} holds no text.")

    def whole(self) -> Chunk:
        """All of it as one chunk."""
        chunks = list(self)
        rows, sentences, links = zip(*chunks, strict=True)
        return Chunk(pl.concat(rows), pl.concat(sentences), links[0])

    def _spooled_input(self) -> Path:
        folder = tempfile.mkdtemp()
        weakref.finalize(self, shutil.rmtree, folder)
        with (Path(folder) / "input").open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        return Path(file.name)

    def _read(self) -> Iterator[pl.DataFrame]:
        if isinstance(self._source, pl.DataFrame):
            tables = frame_tables(self._source)
        else:
            known = [*KNOWN_NAMES, *self._mapped.values()]
            tables = file_tables(self._source, known, bool(self._mapped), self.split)
        return (table for table in tables if table.height)

    @functools.cached_property
    def _opening(self) -> list[pl.DataFrame]:
        """The first two tables. An input that has only one is never read again."""
        tables = self._read()
        opening = [table for _, table in zip(range(2), tables, strict=False)]
        if not opening:
            raise CogjaxError(f"{self.name} holds no text.")
        return opening

    def _tables(self) -> Iterable[pl.DataFrame]:
        return self._opening if len(self._opening) == 1 else self._read()

    @functools.cached_property
    def _layout(self) -> _Layout:
        sample = pl.concat(self._opening)
        format, names = recognize(sample, self._mapped, self.name)
        wants_sentences = "text" in self._mapped and "text" in names and "word" not in self._mapped
        by_word = not wants_sentences and word_tables.is_word_table(sample, format, names)
        if not by_word and "text" not in names and "word" in names:
            names["text"] = names["word"]  # a list of single words
        absent = [ours for ours, theirs in self._mapped.items() if not find_column(sample.columns, theirs)]
        if not by_word and "text" not in names:
            absent.append("text")
        if absent:
            ours = absent[0]
            raise CogjaxError(
                f"{self.name} has no column {self._mapped.get(ours, ours)}. Its columns are: "
                f"{', '.join(sample.columns[1:])}. Name the right one with --column {ours}=NAME, or add a "
                "header row if it has none."
            )
        if not by_word:
            self._check_sentences(tidied_cells(sample[names["text"]]), names["text"], format)
        return _Layout(format, names, by_word)

    def _check_sentences(self, cells: pl.Series, column: str, format: Format) -> None:
        if is_running_text(cells) or find_column([column], "IA_LABEL", "ia"):
            raise CogjaxError(
                f"{self.name} has one word of a text in each row, which would be read as a sentence each. "
                "Say which text a word is in with a column text_id, or with --column text_id=NAME."
            )
        if cells.count() and cells.str.contains(r"^[\d.,-]+$").all():
            raise CogjaxError(
                f"{self.name} has only numbers as its {column}. Name the sentences with --column text=NAME."
            )
        if format is POPEYE_SENTENCES and "text" not in self._mapped:
            raise CogjaxError(
                f"{self.name} has only the start of each sentence. Run data import on it first."
            )

    @functools.cached_property
    def _word_chunk(self) -> Chunk:
        table, log = pl.concat(self._tables()), Log([self.name])
        format, names, _ = self._layout
        ours, links = word_tables.sentences_and_links(table, format, names, self._language, log)
        for note in log.notes:
            say(note)
        return Chunk(_without_row(table), ours, links)

    def _chunk(self, table: pl.DataFrame) -> Chunk:
        names = self._layout.names
        # The versions of an item are not one text, so here only a column that is called text_id counts.
        names = names | {"text_id": find_column(table.columns, self._mapped.get("text_id", "text_id")) or ""}
        cells = {
            ours: table[names[ours]].alias(ours) if names.get(ours) else pl.lit(None)
            for ours in ("text", "language", "text_id", "text_order", "reader", "sentence_id")
        }
        ours = table.select(ROW, **cells).with_columns(tidied(pl.exclude(ROW, "text")))
        ours = parse_numbers(ours, ["text_order"], self.name)
        if (early := ours.filter(~pl.col("text_order").is_between(1, 1e9))).height:
            raise CogjaxError(f"{self.name}, row {early[ROW][0]}: text_order counts the texts from 1.")
        ours = ours.with_columns(self._languages(ours), pl.col("text").cast(pl.String))
        if self.split:
            ours = _by_paragraph(ours)
        return Chunk(_without_row(table), ours.with_columns(self._as_shown(ours)))

    def _languages(self, ours: pl.DataFrame) -> pl.Expr:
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
        return pl.col("language").replace(codes).fill_null(pl.lit(self._language, pl.String))

    @functools.cached_property
    def _brackets_are_marks(self) -> bool:
        if self._keep_brackets or self.split:
            return False
        return are_bracketed(tidied_cells(pl.concat(self._opening)[self._layout.names["text"]]))

    def _as_shown(self, ours: pl.DataFrame) -> pl.Series:
        text = tidied_cells(ours["text"]).alias("text")
        marked = text.str.contains(ANY_MARK).arg_true()
        if marked.is_empty():
            return text
        bare = without_brackets(pl.col("text")) if self._brackets_are_marks else pl.col("text")
        plain = text[marked].to_frame().select(without_region_marks(bare)).to_series()
        changed = marked.filter(plain.ne_missing(text[marked]))
        if len(changed) and not self._noted_marks:
            self._noted_marks = True
            say(f"{MARKS_NOTE} The first is in row {ours[ROW][changed[0]]}.")
        return text.scatter(marked, plain)


def _without_row(table: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(table.get_columns()[1:])


def _by_paragraph(ours: pl.DataFrame) -> pl.DataFrame:
    """A row for each paragraph of each cell, with the cell's index as `origin`."""
    found = [
        [paragraph.text for paragraph in paragraphs(text.splitlines())] if text and "\n" in text else [text]
        for text in ours["text"]
    ]
    lists = pl.Series([own or [None] for own in found], dtype=pl.List(pl.String))
    return ours.with_columns(text=lists, origin=pl.int_range(pl.len())).explode("text")


def _split_chunk(chunk: Chunk, paragraphs_so_far: int) -> Chunk:
    """One row per sentence. Each row of the input is one text, unless `text_id` says otherwise."""
    pairs = chunk.ours["text", "language"].iter_rows()
    sentences = [split_sentences(text, code) if text else [None] for text, code in pairs]
    ours = chunk.ours.with_columns(
        pl.col("text_id").fill_null("row " + pl.col(ROW).cast(pl.String)),
        text=pl.Series(sentences, dtype=pl.List(pl.String)),
        paragraph=pl.int_range(1, pl.len() + 1) + paragraphs_so_far,
    ).explode("text")
    added = ours.select(sentence_number=pl.int_range(1, pl.len() + 1).over("origin"), sentence_text="text")
    refuse_clashes(chunk.theirs, added.columns)
    return Chunk(repeated_rows(chunk.theirs, ours["origin"]).hstack(added), ours.drop("origin"))


def repeated_rows(rows: pl.DataFrame, origins: pl.Series) -> pl.DataFrame:
    """`rows[origins]`. A long cell stands only in its row's first copy, to keep output linear."""
    columns = []
    for column in rows:
        places = origins
        if column.dtype == pl.String:
            is_long = column.alias("cells").str.len_bytes().fill_null(0) > _LONGEST_REPEATED_CELL
            if is_long.any():
                places = origins.set(is_long.gather(origins) & ~origins.is_first_distinct(), None)
        columns.append(column.gather(places))
    return pl.DataFrame(columns)


def refuse_clashes(theirs: pl.DataFrame, added: Iterable[str]) -> None:
    if clashes := [name for name in added if name in theirs.columns]:
        raise CogjaxError(f"The input already has a column {clashes[0]}, which cogjax would add. Rename it.")
