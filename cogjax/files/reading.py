"""Any table that a user brings, with each row's number in the file.

Cells of text files and workbooks stay text, so that the words `NA`, `true` and `1` stay words.
"""

import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import polars as pl

from cogjax.files import limits
from cogjax.files.delimited import read_delimited
from cogjax.files.headers import SEARCHED_ROWS, column_names, header_fit, plain_name
from cogjax.files.writing import ESCAPED_FORMULA
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xls", ".xlsx", ".xlsm", ".ods", ".parquet", ".rda", ".rdata")
CHUNK_ROWS = 10_000
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


def read_chunks(path: Path, known: Collection[str], only_known: bool = False) -> Iterator[pl.DataFrame]:
    """At least one chunk. `known` are column names to expect, by which the header is found."""
    limits.check_file(path)
    plain_names = set(map(plain_name, known))

    def wanted(name: str) -> bool:
        return not only_known or plain_name(name) in plain_names

    with path.open("rb") as file:
        # Data Viewer calls its text reports .xls, so the extension does not settle this.
        is_workbook = file.read(4) == _OLD_WORKBOOK or zipfile.is_zipfile(file)
    if path.suffix.lower() == ".parquet":
        yield from _read_parquet(path, wanted)
    elif path.suffix.lower() in (".rda", ".rdata"):
        yield _read_r_data(path, wanted)
    elif is_workbook or path.suffix.lower() in (".xlsx", ".xlsm", ".ods"):
        yield _read_workbook(path, known, wanted)
    else:
        for chunk in read_delimited(path, known, wanted, CHUNK_ROWS):
            yield chunk.with_columns(pl.col(pl.String).str.replace(ESCAPED_FORMULA, "$1").replace("", None))


def read_table(path: Path, known: Collection[str], only_known: bool = False) -> pl.DataFrame:
    """The whole table, without its empty rows."""
    table = pl.concat(read_chunks(path, known, only_known))
    return table.filter(is_filled(table))


def is_filled(table: pl.DataFrame) -> pl.Expr:
    """Whether a row has anything but spaces in it."""
    cells = [
        pl.col(name).str.contains(r"\S").fill_null(False)
        if dtype == pl.String
        else pl.col(name).is_not_null()
        for name, dtype in table.drop(ROW).schema.items()
    ]
    return pl.any_horizontal(pl.col(ROW).is_null(), *cells)


def _read_parquet(path: Path, wanted: Callable[[str], bool]) -> Iterator[pl.DataFrame]:
    try:
        table = pl.scan_parquet(path, glob=False)
        rows = table.select(pl.len()).collect().item()
        limits.check_rows(path, rows)
        table = table.select(pl.col(list(filter(wanted, table.collect_schema()))))
        for start in range(0, max(rows, 1), CHUNK_ROWS):
            yield table.slice(start, CHUNK_ROWS).collect().with_row_index(ROW, start + 1)
    except pl.exceptions.PolarsError as error:
        raise CogjaxError(f"{path} is not a readable Parquet file: {error}") from None


def _read_workbook(path: Path, known: Collection[str], wanted: Callable[[str], bool]) -> pl.DataFrame:
    import fastexcel

    limits.check_file(path, limits.MAX_PACKED_FILE_BYTES)
    tables = {}
    try:
        workbook = fastexcel.read_excel(path)
        for name in workbook.sheet_names:
            cells = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            fits = [header_fit(row, known) for row in cells.head(SEARCHED_ROWS).iter_rows()]
            if fits:
                tables[name] = max(fits), fits.index(max(fits)), cells
    except fastexcel.FastExcelError as error:
        raise CogjaxError(f"{path} is not a readable workbook: {str(error).splitlines()[0]}") from None
    if not tables:
        raise CogjaxError(f"{path} is empty.")
    best, *equals = [name for name in tables if tables[name][0] == max(fit for fit, _, _ in tables.values())]
    fit, header, cells = tables[best]
    if equals and fit[0]:
        raise CogjaxError(f"{path} has data in the sheets {best} and {equals[0]}. Put it all in one sheet.")
    cells.columns = column_names(cells.row(header), path)
    return (
        cells.select(name for name in cells.columns if wanted(name)).with_row_index(ROW, 1).slice(header + 1)
    )


def _read_r_data(path: Path, wanted: Callable[[str], bool]) -> pl.DataFrame:
    import rdata

    limits.check_file(path, limits.MAX_PACKED_FILE_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):  # about classes such as tibble, which still convert
            objects = rdata.read_rda(path, default_encoding="utf-8")
    except Exception as error:  # the parser has no exception of its own
        raise CogjaxError(f"{path} is not a readable R data file: {error}") from None
    frames = {str(name): value for name, value in objects.items() if hasattr(value, "columns")}
    if len(frames) != 1:
        raise CogjaxError(f"{path} must hold one data frame, and holds: {', '.join(frames) or 'none'}.")
    (frame,) = frames.values()
    limits.check_rows(path, len(frame))
    return from_pandas(frame[[name for name in frame.columns if wanted(name)]]).with_row_index(ROW, 1)


def from_pandas(frame: object) -> pl.DataFrame:
    """`pl.from_pandas` needs PyArrow for text columns."""
    return pl.DataFrame(
        pl.Series(str(name), column.astype(object).where(column.notna(), None).tolist(), strict=False)
        for name, column in frame.items()  # type: ignore[attr-defined]
    )
