"""The one table in a spreadsheet, with every cell as text."""

import re
import zipfile
from collections.abc import Callable, Collection
from pathlib import Path

import polars as pl

from cogjax.files import limits
from cogjax.files.headers import find_header, likelihood, names_and_start
from cogjax.files.text import SEARCHED_ROWS, InputFile
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_DECLARED_CORNER = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def is_workbook(path: Path) -> bool:
    # Data Viewer calls its text reports .xls, so that extension does not settle it.
    with path.open("rb") as file:
        packed = file.read(4) == _OLD_WORKBOOK or zipfile.is_zipfile(file)
    return packed or path.suffix.lower() in (".xlsx", ".xlsm", ".ods")


def read_workbook(file: InputFile, known: Collection[str], wanted: Callable[[str], bool]) -> pl.DataFrame:
    import fastexcel

    path = file.path
    limits.check_file(path, limits.MAX_PACKED_FILE_BYTES)
    sheets = {}
    try:
        if zipfile.is_zipfile(path):
            _check_extent(path)
        workbook = fastexcel.read_excel(path)
        for name in workbook.sheet_names:
            cells = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            if cells.height:
                sheets[name] = cells
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise CogjaxError(f"{path} is not a readable workbook: {str(error).splitlines()[0]}") from None
    if not sheets:
        raise CogjaxError(f"{path} is empty.")
    tops = {name: cells.head(SEARCHED_ROWS).rows() for name, cells in sheets.items()}
    headers = {name: find_header(rows, known) for name, rows in tops.items()}
    best, *others = sorted(sheets, key=lambda name: likelihood(headers[name]), reverse=True)
    if others:
        if headers[best].known_names and headers[best].known_names == headers[others[0]].known_names:
            raise CogjaxError(f"{path} has data in the sheets {best} and {others[0]}. Put it in one sheet.")
        file.note(f"Read the sheet {best} of {path}, and not {', '.join(others)}.")
    names, start = names_and_start(tops[best], known, file)
    cells = sheets[best]
    if file.header and cells.width != len(names):
        raise CogjaxError(f"{path} has {cells.width} columns, and --header names {len(names)}.")
    names += [f"column_{place + 1}" for place in range(len(names), cells.width)]
    columns = [column.alias(name) for column, name in zip(cells, names, strict=True) if wanted(name)]
    return pl.DataFrame([pl.int_range(1, cells.height + 1, eager=True).alias(ROW), *columns])[start:]


def _check_extent(path: Path) -> None:
    """The reader reserves memory for every cell up to the farthest one, and aborts if there is too little."""
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                continue
            with archive.open(member) as sheet:
                block = sheet.read(1 << 22)
                declared = _DECLARED_CORNER.search(block)
                if declared and _area(*declared.groups()) <= limits.MAX_WORKBOOK_CELLS:
                    continue
                # The declared size also counts cells that only have a colour or a border.
                corner = (b"A", b"1")
                while block:
                    corner = _corner([corner, *_FILLED_CELL.findall(block)])
                    if _area(*corner) > limits.MAX_WORKBOOK_CELLS:
                        raise CogjaxError(
                            f"{path} reaches to column {corner[0].decode()} and row {int(corner[1]):,}, and "
                            f"the limit is {limits.MAX_WORKBOOK_CELLS:,} cells. Delete any stray cell "
                            "outside the table, or save it as CSV."
                        )
                    block = (more := sheet.read(1 << 22)) and block[-200:] + more


def _corner(cells: list[tuple[bytes, bytes]]) -> tuple[bytes, bytes]:
    columns, rows = map(set, zip(*cells, strict=True))
    return max(columns, key=_column_number), max(rows, key=int)


def _area(column: bytes, row: bytes) -> int:
    return _column_number(column) * int(row)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
