"""Finding a table's header by the column names it should hold, and matching those names loosely."""

import collections
import functools
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from cogjax_schemas.errors import CogjaxError

SEARCHED_ROWS = 50


class Header(NamedTuple):
    fit: tuple[int, int]  # higher is likelier: how many known names it has, then how many cells if none
    row: int


@functools.lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Ignores what spreadsheets, R and habit change: letter case, and the marks between words."""
    return re.sub(r"[\s._-]+", "", name).casefold()


def find_header(rows: Sequence[Sequence[str | None]], known: Collection[str]) -> Header:
    """The likeliest header among a table's first rows. On a tie, the earliest."""
    plain_known = set(map(plain_name, known))
    filled = [[cell.strip() for cell in row if cell and cell.strip()] for row in rows]
    headers = []
    for index, cells in enumerate(filled):
        matches = len({plain_name(cell) for cell in cells if len(cell) < 100} & plain_known)
        if matches == 1 and _is_amid_data(filled, index):
            matches = 0
        headers.append(Header((matches, 0 if matches else len(cells)), index))
    return max(headers, key=lambda header: header.fit, default=Header((0, 0), 0))


def _is_amid_data(rows: list[list[str]], index: int) -> bool:
    """In a list of words, `sentence` is one more word, and the rows above it are no title."""
    above = [cells for cells in rows[:index] if len(cells) >= len(rows[index])]
    if not above or any(" " in cell for cells in rows[index + 1 : index + 4] for cell in cells):
        return False
    set_apart = not rows[index - 1] and any(" " in cell for cell in above[0])
    return not set_apart


def column_names(cells: Sequence[str | None], source: object) -> list[str]:
    names = [(cell or "").strip() or f"column_{place}" for place, cell in enumerate(cells, start=1)]
    if repeated := [name for name, count in collections.Counter(names).items() if count > 1]:
        raise CogjaxError(f"{source} has two columns called {repeated[0]}. Rename or remove one.")
    return names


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
