"""Finding a table's header by the column names it should hold, and matching those names loosely."""

import collections
import functools
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from cogjax.files.text import InputFile
from cogjax_schemas.errors import CogjaxError

ENDS_LIKE_PROSE = re.compile(r"[.!?…。！？][\"'”’»]?\s*$")
Cells = Sequence[str | None]


class Header(NamedTuple):
    known_names: int
    cells: int  # counted only if it has no known name
    row: int


@functools.lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Ignores what spreadsheets, R and habit change: letter case, and the marks between words."""
    return re.sub(r"[\s._-]+", "", name).casefold()


def find_header(rows: Sequence[Cells], known: Collection[str]) -> Header:
    """The likeliest header among a table's first rows. On a tie, the earliest."""
    plain_known = set(map(plain_name, known))
    filled = [[cell.strip() for cell in row if cell and cell.strip()] for row in rows]
    headers = []
    for index, cells in enumerate(filled):
        matches = len({plain_name(cell) for cell in cells if len(cell) < 100} & plain_known)
        if matches == 1 and (any(map(ENDS_LIKE_PROSE.search, cells)) or _is_amid_data(filled, index)):
            matches = 0
        headers.append(Header(matches, 0 if matches else len(cells), index))
    return max(headers, key=likelihood, default=Header(0, 0, 0))


def likelihood(header: Header) -> tuple[int, int, int]:
    return header.known_names, header.cells, -header.row


def _is_amid_data(rows: list[list[str]], index: int) -> bool:
    """In a list of words, `sentence` is one more word, and the rows above it are no title."""
    above = [cells for cells in rows[:index] if len(cells) >= len(rows[index])]
    if not above or any(" " in cell for cells in rows[index + 1 : index + 4] for cell in cells):
        return False
    set_apart = not rows[index - 1] and any(" " in cell for cell in above[0])
    return not set_apart


def names_and_start(rows: Sequence[Cells], known: Collection[str], file: InputFile) -> tuple[list[str], int]:
    """The names of the columns, and the index of the first row of data. `rows` are the table's first."""
    header: Cells = file.header
    if header:
        title_cells = min(len(header) - 1, 1)
        fitting = (
            index for index, row in enumerate(rows) if len(row) >= len(header) and width(row) > title_cells
        )
        top = next(fitting, 0)
        start = top + 1 if list(rows[top]) == list(header) else top
    else:
        top = find_header(rows, known).row
        start = top + 1
        header = rows[top][: max(map(width, rows[top:]))]  # spreadsheets add empty columns on the right
        if len(header) == 1 and ENDS_LIKE_PROSE.search(header[0] or ""):
            header, start = ["text"], top  # a single column of sentences needs no header
    if any(map(width, rows[:top])):
        file.note(f"Left out the title of {file}, above row {top + 1}.")
    names = [(cell or "").strip() or f"column_{place}" for place, cell in enumerate(header, start=1)]
    if repeated := [name for name, count in collections.Counter(names).items() if count > 1]:
        raise CogjaxError(f"{file} has two columns called {repeated[0]}. Rename one. {ask_for_header(names)}")
    return names, start


def likeliest_text(row: Sequence[str]) -> int:
    """The place of the first sentence, or else of the longest cell."""
    sentences = (place for place, cell in enumerate(row) if " " in cell and ENDS_LIKE_PROSE.search(cell))
    return next(sentences, row.index(max(row, key=len)))


def ask_for_header(first_row: Sequence[str]) -> str:
    text = likeliest_text(first_row)
    names = ["text" if place == text else f"column_{place + 1}" for place in range(len(first_row))]
    return f"If it has no header row, name its columns, as in --header {','.join(names)}."


def width(cells: Cells) -> int:
    """Up to the last filled cell."""
    return max((place for place, cell in enumerate(cells, start=1) if cell and cell.strip()), default=0)


def find_column(columns: Iterable[str], *names: str) -> str | None:
    """The column that has the first of these names."""
    columns = list(columns)
    for name in names:
        matches = [column for column in columns if plain_name(column) == plain_name(name)]
        if len(matches) > 1 and name not in matches:
            raise CogjaxError(f"The columns {' and '.join(matches)} could both be {name}. Rename one.")
        if matches:
            return name if name in matches else matches[0]
    return None
