"""The files that `contrast` and `power` write: tables, and a plot beside them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from cogjax.files.inputs import protect_inputs
from cogjax.files.writing import check_output
from cogjax_schemas.errors import CogjaxError


def table_and_plot(out: str | Path, usual_name: str) -> tuple[Path, Path]:
    """A name without an extension is a folder."""
    out = Path(out)
    table = out / usual_name if out.is_dir() or not out.suffix else out
    return table, table.with_suffix(".png")


def check_files(
    tables: Sequence[Path], plots: Sequence[Path], inputs: Iterable[object], overwrite: bool
) -> None:
    """Call this before the work, so that a bad name costs no time."""
    protect_inputs(inputs, [*tables, *plots])
    for table in tables:
        check_output(table, overwrite)
    for plot in plots:
        if plot.exists() and not overwrite:
            raise CogjaxError(f"{plot} exists. Choose another --out, or pass --overwrite.")
