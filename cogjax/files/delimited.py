"""Comma, semicolon and tab-separated tables, as text, in chunks."""

import csv
import itertools
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import polars as pl

from cogjax.files import limits
from cogjax.files.headers import SEARCHED_ROWS, column_names, header_fit
from cogjax.files.text import read_lines
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

_CELL = r'(?:"(?:[^"]|"")*"|[^"\t]*)'
_WELL_QUOTED = re.compile(rf"{_CELL}(?:\t{_CELL})*\n?")
_NEEDED_QUOTES = re.compile(r'(?:^|\t)"[^"]*(?:""|[\t,])')

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))


def read_delimited(
    path: Path, known: Collection[str], wanted: Callable[[str], bool], chunk_rows: int
) -> Iterator[pl.DataFrame]:
    top = list(itertools.islice(read_lines(path), SEARCHED_ROWS))
    if not any(line.strip() for line in top):
        raise CogjaxError(f"{path} is empty.")
    # On a tie, the earlier line wins, and then the separator that the extension promises.
    separators = ",\t;|" if path.suffix.lower() == ".csv" else "\t,;|"

    def fit(choice: tuple[int, str]) -> tuple[int, int]:
        return header_fit(next(csv.reader([top[choice[0]]], delimiter=choice[1]), []), known)

    skipped, separator = max(itertools.product(range(len(top)), separators), key=fit)
    quoted = separator != "\t" or _uses_quotes(itertools.islice(read_lines(path), skipped, None))
    reader = csv.reader(
        itertools.islice(read_lines(path), skipped, None),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=separator != "\t",
        strict=True,
    )
    number = skipped + 1

    def checked_rows() -> Iterator[list[str]]:
        nonlocal number
        for cells in reader:
            number += 1
            if len(cells) != len(names) and (
                _width(cells) > len(names) or _width(cells) and len(cells) < named
            ):
                raise CogjaxError(
                    f"{path}, row {number} has {len(cells)} cells, and the header has {named}. Complete or "
                    f"remove the row, and put quotes around any text that holds {separator!r} or a line "
                    "break."
                )
            cells += [""] * (len(names) - len(cells))
            yield [str(number), *[cells[place] for place in places]]

    try:
        header = next(reader)
        # Spreadsheets add empty columns on the right.
        used = max(
            map(_width, csv.reader(top[skipped:], delimiter=separator, quoting=reader.dialect.quoting))
        )
        names, named = column_names(header[:used], path), _width(header)
        places = [place for place, name in enumerate(names) if wanted(name)]
        schema = dict.fromkeys([ROW, *(names[place] for place in places)], pl.String)
        rows = checked_rows()
        while True:
            chunk = list(itertools.islice(rows, chunk_rows))
            yield pl.DataFrame(chunk, schema, orient="row").cast({ROW: pl.Int64})
            if len(chunk) < chunk_rows:
                return
    except csv.Error as error:
        raise CogjaxError(
            f"{path}, row {number + 1} has a quotation mark that does not pair up ({error}). "
            'Write a quotation mark inside a quoted cell as "".'
        ) from None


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
