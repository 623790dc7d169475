"""Comma, semicolon and tab-separated tables, as text, in chunks."""

import csv
import itertools
import re
from collections.abc import Callable, Collection, Iterator

import polars as pl

from cogjax.files import limits
from cogjax.files.headers import SEARCHED_ROWS, column_names, find_header
from cogjax.files.text import InputFile
from cogjax.files.writing import ESCAPED_FORMULA
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

_CELL = r'(?:"(?:[^"]|"")*"|[^"\t]*)'
_WELL_QUOTED = re.compile(rf"{_CELL}(?:\t{_CELL})*\n?")
_NEEDED_QUOTES = re.compile(r'(?:^|\t)"[^"]*(?:""|[\t,])')
_LIKE_PROSE = re.compile(r"[,;] |[.!?…。！？][\"'”’»]?\s*$")
_STARTS_WITH_ID = re.compile(r'"?[\w.-]*\d[\w.-]*"?[,;](?!\d+ )\S', re.ASCII)

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))


def holds_table(file: InputFile, known: Collection[str]) -> bool:
    """For a file whose name does not say whether its lines are rows or sentences."""
    top = [line for line in itertools.islice(file.lines(), SEARCHED_ROWS) if line.strip()]
    if len(top) > 1 and all(map(_STARTS_WITH_ID.match, top)):
        return True
    return bool(top) and any(_are_rows(top, separator, known) for separator in "\t,;|")


def _are_rows(lines: list[str], separator: str, known: Collection[str]) -> bool:
    rows = _cells(lines, separator)
    (matches, _), index = find_header(rows, known)
    width, below = _width(rows[index]), rows[index + 1 :]
    if width <= 1:
        return matches > 0 and index == 0 and len(below) > 0
    if matches:
        like_header = not _LIKE_PROSE.search(lines[index]) or (
            matches > 1 and lines[index].strip()[-1] != "."
        )
        return like_header and 2 * sum(len(cells) >= width for cells in below) >= len(below)
    # With no name that we know, it takes rows of one length, and tabs or a first row that could be names.
    if not below or any(len(cells) != width for cells in rows) or not rows[0][0].strip():
        return False
    return separator == "\t" or (" " not in lines[0].strip() and not _LIKE_PROSE.search(lines[0]))


def read_delimited(
    file: InputFile, known: Collection[str], wanted: Callable[[str], bool], chunk_rows: int
) -> Iterator[pl.DataFrame]:
    top = list(itertools.islice(file.lines(), SEARCHED_ROWS))
    if not any(line.strip() for line in top):
        raise CogjaxError(f"{file} is empty.")
    skipped, separator = _layout(file, top, known)
    quoted = separator != "\t" or _uses_quotes(itertools.islice(file.lines(), skipped, None))
    reader = csv.reader(
        itertools.islice(file.lines(), skipped, None),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=separator != "\t",
        strict=True,
    )
    row = skipped + 1
    try:
        header = next(reader)
        row += 1
        # Spreadsheets add empty columns on the right.
        top_rows = csv.reader(top[skipped:], delimiter=separator, quoting=reader.dialect.quoting)
        names = column_names(header[: max(map(_width, top_rows))], file)
        width = len(names)
        while True:
            first_row = row
            cells: list[str] = []  # of all the chunk's rows, end to end
            for own in itertools.islice(reader, chunk_rows):
                if len(own) != width:
                    own = _padded(own, width, _width(header), f"{file}, row {row}", separator)
                cells += own
                row += 1
            columns = [
                _unescaped(pl.Series(name, cells[place::width], pl.String))
                for place, name in enumerate(names)
                if wanted(name)
            ]
            yield pl.DataFrame([pl.Series(ROW, range(first_row, row), pl.Int64), *columns])
            if row - first_row < chunk_rows:
                return
    except csv.Error as error:
        raise CogjaxError(
            f"{file}, row {row} has a quotation mark that does not pair up ({error}). "
            'Write a quotation mark inside a quoted cell as "".'
        ) from None


def _unescaped(cells: pl.Series) -> pl.Series:
    """With null for an empty cell, and without the apostrophe that keeps a spreadsheet from running one."""
    plain = cells.alias("cells")
    if plain.str.starts_with("'").any():
        plain = plain.str.replace(ESCAPED_FORMULA, "$1")
    return plain.set(plain == "", None).alias(cells.name)


def _layout(file: InputFile, top: list[str], known: Collection[str]) -> tuple[int, str]:
    """The header's line and the separator. On a tie, the one that the extension promises."""
    separators = ",\t;|" if file.path.suffix.lower() == ".csv" else "\t,;|"
    headers = {separator: find_header(_cells(top, separator), known) for separator in separators}
    best = max(separators, key=lambda separator: (headers[separator].fit, -headers[separator].row))
    return headers[best].row, best


def _cells(lines: list[str], separator: str) -> list[list[str]]:
    """Each line alone, so that a stray quotation mark in a title cannot swallow the header."""
    return [next(csv.reader([line], delimiter=separator), []) for line in lines]


def _padded(cells: list[str], columns: int, named: int, place: str, separator: str) -> list[str]:
    if _width(cells) > columns or _width(cells) and len(cells) < named:
        raise CogjaxError(
            f"{place} has {len(cells)} cells, and the header has {named}. Complete or remove the row, and "
            f"put quotes around any text that holds {separator!r} or a line break."
        )
    return cells[:columns] + [""] * (columns - len(cells))


def _width(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, start=1) if cell.strip()), default=0)


def _uses_quotes(lines: Iterator[str]) -> bool:
    """Eye-trackers write tab-separated files in which `"` is part of a word. R and Excel quote theirs."""
    needed = next(lines).startswith('"')
    for line in lines:
        if '"' in line:
            if not _WELL_QUOTED.fullmatch(line):
                return False
            needed = needed or bool(_NEEDED_QUOTES.search(line))
    return needed
