"""Tables at the terminal."""

from collections.abc import Iterable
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
        table = Table(box=box.SIMPLE_HEAD, show_edge=False)
        for name in frame.columns:
            numeric = frame[name].str.contains(r"^[-–\d]").all()
            table.add_column(name, justify="right" if numeric else "left", overflow="fold")
        for row in frame.iter_rows():
            table.add_row(*row)
        console.print(f"\n{title}", style="bold", soft_wrap=True)
        console.print(table)


def print_scores(scores: "pl.DataFrame", with_svrs: bool = False) -> None:
    from cogjax.report import score_tables

    if scores.is_empty():
        return
    if with_svrs:
        print_tables(score_tables.overview(scores.filter(scaling="paper"), score_tables.SVR_MODELS))
    else:
        print_tables([*score_tables.overview(scores), *score_tables.per_language(scores)])
    if not scores["comparable"].all():
        print(f"\n{score_tables.NOT_COMPARABLE}.")
    print(f"\nMeans over {scores['fold'].n_unique()} fold(s). The run folder has each fold in scores.csv.")
