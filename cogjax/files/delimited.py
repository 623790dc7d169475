"""Comma, semicolon and tab-separated tables, as text, in chunks."""

import collections
import csv
import itertools
import operator
import re
from collections.abc import Callable, Collection, Iterable, Iterator

import polars as pl

from cogjax.files import limits
from cogjax.files.headers import ENDS_LIKE_PROSE, find_header, names_and_start, width
from cogjax.files.text import InputFile
from cogjax.files.writing import ESCAPED_FORMULA
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

Filter = Callable[[pl.DataFrame], pl.DataFrame]
_CELL = r'(?:"(?:[^"]|"")*"|[^"\t]*)'
_WELL_QUOTED = re.compile(rf"{_CELL}(?:\t{_CELL})*\n?")
_NEEDED_QUOTES = re.compile(r'(?:^|\t)"[^"]*(?:""|[\t,])')
# Separators as prose never has them: tabs, and others after a label or before a last one.
_LABEL = r'^"?[\wÀ-ɏ. -]{1,30}"?'
_BETWEEN_CELLS = re.compile(
    rf'\S\t+\S|{_LABEL}(?:;|,(?!\d{{3}}\b))"?[^\s"”’]|{_LABEL}[,;|] ?\d{{1,3}}[,;|] ?[^a-z\d ]'
    r'|^\w{0,30}\d\w{0,30}(?:[;|]|, \w+, [A-Z])|[.?!]"?[,;][\w,;-]{1,60}$',
    re.ASCII,
)

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))


def has_header(file: InputFile, known: Collection[str]) -> bool:
    """For a file whose name does not say whether its lines are rows or sentences."""
    lines = [line for line in file.top if line.strip()]
    rows = split_lines(lines, likeliest_separator(file, known))
    header = find_header(rows, known)
    if not header.known_names or ENDS_LIKE_PROSE.search(lines[header.row]):
        return False
    columns, below = width(rows[header.row]), rows[header.row + 1 :]
    if columns == 1:
        return header.row == 0 and bool(below)
    is_spaced_like_prose = header.known_names == 1 and re.search("[,;] ", lines[header.row])
    full_rows = sum(len(cells) >= columns for cells in below)
    return not is_spaced_like_prose and full_rows >= len(below) / 2


def has_cells(file: InputFile) -> bool:
    """Whether most lines below any title seem to be divided into cells."""
    divided = [bool(_BETWEEN_CELLS.search(line.strip())) for line in file.top if line.strip()]
    below_title = list(itertools.dropwhile(operator.not_, divided))
    return sum(divided) >= min(len(divided), 2) and sum(divided) > len(below_title) / 2


def read_delimited(
    file: InputFile, known: Collection[str], wanted: Callable[[str], bool], chunk_rows: int, keep: Filter
) -> Iterator[pl.DataFrame]:
    """Only the rows that `keep` leaves must have a cell for each column."""
    if not any(line.strip() for line in file.top):
        raise CogjaxError(f"{file} is empty.")
    separator = likeliest_separator(file, known)
    top = split_lines(file.top, separator)
    names, start = names_and_start(top, known, file)
    has_header_row = start > 0 and not file.header
    least_cells = width(top[start - 1]) if has_header_row else len(names)
    from_header = itertools.islice(file.lines(), start - 1 if has_header_row else start, None)
    reader = csv.reader(
        itertools.islice(file.lines(), start, None),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if separator != "\t" or _uses_quotes(from_header) else csv.QUOTE_NONE,
        skipinitialspace=separator != "\t",
        strict=True,
    )
    row, size = start + 1, len(names)
    try:
        while True:
            first_row = row
            cells: list[str] = []  # of all the chunk's rows, end to end
            ragged: dict[int, int] = {}  # each such row's number of cells
            for own in itertools.islice(reader, chunk_rows):
                if len(own) != size:
                    if width(own) > size or (width(own) and len(own) < least_cells):
                        ragged[row] = len(own)
                    own = own[:size] + [""] * (size - len(own))
                cells += own
                row += 1
            columns = [_column(name, cells[place::size]) for place, name in enumerate(names) if wanted(name)]
            table = keep(pl.DataFrame([pl.Series(ROW, range(first_row, row), pl.Int64), *columns]))
            if ragged and (kept := min(ragged.keys() & set(table[ROW]), default=None)):
                raise CogjaxError(
                    f"{file}, row {kept} has {ragged[kept]} cells, and the header has {least_cells}. Put "
                    f"quotes around text that holds {separator!r} or a line break, complete the row, or "
                    "leave out such rows with --where."
                )
            if ragged:
                file.note(f"Some rows of {file} that --where leaves out do not have {size} cells.")
            yield table
            if row - first_row < chunk_rows:
                return
    except csv.Error as error:
        raise CogjaxError(
            f"{file}, row {row} has a quotation mark that does not pair up ({error}). "
            'Write a quotation mark inside a quoted cell as "".'
        ) from None


def _column(name: str, cells: list[str]) -> pl.Series:
    """With null for an empty cell, and without the apostrophe that keeps a spreadsheet from running one."""
    column = pl.Series("cells", cells, pl.String)
    if column.str.starts_with("'").any():
        column = column.str.replace(ESCAPED_FORMULA, "$1")
    return column.set(column == "", None).alias(name)


def likeliest_separator(file: InputFile, known: Collection[str]) -> str:
    """The one that best fits the names of the columns, and then gives the most rows of one length."""

    def fit(separator: str) -> tuple[int, ...]:
        rows = split_lines(file.top, separator)
        if file.header:
            named = sum(width(row) <= len(file.header) <= len(row) for row in rows)
        else:
            named = find_header(rows, known).known_names
        keeps_lines_whole = separator == "\t" and not has_cells(file)
        without_prose_commas = split_lines((line.replace(", ", " ") for line in file.top), separator)
        return named, keeps_lines_whole, _rows_of_one_length(without_prose_commas), _rows_of_one_length(rows)

    return max(",\t;|" if file.path.suffix.lower() == ".csv" else "\t,;|", key=fit)


def _rows_of_one_length(rows: list[list[str]]) -> int:
    return max(collections.Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def split_lines(lines: Iterable[str], separator: str) -> list[list[str]]:
    """Each line alone, so that a stray quotation mark in a title cannot swallow the header."""
    skips_spaces = separator != "\t"
    return [next(csv.reader([line], delimiter=separator, skipinitialspace=skips_spaces)) for line in lines]


def _uses_quotes(lines: Iterator[str]) -> bool:
    """Eye-trackers write tab-separated files in which `"` is part of a word. R and Excel quote theirs."""
    first = next(lines)
    needed = first.startswith('"')
    for line in itertools.chain([first], lines):
        if '"' in line:
            if not _WELL_QUOTED.fullmatch(line):
                return False
            needed = needed or bool(_NEEDED_QUOTES.search(line))
    return needed
