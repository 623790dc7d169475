"""The opening of a large table, with its numbers rounded for a person."""

from collections.abc import Iterable, Sequence

import polars as pl

_ROWS = 30
_LONGEST_TEXT = 120  # characters


def preview(
    parts: Iterable[pl.DataFrame], columns: Sequence[str], intervals: Sequence[str] = ()
) -> tuple[pl.DataFrame, str]:
    """The first rows of such `columns` as the table has, as text, and how to get the rest.

    The predictions of the measures in `intervals` get theirs. Only the parts that show are computed.
    """
    opening = []
    for part in parts:
        opening.append(part)
        if sum(map(len, opening)) > _ROWS:
            break
    table = pl.concat(opening)
    rows, shown = table.head(_ROWS), {}
    for name in [name for name in columns if name in table.columns]:
        measure, cells = name.removeprefix("predicted_"), _cells(rows[name])
        if measure in intervals and rows[f"low_{measure}"].count():
            cells = _with_intervals(cells, _cells(rows[f"low_{measure}"]), _cells(rows[f"high_{measure}"]))
            shown[f"{measure.replace('_', ' ')}\n(90% interval)"] = cells
        elif rows[name].dtype.is_numeric():
            shown[measure.replace("_", " ")] = cells
        else:
            shown[name] = cells
    rest = f"These are the first {_ROWS} rows. For every row and" if table.height > _ROWS else "For"
    return pl.DataFrame(shown), f"{rest} all {table.width} columns, add --out FILE.csv or use a pipe."


def _cells(column: pl.Series) -> list[str]:
    digits = 0 if column.name.endswith("_duration") else 2
    return [_cell(value, digits) for value in column]


def _cell(value: object, digits: int) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:.{digits}f}"
    text = " ".join(str(value).split())
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"


def _with_intervals(values: list[str], lows: list[str], highs: list[str]) -> list[str]:
    """Padded, so that the values stand under each other."""
    spans = ["" if low == "–" else f"({low}–{high})" for low, high in zip(lows, highs, strict=True)]
    width = max(map(len, spans))
    return [f"{value} {span:>{width}}" for value, span in zip(values, spans, strict=True)]
