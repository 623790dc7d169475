"""Tables and notes at the terminal. Rich and Polars are imported late, which keeps --help quick."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cogjax_schemas.errors import printable

if TYPE_CHECKING:
    import polars as pl

_USUAL_WIDTH = 80
_NARROWEST_TEXT = 16
_BETWEEN_COLUMNS = 2
_NUMBER = r"^(?:[-+]?\d.{0,30}|– *|)$"  # or an interval, or a gap


def print_notes(notes: Iterable[str]) -> None:
    from cogjax.progress import wrapped

    for note in notes:
        print(wrapped(note, _width()))


def print_tables(tables: Iterable[tuple[str, "pl.DataFrame"]], *notes: str) -> None:
    """Each has a title, and text in every cell. Text may wrap, and numbers never do."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, emoji=False, highlight=False, width=_width())
    for title, frame in tables:
        console.print(f"\n{printable(title)}", style="bold")
        for number, columns in enumerate(_fitting_parts(frame)):
            table = Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True, pad_edge=False)
            for column in columns:
                if _is_numeric(column):
                    table.add_column(printable(_header(column)), justify="right", no_wrap=True)
                else:
                    table.add_column(printable(column.name), overflow="fold")
            for row in zip(*columns, strict=True):
                table.add_row(*map(printable, row))
            if number:
                console.print()
            console.print(table)
    if notes:
        print_notes(["", *notes])


def print_summary(run: Path, corpora: Sequence[str]) -> None:
    from cogjax.report.terminal import summary

    title, table, notes = summary(run, corpora)
    print_tables([(title, table)], *notes)


def write_or_preview(
    out: Path | None,
    parts: Iterable["pl.DataFrame"],
    *,
    overwrite: bool,
    title: str,
    columns: Sequence[str],
    intervals: Sequence[str] = (),
    notes: Sequence[str] = (),
) -> None:
    """A file or a pipe gets the whole table. A terminal gets the first rows of such `columns` as it has."""
    from cogjax.files.writing import write_chunks
    from cogjax.report.preview import preview

    if out or not sys.stdout.isatty():
        write_chunks(out, parts, overwrite=overwrite)
        return
    table, how_to_get_the_rest = preview(parts, columns, intervals)
    print_tables([(title, table)], *notes, how_to_get_the_rest)


def _width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else _USUAL_WIDTH


def _is_numeric(column: "pl.Series") -> bool:
    return bool(column.str.contains(_NUMBER).all())


def _fitting_parts(frame: "pl.DataFrame") -> list[list["pl.Series"]]:
    """A table that is too wide goes on below, with the text that leads each row repeated."""
    columns = frame.get_columns()
    first_numeric = next((place for place, column in enumerate(columns) if _is_numeric(column)), len(columns))
    leading = columns[: max(first_numeric, 1)]
    parts = [list(leading)]
    for column in columns[len(leading) :]:
        needed = sum(_least_width(own) + _BETWEEN_COLUMNS for own in parts[-1]) + _least_width(column)
        if needed > _width() and len(parts[-1]) > len(leading):
            parts.append(list(leading))
        parts[-1].append(column)
    return parts


def _header(column: "pl.Series") -> str:
    """Over narrow numbers, two short lines."""
    if (
        not _is_numeric(column)
        or "\n" in column.name
        or any(len(cell) >= len(column.name) for cell in column)
    ):
        return column.name
    return "\n".join(column.name.rsplit(" ", 1))


def _least_width(column: "pl.Series") -> int:
    widest = max(map(len, [*_header(column).splitlines(), *column]), default=0)
    return widest if _is_numeric(column) else min(widest, _NARROWEST_TEXT)
