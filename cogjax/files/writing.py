"""Writing tables, in the format that the extension names."""

import contextlib
import itertools
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO

import polars as pl

from cogjax.files.atomic import atomic_path, flush_to_disk
from cogjax.files.inputs import protect_inputs
from cogjax_schemas.errors import CogjaxError

# A spreadsheet runs a cell that starts so, unless an apostrophe comes first. A lone sign stays text.
_FORMULA = r"""^[\t\r]*(?:=\s*\S|[+\-@].*[\w"(])"""
ESCAPED_FORMULA = r"^'('*[=+\-@\t\r])"
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def check_output(path: Path | None, overwrite: bool, inputs: Iterable[object] = ()) -> None:
    """Call this before the work, so that a bad name costs no time. `inputs` are as for `protect_inputs`."""
    if path is None:
        return
    protect_inputs(inputs, [path])
    if path.suffix.lower() not in (*_SEPARATORS, ".parquet"):
        raise CogjaxError(f"Cannot tell a format from the name {path}. End it in .csv, .tsv or .parquet.")
    if path.exists() and not overwrite:
        raise CogjaxError(f"{path} exists. Choose another name, or pass --overwrite.")


def write_table(path: Path | None, table: pl.DataFrame, *, overwrite: bool = True) -> None:
    write_chunks(path, [table], overwrite=overwrite)


def write_chunks(path: Path | None, chunks: Iterable[pl.DataFrame], *, overwrite: bool = True) -> None:
    """Write one table from its parts, holding one part at a time. No path means CSV on standard output."""
    if path is None:
        _write_text(sys.stdout, chunks, ",")
        return
    with atomic_path(path, overwrite=overwrite) as partial:
        _write_file(partial, chunks)


def write_together(tables: Mapping[Path, pl.DataFrame], *, overwrite: bool = True) -> None:
    """No file is replaced until all are written. The first is replaced last, and only with `overwrite`."""
    first = next(iter(tables))
    with contextlib.ExitStack() as stack:
        for path, table in tables.items():
            partial = stack.enter_context(atomic_path(path, overwrite=overwrite or path != first))
            _write_file(partial, [table])
            flush_to_disk(partial)


def _write_file(path: Path, chunks: Iterable[pl.DataFrame]) -> None:
    if separator := _SEPARATORS.get(path.suffix.lower()):
        with path.open("w", encoding="utf-8", newline="") as file:
            _write_text(file, chunks, separator)
        return
    parts = []
    for number, chunk in enumerate(chunks):
        parts.append(path.with_name(f"part-{number}"))
        chunk.write_parquet(parts[-1])
    if len(parts) == 1:
        parts[0].replace(path)
    else:
        pl.scan_parquet(parts, glob=False).sink_parquet(path)


def _write_text(file: IO[str], chunks: Iterable[pl.DataFrame], separator: str) -> None:
    for chunk, first in zip(chunks, itertools.chain([True], itertools.repeat(False)), strict=False):
        if nested := [name for name, dtype in chunk.schema.items() if dtype.is_nested()]:
            raise CogjaxError(f"The column {nested[0]} holds lists or records. Write to a .parquet file.")
        chunk = chunk.cast({pl.Categorical: pl.String}).with_columns(_as_text(pl.col(pl.String)))
        chunk.columns = pl.select(_as_text(pl.lit(pl.Series(chunk.columns)))).to_series().to_list()
        file.write(chunk.write_csv(separator=separator, include_header=first))


def _as_text(cells: pl.Expr) -> pl.Expr:
    is_number = cells.str.contains(r"^[+-]\d*[.,]?\d+(?:[eE][+-]?\d+)?$")
    could_run = cells.str.contains(f"(?s){_FORMULA}") & ~is_number
    looks_escaped = cells.str.contains(ESCAPED_FORMULA)  # reading takes one apostrophe away
    return pl.when(could_run | looks_escaped).then(cells.str.replace("^", "'")).otherwise(cells)
