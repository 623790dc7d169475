"""Checking a table against its contract, with errors that point at the cell."""

import pandera.errors
import pandera.polars as pa
import polars as pl

from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

_EXPECTATIONS = {
    "not_nullable": "a value",
    "in_range(0, 1)": "a number from 0 to 1",
    "in_range(1,": "a number of at least 1",
    "in_range": "a finite number of at least 0",
    "str_matches": "an ISO 639 code such as en",
    "str_contains": "some text",
    "coerce_dtype": "a number",
}


def validate(
    contract: type[pa.DataFrameModel],
    table: pl.DataFrame | pl.LazyFrame,
    source: str,
    names: dict[str, str] | None = None,
) -> pl.DataFrame:
    """The table with the contract's types, or a CogjaxError with each column's first bad row.

    `names` are the user's own names for the columns.
    """
    table = table.lazy().collect()  # Pandera checks only the types of a LazyFrame
    schema = contract.to_schema()
    missing = [
        name for name, column in schema.columns.items() if column.required and name not in table.columns
    ]
    if missing:
        found = ", ".join(name for name in table.columns if name != ROW)
        raise CogjaxError(f"{source} has no column {', '.join(missing)}. Its columns are: {found}.")
    if table.is_empty():
        raise CogjaxError(f"{source} has no rows.")
    rows = table[ROW] if ROW in table.columns else pl.int_range(1, table.height + 1, eager=True)
    if schema.unique:
        refuse_repeats(table.with_columns(rows.alias(ROW)), list(schema.unique), source)
    try:
        return schema.validate(table, lazy=True)
    except pandera.errors.SchemaErrors as errors:
        cases = errors.failure_cases.sort("index", nulls_last=True)
        first_of_each = cases.unique("column", keep="first", maintain_order=True).to_dicts()
        raise CogjaxError(
            "\n".join(source + _complaint(case, rows, names or {}) for case in first_of_each)
        ) from None


def _complaint(case: dict, rows: pl.Series, names: dict[str, str]) -> str:
    place = "" if case["index"] is None else f", row {rows[case['index']]}"
    rule = next(
        (text for name, text in _EXPECTATIONS.items() if case["check"].startswith(name)), case["check"]
    )
    value = "nothing" if case["failure_case"] is None else repr(case["failure_case"])
    return f"{place}, column {names.get(case['column'], case['column'])}: expected {rule}, found {value}."


def refuse_repeats(table: pl.DataFrame, key: list[str], source: str) -> None:
    repeated = table.select(*key, ROW).filter(pl.struct(key).is_duplicated())
    if repeated.height:
        first = repeated.group_by(key, maintain_order=True).agg(ROW).row(0, named=True)
        rows = " and ".join(map(str, first.pop(ROW)[:2]))
        shared = ", ".join(f"{name} {value}" for name, value in first.items())
        raise CogjaxError(f"{source}: rows {rows} both hold {shared}. Remove one, or tell them apart.")
