"""Finding a table's header by the column names it should hold, and matching those names loosely."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from cogjax_schemas.errors import CogjaxError

SEARCHED_ROWS = 50


def plain_name(name: str) -> str:
    """Ignores what spreadsheets and R change: letter case, and spaces or dots for underscores."""
    return re.sub(r"[\s._-]+", "_", name.strip()).casefold()


def header_fit(cells: Iterable[str | None], known: Collection[str]) -> tuple[int, int]:
    """Higher for a likelier header: how many known names it has, then how many cells if it has none."""
    names = {plain_name(cell) for cell in cells if cell}
    matches = len(names & set(map(plain_name, known)))
    return matches, 0 if matches else len(names)


def column_names(cells: Sequence[str | None], path: Path) -> list[str]:
    names = [(cell or "").strip() or f"column_{place}" for place, cell in enumerate(cells, start=1)]
    for name in names:
        if names.count(name) > 1:
            raise CogjaxError(f"{path} has two columns called {name}. Rename or remove one.")
    return names


def find_column(columns: Iterable[str], *names: str) -> str | None:
    """The column that has the first of these names."""
    for name in names:
        matches = [column for column in columns if plain_name(column) == plain_name(name)]
        if len(matches) > 1 and name not in matches:
            raise CogjaxError(f"The columns {' and '.join(matches)} could both be {name}. Rename one.")
        if matches:
            return name if name in matches else matches[0]
    return None
