"""A lab's stimulus list, as one row for each version of an item."""

from collections.abc import Sequence
from typing import NamedTuple, Unpack

import polars as pl
import regex

from cogjax.experiments import layouts
from cogjax.experiments.labels import listed, names_in
from cogjax.experiments.layouts import MARKING_COLUMNS, USUAL_NAMES, Columns, Part
from cogjax.experiments.marking import with_spans
from cogjax.files.headers import find_column
from cogjax.progress import say
from cogjax.tables.oddities import doubt_surprisal
from cogjax.tables.options import ReadOptions
from cogjax.tables.sources import Source
from cogjax.tables.stimuli import Stimuli, StimulusSource
from cogjax.text.marks import without_marks
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

_NOT_EXPERIMENTAL = r"(?i)^(?:filler|practice)"
_BETWEEN_LEVELS = r"[\s_/.:,+-]+"
_HEADER_HINT = "If the file has no header row, name its columns, as in --header condition,item,text."


class Items(NamedTuple):
    """`versions` has ROW, `item`, `condition`, its `levels` of the factors, `language`, `text` as shown, and
    the `spans` of its critical regions. From a table of words it also has the lists `words` and `surprisal`.
    """

    versions: pl.DataFrame
    factors: list[str]
    source: str  # for messages


def read_items(
    items: StimulusSource,
    language: str | None = None,
    *,
    factors: str | Sequence[str] | None = None,
    regions: str | Sequence[str] | None = None,
    critical: str | int | None = None,
    **read_options: Unpack[ReadOptions],
) -> Items:
    factors, parts = names_in(factors), layouts.parse_regions(regions)
    if len(set(factors)) < len(factors):
        raise CogjaxError(f"--factors names a factor twice: {', '.join(factors)}.")
    known = [
        name for names in (*USUAL_NAMES.values(), factors, *(part.names for part in parts)) for name in names
    ]
    source = Source(items, language, known=known, **read_options)
    columns = Columns(source.whole(), read_options.get("columns") or {}, source.name)
    versions = _versions(columns, parts, factors)
    if "words" in versions.columns:
        doubt_surprisal(versions.select(ROW, "surprisal").explode("surprisal"), "surprisal", source.log)
        source.conclude()
    else:
        plain, note = without_marks(versions["text"], source.marks, keep_brackets=True)
        versions = versions.with_columns(text=plain)
        if note:
            say(note)
    versions = _without_fillers(with_spans(versions, columns, critical), columns)
    versions = _with_levels(_without_repeats(versions, source.name), factors, columns)
    checked = Stimuli(
        versions.select(ROW, "text", "language"),
        language,
        columns={"text": "text"},
        marks="none",
        as_is=read_options.get("as_is", False),
        name=source.name,
    )
    versions = versions.with_columns(checked.whole().sentences["language"])
    kept = (ROW, "item", "condition", "levels", "language", "text", "spans", "^(words|surprisal)$")
    return Items(versions.select(kept), factors, source.name)


def _versions(columns: Columns, parts: list[Part], factors: list[str]) -> pl.DataFrame:
    """Under factors that are columns, a version's `levels` are their cells, and make its `condition`."""
    in_columns = [factor for factor in factors if find_column(columns.names, factor)]
    rows = pl.DataFrame(
        [
            columns.table[ROW],
            *map(columns.optional, ("item", "condition", "type", "language", *MARKING_COLUMNS)),
        ]
        + [columns.named(factor, "").alias(f"level {factor}") for factor in in_columns]
    ).with_columns(is_filler=False)
    key = ["item", "condition", *(f"level {factor}" for factor in in_columns)]
    is_wide = any(len(part.names) > 1 for part in parts)
    if not columns.name_of("item"):
        if not is_wide:
            raise columns.lacks("item", f"Name the items' numbers with --column item=NAME. {_HEADER_HINT}")
        rows = rows.with_columns(item=pl.int_range(1, pl.len() + 1).cast(pl.String))
    if not (columns.name_of("condition") or in_columns or is_wide):
        raise columns.lacks(
            "condition",
            "Name it with --column condition=NAME, or the factors' columns with --factors a,b. If each "
            "condition has its own column, name them as in --regions 'start,[frequent|rare],end'. "
            + _HEADER_HINT,
        )
    if layouts.has_row_per_piece(rows, columns, key):
        if "position" not in columns.mapped:  # here that name numbers every word
            rows = rows.with_columns(position=pl.lit(None, pl.String))
        return _named_by_levels(layouts.from_rows_of_pieces(rows, columns, parts, key), factors)
    if columns.name_of("surprisal"):
        say(f"The surprisal in {columns.source} is not used. That takes a table with a row for each word.")
    if parts:
        others = [factor for factor in factors if factor not in in_columns]
        crossed = is_wide and len(others) == sum(len(part.names) > 1 for part in parts)
        versions = layouts.from_region_columns(rows, columns, parts, crossed=crossed)
        if crossed:
            choices = {
                f"level {name}": pl.col("choices").list.get(place) for place, name in enumerate(others)
            }
            versions = versions.with_columns(**choices)
        elif is_wide:
            versions = versions.with_columns(condition=pl.col("choices").list.first())
        return _named_by_levels(versions, factors)
    if not columns.name_of("text"):
        raise columns.lacks(
            "text",
            "Name it with --column text=NAME. If several columns make the sentence, name them as in "
            "--regions 'start,[noun],end', with the critical one in brackets.",
        )
    return _named_by_levels(rows.with_columns(columns.optional("text")), factors)


def _named_by_levels(versions: pl.DataFrame, factors: list[str]) -> pl.DataFrame:
    """A row that the list itself calls a filler stays one."""
    levels = [f"level {factor}" for factor in factors]
    labels = pl.col("condition", "type", "^level .*$").str.contains(_NOT_EXPERIMENTAL).fill_null(False)
    versions = versions.with_columns(is_filler=pl.any_horizontal("is_filler", labels))
    if not factors or not set(levels) <= set(versions.columns):
        return versions
    return versions.with_columns(
        levels=pl.concat_list(levels), condition=pl.concat_str(levels, separator="/")
    )


def _without_fillers(versions: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """A filler is called so, or is of a condition that has items of its own and no critical region."""
    regions = pl.col("spans").list.len()
    versions = versions.with_columns(
        is_apart=(regions.max().over("item") == 0) | pl.col("condition").is_null()
    )
    is_unmarked = ((regions.max() == 0) & pl.col("is_apart").any()).over("condition")
    versions = versions.with_columns(is_filler=pl.col("is_filler") | is_unmarked)
    fillers, versions = versions.filter("is_filler"), versions.filter(~pl.col("is_filler"))
    for name in ("item", "condition", "text"):
        if (blank := versions.filter(pl.col(name).is_null())).height:
            raise CogjaxError(
                f"{columns.source}, row {blank[ROW][0]} has no {name}. Fill it in, or leave such rows out "
                "with --where."
            )
    usual = versions.filter(regions > 0).select(regions.mode().min()).item()
    if (odd := versions.filter(regions != usual)).height:
        found = len(odd["spans"][0])
        fault = f"has {found} regions, where most rows have {usual}" if found else "has no region"
        others = f" Rows with such a fault: {listed(odd[ROW].to_list())}." if odd.height > 1 else ""
        raise CogjaxError(
            f"{columns.source}, row {odd[ROW][0]} {fault}.{others} Mark each text alike, or leave such rows "
            "out with --where."
        )
    if fillers.height:
        rows = fillers[ROW].unique(maintain_order=True).to_list()
        say(f"Fillers, left out: {len(rows):,} ({'row' if len(rows) == 1 else 'rows'} {listed(rows)}).")
    return versions


def _without_repeats(versions: pl.DataFrame, source: str) -> pl.DataFrame:
    """A file of several lists may have a version in more than one."""
    distinct = versions.unique(["item", "condition", "text", "spans"], keep="first", maintain_order=True)
    rows = distinct.group_by("item", "condition", maintain_order=True).agg(ROW)
    if (repeated := rows.filter(pl.col(ROW).list.len() > 1)).height:
        item, condition, (first, second, *_) = repeated.row(0)
        raise CogjaxError(
            f"{source} has item {item} twice in the condition {condition}, in rows {first} and {second}. "
            "Name all factors with --factors, choose rows with --where, or name the items with "
            "--column item=NAME."
        )
    if repeats := versions.height - distinct.height:
        say(f"Rows that repeat an earlier one, left out: {repeats:,}.")
    return distinct


def _with_levels(versions: pl.DataFrame, factors: list[str], columns: Columns) -> pl.DataFrame:
    """Factors that are no columns are the parts of the conditions' names, as in `ambiguous_comma`."""
    if "levels" in versions.columns:
        return versions
    if len(factors) < 2:
        return versions.with_columns(levels=pl.concat_list("condition"))
    levels = [regex.split(_BETWEEN_LEVELS, condition or "") for condition in versions["condition"]]
    absent = [factor for factor in factors if not find_column(columns.names, factor)]
    if absent != factors or set(map(len, levels)) != {len(factors)}:
        raise columns.lacks(
            absent[0], "--factors names columns, or each part of conditions such as ambiguous_comma."
        )
    first = ", ".join(f"{factor} is {level}" for factor, level in zip(factors, levels[0], strict=True))
    say(f"The factors are read from the conditions' names: in {versions['condition'][0]}, {first}.")
    return versions.with_columns(levels=pl.Series(levels))
