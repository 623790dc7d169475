"""Whatever holds a user's sentences, as tables with ROW: a file, standard input, a list or a data frame."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from cogjax.files.delimited import holds_table
from cogjax.files.headers import find_column
from cogjax.files.limits import check_file
from cogjax.files.reading import (
    CHUNK_ROWS,
    TABLE_SUFFIXES,
    from_pandas,
    is_filled,
    pandas_cells,
    read_chunks,
    with_rows,
)
from cogjax.files.text import InputFile
from cogjax.files.workbooks import is_workbook
from cogjax.tables.plain_lines import check_lines
from cogjax.text.prose import markdown_paragraphs, paragraphs
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

_CHUNK_CHARACTERS = 1_000_000


def is_markdown(file: InputFile) -> bool:
    return file.path.suffix.lower() in (".md", ".markdown")


def file_tables(file: InputFile, known: Collection[str], mapped: bool, split: bool) -> Iterator[pl.DataFrame]:
    """A file that is no table has one column, `text`: its lines, or with `split` its paragraphs."""
    check_file(file.path)
    if is_markdown(file):
        return _text_chunks(markdown_paragraphs(file.lines()))
    if (
        file.path.suffix.lower() in TABLE_SUFFIXES
        or mapped
        or is_workbook(file.path)
        or holds_table(file, known)
    ):
        tables = read_chunks(file, known)
        return _without_padding(tables if mapped else _with_first_item(tables, known))
    check_lines(file, known, split=split)
    if split:
        return _text_chunks(paragraphs(file.lines()))
    return _without_padding(_text_chunks(enumerate((line.rstrip("\n") for line in file.lines()), start=1)))


def frame_tables(frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    return (frame if ROW in frame.columns else with_rows(frame)).iter_slices(CHUNK_ROWS)


def _text_chunks(numbered: Iterable[tuple[int, str]]) -> Iterator[pl.DataFrame]:
    rows, texts, size = [], [], 0
    for row, text in numbered:
        rows.append(row)
        texts.append(text)
        size += len(text)
        if len(rows) == CHUNK_ROWS or size > _CHUNK_CHARACTERS:
            yield pl.DataFrame({ROW: rows, "text": texts})
            rows, texts, size = [], [], 0
    if rows:
        yield pl.DataFrame({ROW: rows, "text": texts})


def _with_first_item(tables: Iterator[pl.DataFrame], known: Collection[str]) -> Iterator[pl.DataFrame]:
    """A single column of words or of sentences needs no header, and its first row is then an item."""
    first = next(tables)
    tables = itertools.chain([first], tables)
    name = first.columns[-1]
    if first.width == 2 and first.dtypes[1] == pl.String and first.height and not find_column([name], *known):
        is_sentence = " " in name and name[-1] in ".!?"
        all_words = " " not in name and not first[name].alias("text").str.contains(r"\S\s+\S").any()
        if is_sentence or all_words:
            yield pl.DataFrame({ROW: [first[ROW][0] - 1], "text": [name]})
            tables = (pl.DataFrame([table[ROW], table[name].alias("text")]) for table in tables)
    yield from tables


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


def as_frame(source: Any) -> pl.DataFrame:
    """From a frame, a dict of columns, a list of dicts, or any sequence of strings."""
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.lazy().collect()
    if hasattr(source, "notna"):
        if hasattr(source, "columns"):
            return from_pandas(source)
        source = pandas_cells(source)
    if isinstance(source, Mapping):
        return _from_columns(source)
    if hasattr(source, "columns"):
        return pl.DataFrame(source)  # an Arrow table
    if not isinstance(source, Iterable):
        raise CogjaxError(f"Sentences come as a list, a table or the name of a file, and not as {source!r}.")
    cells = _cells(source)
    if cells and all(isinstance(cell, Mapping) for cell in cells):
        names = dict.fromkeys(name for cell in cells for name in cell)
        return _from_columns({name: [cell.get(name) for cell in cells] for name in names})
    if wrong := [cell for cell in cells if not isinstance(cell, str | None)]:
        raise CogjaxError(f"Sentences must be strings, and one is {wrong[0]!r}.")
    return pl.DataFrame({"text": cells}, {"text": pl.String})


def _from_columns(columns: Mapping) -> pl.DataFrame:
    lists = {
        str(name): _cells(cells if isinstance(cells, Iterable) and not isinstance(cells, str) else [cells])
        for name, cells in columns.items()
    }
    if len(set(map(len, lists.values()))) > 1:
        sizes = ", ".join(f"{name} has {len(cells)}" for name, cells in lists.items())
        raise CogjaxError(f"The columns must have the same number of rows, but {sizes}.")
    return pl.DataFrame(pl.Series(name, cells, strict=False) for name, cells in lists.items())


def _cells(cells: Iterable) -> list:
    """pandas marks a blank as NaN or as its own NA, which cannot even be compared."""
    return [
        None if type(cell).__name__ == "NAType" or isinstance(cell, float) and cell != cell else cell
        for cell in cells
    ]
