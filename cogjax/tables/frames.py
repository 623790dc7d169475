"""Sentences in Python, as a table."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from cogjax.files.reading import from_pandas, pandas_cells
from cogjax_schemas.errors import CogjaxError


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
