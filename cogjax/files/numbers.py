"""Numbers as people and spreadsheets write them."""

from collections.abc import Sequence

import polars as pl

from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

MISSING = ["", ".", "na", "n/a", "#n/a", "nan", "null", "none"]
# One mark with exactly three digits after it can group thousands, as in 1,234. These patterns cannot.
_DECIMAL = r"(?:^-?0?|\d{{4}})[{0}]\d|[{0}](?:\d{{1,2}}|\d{{4,}})$|[{1}]\d{{3}}[{0}]"


def parse_numbers(
    table: pl.DataFrame,
    columns: Sequence[str],
    source: str,
    names: dict[str, str] | None = None,
    *,
    fractional_times: bool = False,
) -> pl.DataFrame:
    """The table with these columns as floats. One decimal mark holds for all of them.

    `names` are the file's own names for the columns, for messages. With `fractional_times`, a duration
    of 2.125 is what it seems. Every column with a cell that is no number is named in one error.
    """

    def first(table: pl.DataFrame, columns: Sequence[str], pattern: str) -> str | None:
        for name in columns:
            if (found := table.select(ROW, name).filter(pl.col(name).str.contains(pattern))).height:
                return f"row {found[ROW][0]}, column {(names or {}).get(name, name)}: {found[name][0]!r}"
        return None

    written = [name for name in columns if not table[name].dtype.is_numeric()]
    cells = pl.col(written).cast(pl.String).str.replace_all(r"[\s'’]", "")
    table = table.with_columns(pl.when(~cells.str.to_lowercase().is_in(MISSING)).then(cells))
    point, comma = (first(table, written, _DECIMAL.format(*marks)) for marks in (".,", ",."))
    if point and comma:
        raise CogjaxError(f"{source} mixes decimal points ({point}) and decimal commas ({comma}). Use one.")
    if not point and not comma:
        # A count may well be 2.125, but no reading time is 2.125 ms.
        times = [name for name in written if "duration" in name and not fractional_times]
        if unclear := first(table, written, r"\d,\d{3}$") or first(table, times, r"\d\.\d{3}$"):
            raise CogjaxError(
                f"{source}, {unclear} could have a decimal mark or a thousands separator. "
                "Save the numbers without thousands separators, or pass --unit s if they are seconds."
            )
    decimal, grouping = ",." if comma else ".,"
    problems = []
    for name in written:
        grouped = pl.col(name).str.contains(rf"^-?\d{{1,3}}(?:[{grouping}]\d{{3}})+(?:[{decimal}]\d+)?$")
        plain = (
            pl.when(grouped).then(pl.col(name).str.replace_all(grouping, "", literal=True)).otherwise(name)
        )
        numbers = table.select(plain.str.replace(decimal, ".", literal=True).cast(float, strict=False))
        if bad := first(table.filter(numbers.to_series().is_null()), [name], "."):
            problems.append(f"{source}, {bad} is not a number. Correct it, or leave the cell empty.")
        table = table.with_columns(numbers)
    if problems:
        raise CogjaxError("\n".join(problems))
    return table.with_columns(pl.col(columns).cast(float).fill_nan(None))
