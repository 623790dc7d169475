"""A user's rows, with ROW: from a file, standard input, a list or a data frame."""

import functools
import itertools
import shutil
import sys
import tempfile
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from cogjax.files import limits
from cogjax.files.delimited import has_header
from cogjax.files.reading import CHUNK_ROWS, TABLE_SUFFIXES, is_filled, read_chunks, with_rows
from cogjax.files.text import InputFile, header_names
from cogjax.files.workbooks import is_workbook
from cogjax.progress import say
from cogjax.tables import lines
from cogjax.tables.formats import KNOWN_NAMES
from cogjax.tables.frames import as_frame
from cogjax.tables.problems import Log
from cogjax.tables.selecting import Selection
from cogjax.text.languages import language_code
from cogjax.text.prose import markdown_paragraphs, paragraphs
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

StimulusSource = str | Path | Iterable[str | None] | Mapping[str, Any] | pl.DataFrame | pl.LazyFrame
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".rmd", ".qmd")


class Source:
    """Can be read more than once. A string or path names a file, and `-` is standard input.

    A file that is no table has one column, `text`: its lines, or with `split` its paragraphs. A header is
    found by the `known` names. The keywords from `columns` on are `ReadOptions`.
    """

    def __init__(
        self,
        source: StimulusSource,
        language: str | None = None,
        *,
        split: bool = False,
        name: str | None = None,
        known: Collection[str] = (),
        columns: dict[str, str] | None = None,
        header: str | Sequence[str] | None = None,
        where: str | Sequence[str] | None = None,
        marks: str | None = None,
        encoding: str | None = None,
        as_is: bool = False,
    ) -> None:
        self.language = language_code(language) if language else None
        self.split, self.columns, self.marks = split, columns or {}, marks
        self._selection = Selection(where)
        self._known = [*KNOWN_NAMES, *known, *self.columns.values(), *self._selection.columns]
        self._input: InputFile | pl.DataFrame
        if isinstance(source, str | Path):
            from_pipe = str(source) == "-"
            self.name = name or ("Standard input" if from_pipe else str(source))
            path = self._spooled_input() if from_pipe else Path(source)
            self._input = InputFile(path, encoding, self.language, self.name, header_names(header))
            self.split = split or path.suffix.lower() in _MARKDOWN_SUFFIXES
        elif header:
            raise CogjaxError("`header` is for files. Name the columns of a table with `columns`.")
        else:
            self.name, self._input = name or "The input", as_frame(source)
        self.log = Log([self.name], as_is)

    def tables(self) -> Iterable[pl.DataFrame]:
        return self.opening if len(self.opening) == 1 else self._read()

    def whole(self) -> pl.DataFrame:
        table = pl.concat(self.tables())
        self.conclude()
        return table

    def conclude(self) -> None:
        """Once all rows have been seen: refuses if the log has problems, and else prints its notes."""
        self._selection.report(self.log)
        self.log.refuse_if_any()
        while self.log.notes:
            say(self.log.notes.pop(0))

    @functools.cached_property
    def opening(self) -> list[pl.DataFrame]:
        """The first two tables. An input that has only one is never read again."""
        if not (tables := list(itertools.islice(self._read(), 2))):
            self.conclude()
            kept = " that --where keeps" if self._selection.columns else ""
            raise CogjaxError(f"{self.name} holds no text{kept}.")
        return tables

    def _spooled_input(self) -> Path:
        folder = tempfile.mkdtemp()
        weakref.finalize(self, shutil.rmtree, folder)
        with (Path(folder) / "input").open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        return Path(file.name)

    def _read(self) -> Iterator[pl.DataFrame]:
        keep = functools.partial(self._selection.apply, source=self.name)
        tables: Iterator[pl.DataFrame]
        if isinstance(self._input, pl.DataFrame):
            frame = self._input if ROW in self._input.columns else with_rows(self._input)
            tables = map(keep, frame.iter_slices(CHUNK_ROWS))
        elif self._is_table(self._input):
            tables = _without_padding(read_chunks(self._input, self._known, keep=keep))
        else:
            tables = _without_padding(map(keep, self._text_tables(self._input)))
        return (table for table in tables if table.height)

    def _is_table(self, file: InputFile) -> bool:
        limits.check_file(file.path)
        if file.path.suffix.lower() in _MARKDOWN_SUFFIXES:
            return False
        if file.path.suffix.lower() in TABLE_SUFFIXES or is_workbook(file.path):
            return True
        if len(file.header) == 2:
            return not lines.is_numbered_list(file)
        if file.header:
            return list(file.header) != ["text"]
        return bool(self.columns) or has_header(file, self._known)

    def _text_tables(self, file: InputFile) -> Iterator[pl.DataFrame]:
        limits.check_rows(file.path, file.line_count)
        if file.path.suffix.lower() in _MARKDOWN_SUFFIXES:
            return lines.paragraph_tables(markdown_paragraphs(file.lines(), file.note))
        if len(file.header) == 2:
            return lines.numbered_items(file)
        if not file.header:
            lines.doubt_lines(file, self._known, self.log, split=self.split)
        return lines.paragraph_tables(paragraphs(file.lines())) if self.split else lines.line_tables(file)


def _without_padding(tables: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """A file's empty rows are only layout, except that with one column they are blank cells until the end."""
    waiting: list[pl.DataFrame] = []
    for table in tables:
        filled = is_filled(table)
        if table.width > 2:
            yield table.filter(filled)
        elif filled.any():
            end = filled.arg_true()[-1] + 1
            yield from (*waiting, table[:end])
            waiting = [table[end:]]
        else:
            waiting.append(table)
