"""Any table that a user brings, with each row's number in the file.

Cells of text files and workbooks stay text, so that the words `NA`, `true` and `1` stay words.
Polars takes a name such as `*` or `^a$` for a pattern, so users' columns are reached by place or by type.
"""

import contextlib
import warnings
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from cogjax.files import limits
from cogjax.files.delimited import Filter, read_delimited
from cogjax.files.headers import plain_name
from cogjax.files.text import InputFile
from cogjax.files.workbooks import is_workbook, read_workbook
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

R_SUFFIXES = (".rda", ".rdata", ".rds")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xls", ".xlsx", ".xlsm", ".ods", ".parquet", *R_SUFFIXES)
CHUNK_ROWS = 10_000


def read_chunks(
    path: Path | InputFile, known: Collection[str], only_known: bool = False, keep: Filter = lambda rows: rows
) -> Iterator[pl.DataFrame]:
    """At least one chunk. `known` are column names to expect, by which the header is found.

    `keep` selects among each chunk's rows.
    """
    file = path if isinstance(path, InputFile) else InputFile(path)
    limits.check_file(file.path)
    plain_names = set(map(plain_name, known))

    def wanted(name: str) -> bool:
        return not only_known or plain_name(name) in plain_names

    suffix = file.path.suffix.lower()
    if file.header and suffix in (".parquet", *R_SUFFIXES):
        raise CogjaxError(f"The columns of {file} have names. Drop --header, and use --column OURS=THEIRS.")
    if suffix == ".parquet":
        return map(keep, _parquet_chunks(file.path, wanted))
    if suffix in R_SUFFIXES:
        return map(keep, [_read_r_data(file.path, wanted)])
    if is_workbook(file.path):
        return map(keep, [read_workbook(file, known, wanted)])
    return read_delimited(file, known, wanted, CHUNK_ROWS, keep)


def read_table(path: Path | InputFile, known: Collection[str], only_known: bool = False) -> pl.DataFrame:
    """The whole table, without its empty rows."""
    table = pl.concat(read_chunks(path, known, only_known))
    return table.filter(is_filled(table))


def is_filled(table: pl.DataFrame) -> pl.Series:
    """Whether each row has anything but spaces in it."""
    filled = pl.repeat(False, table.height, eager=True)
    for column in table:
        if column.name != ROW and not filled.all():
            cells = column.alias("cells")
            filled |= (
                cells.str.contains(r"\S").fill_null(False)
                if cells.dtype == pl.String
                else cells.is_not_null()
            )
    return filled


def read_parquet(path: Path) -> pl.DataFrame:
    """A whole Parquet file, or a CogjaxError if it is cut short or damaged."""
    with _parquet_errors(path):
        return pl.read_parquet(path, glob=False)


@contextlib.contextmanager
def _parquet_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise CogjaxError(
            f"{path} is not a readable Parquet file ({cause}). Restore it from a copy."
        ) from None


def _parquet_chunks(path: Path, wanted: Callable[[str], bool]) -> Iterator[pl.DataFrame]:
    with _parquet_errors(path):
        table = pl.scan_parquet(path, glob=False)
        rows = table.select(pl.len()).collect().item()
        limits.check_rows(path, rows)
        table = table.select(
            pl.nth([place for place, name in enumerate(table.collect_schema()) if wanted(name)])
        )
        for start in range(0, max(rows, 1), CHUNK_ROWS):
            yield with_rows(table.slice(start, CHUNK_ROWS).collect(), start + 1)


def with_rows(table: pl.DataFrame, first: int = 1) -> pl.DataFrame:
    return pl.DataFrame([pl.int_range(first, first + table.height, eager=True).alias(ROW), *table])


def _read_r_data(path: Path, wanted: Callable[[str], bool]) -> pl.DataFrame:
    import rdata

    limits.check_file(path, limits.MAX_PACKED_FILE_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):  # about classes such as tibble, which still convert
            if path.suffix.lower() == ".rds":
                objects = {path.stem: rdata.read_rds(path, default_encoding="utf-8")}
            else:
                objects = rdata.read_rda(path, default_encoding="utf-8")
    except Exception as error:  # the parser has no exception of its own
        raise CogjaxError(f"{path} is not a readable R data file: {error}") from None
    frames = {str(name): value for name, value in objects.items() if hasattr(value, "columns")}
    if len(frames) != 1:
        raise CogjaxError(f"{path} must hold one data frame, and holds: {', '.join(frames) or 'none'}.")
    (frame,) = frames.values()
    limits.check_rows(path, len(frame))
    return with_rows(from_pandas(frame[[name for name in frame.columns if wanted(name)]]))


def from_pandas(frame: Any) -> pl.DataFrame:
    """`pl.from_pandas` needs PyArrow for text columns."""
    return pl.DataFrame(
        pl.Series(str(name), pandas_cells(column), strict=False) for name, column in frame.items()
    )


def pandas_cells(column: Any) -> list:
    """With None for each of the ways in which pandas marks a blank."""
    return column.astype(object).where(column.notna(), None).tolist()
