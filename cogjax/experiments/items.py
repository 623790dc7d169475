"""A table of items, checked to have each item once in every condition, and one bracketed region in each."""

from typing import NamedTuple

import polars as pl

from cogjax.files.headers import find_column
from cogjax.tables.columns import tidied_cells
from cogjax.tables.stimuli import Stimuli, StimulusSource
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import LETTER_OR_DIGIT, ROW

EXAMPLE = "The suspect showed the file [deserved] more time."
_LABELS = {"item": ("item", "item_id", "item_number"), "condition": ("condition", "cond")}
_PARTS = r"^(?<before>[^\[\]]*)\[(?<region>[^\[\]]*)\](?<after>[^\[\]]*)$"
_MOST_LISTED = 5


class Items(NamedTuple):
    """Each row is one version of an item.

    It has ROW, `item`, `condition`, `language`, `text` without the brackets, and the region's `start` and
    `end` among the characters that are not spaces.
    """

    rows: pl.DataFrame
    source: str  # for messages


def read_items(
    source: StimulusSource, language: str | None, columns: dict[str, str] | None, encoding: str | None
) -> Items:
    mapped = columns or {}
    for_text = {ours: theirs for ours, theirs in mapped.items() if ours not in _LABELS}
    stimuli = Stimuli(source, language, for_text, split=False, encoding=encoding, keep_brackets=True)
    if stimuli.is_word_table:
        raise CogjaxError(f"{stimuli.name} has a row per word. Give each item's text in one cell: {EXAMPLE}")
    items = pl.concat(
        chunk.ours.select(ROW, "language", "text", *_labels(chunk.theirs, mapped, stimuli.name))
        for chunk in stimuli
    )
    for name in ("item", "condition", "text"):
        if (blank := items.filter(pl.col(name).is_null())).height:
            raise CogjaxError(f"{stimuli.name}, row {blank[ROW][0]} has no {name}. Every row needs its own.")
    _check_balance(items, stimuli.name)
    return Items(_with_regions(items, stimuli.name), stimuli.name)


def _labels(table: pl.DataFrame, mapped: dict[str, str], source: str) -> list[pl.Series]:
    labels = []
    for ours, usual in _LABELS.items():
        names = [mapped[ours]] if ours in mapped else usual
        if (theirs := find_column(table.columns, *names)) is None:
            raise CogjaxError(
                f"{source} has no column {names[0]}. A contrast needs item, condition and text, and its "
                f"columns are: {', '.join(table.columns)}. Name the right one with --column {ours}=NAME."
            )
        labels.append(tidied_cells(table[theirs]).alias(ours))
    return labels


def _check_balance(items: pl.DataFrame, source: str) -> None:
    conditions = items["condition"].unique(maintain_order=True)
    if len(conditions) == 1:
        raise CogjaxError(f"{source} has only the condition {conditions[0]}. A contrast needs two or more.")
    versions = items.group_by("item", "condition", maintain_order=True).agg(ROW)
    if (repeated := versions.filter(pl.col(ROW).list.len() > 1)).height:
        item, condition, rows = repeated.row(0)
        raise CogjaxError(
            f"{source} has item {item} twice in the condition {condition}, in rows {rows[0]} and {rows[1]}. "
            "Keep one, or give the other its own item."
        )
    present = items.group_by("item", maintain_order=True).agg("condition")
    incomplete = present.filter(pl.col("condition").list.len() < len(conditions))
    if incomplete.height:
        gaps = [
            f"item {item} lacks {listed([name for name in conditions if name not in own])}"
            for item, own in incomplete.head(_MOST_LISTED).rows()
        ]
        raise CogjaxError(
            f"{source} is unbalanced: {'; '.join(gaps)}. Differences are paired, so every item needs every "
            f"condition. {incomplete.height:,} of {present.height:,} items are incomplete."
        )


def _with_regions(items: pl.DataFrame, source: str) -> pl.DataFrame:
    parts = items.with_columns(parts=pl.col("text").str.extract_groups(_PARTS)).unnest("parts")
    has_region = pl.col("region").str.contains(LETTER_OR_DIGIT).fill_null(False)
    if (faulty := parts.filter(~has_region)).height:
        row, text = faulty[ROW, "text"].row(0)
        others = f" Rows with such a fault: {listed(faulty[ROW].to_list())}." if faulty.height > 1 else ""
        raise CogjaxError(
            f"{source}, row {row} {_bracket_fault(text)}.{others} Mark one region in each text: {EXAMPLE}"
        )
    before, region = (pl.col(name).str.count_matches(r"\S").cast(pl.Int64) for name in ("before", "region"))
    parts = parts.with_columns(
        text=pl.concat_str("before", "region", "after"), start=before, end=before + region
    )
    # Spaces just inside a bracket would otherwise be doubled.
    return parts.with_columns(tidied_cells(parts["text"]).alias("text")).drop("before", "region", "after")


def _bracket_fault(text: str) -> str:
    opening, closing = text.count("["), text.count("]")
    if not opening and not closing:
        return "has no region in square brackets"
    if opening != closing:
        return f"has unbalanced brackets: {opening} opening and {closing} closing"
    if opening > 1:
        return f"has {opening} pairs of brackets"
    return "has ] before [" if text.index("]") < text.index("[") else "has no word between its brackets"


def listed(names: list) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(map(str, names[:_MOST_LISTED])) + more
