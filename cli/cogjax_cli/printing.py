"""Tables at the terminal."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


def print_tables(tables: Iterable[tuple[str, "pl.DataFrame"]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 120
    for title, frame in tables:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True, pad_edge=False)
        for name in frame.columns:
            numeric = frame[name].str.contains(r"^[-–\d]").all()
            table.add_column(name, justify="right" if numeric else "left", overflow="fold")
        for row in frame.iter_rows():
            table.add_row(*row)
        console.print(f"\n{title}", style="bold", soft_wrap=True)
        console.print(table)


def print_summary(run: Path, corpora: Sequence[str]) -> None:
    from cogjax.report.terminal import summary

    title, table, notes = summary(run, corpora)
    print_tables([(title, table)])
    print("\n".join(notes))
