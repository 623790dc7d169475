"""The ways in which labs lay out a list, each turned into one row for each version of an item.

A list has a text in each row, or a column for each region, or a row for each word or region. Where the layout
says which words are critical, they come out in square brackets.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import polars as pl
import regex

from cogjax.files.headers import find_column
from cogjax.files.numbers import parse_numbers
from cogjax.tables.columns import tidied_cells
from cogjax.text.words import UNSPACED_LETTER
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

USUAL_NAMES = {
    "item": ("item", "item_id", "item_number", "item_no", "item_nr", "item_num"),
    "condition": ("condition", "cond", "condition_name", "condition_id", "cond_id"),
    "text": ("text", "sentence", "stimulus"),
    "language": ("language", "lang"),
    "type": ("type", "item_type", "trial_type"),
    "target": ("target",),
    "position": ("position",),
    "position_from_0": ("position_from_0",),
    "word": ("word", "IA_LABEL", "content"),
    "sentence_id": ("sentence_id", "sentence_number"),
    "word_id": ("word_id", "word_number", "word_nr", "IA_ID", "region_number", "position"),
    "region": ("region", "region_name"),
    "surprisal": ("surprisal",),
}
MARKING_COLUMNS = ("target", "position", "position_from_0")
_UNSPACED = rf"(?:{UNSPACED_LETTER}|[\u3000-\u303f\uff01-\uff1f])"
_NO_SPACE_BETWEEN = regex.compile(rf"\0(?=\[?[.,;:!?](?!\w))|(?<={_UNSPACED}\]?)\0(?=\[?{_UNSPACED})")


class Columns:
    """A list's columns, by our names for them or by its own."""

    def __init__(self, table: pl.DataFrame, mapped: dict[str, str], source: str) -> None:
        self.table, self.mapped, self.source = table, mapped, source
        self.names = [name for name in table.columns if name != ROW]
        if unknown := set(mapped) - set(USUAL_NAMES):
            raise CogjaxError(f"--column cannot set {min(unknown)}. Choose from: {', '.join(USUAL_NAMES)}.")
        for ours, theirs in mapped.items():
            self.named(theirs, f"Name the right one with --column {ours}=NAME.")

    def name_of(self, ours: str) -> str | None:
        if ours in self.mapped:
            return find_column(self.names, self.mapped[ours])
        free = [name for name in self.names if not find_column([name], *self.mapped.values())]
        return find_column(free, *USUAL_NAMES[ours])

    def optional(self, ours: str) -> pl.Series:
        if name := self.name_of(ours):
            return tidied_cells(self.table[name]).alias(ours)
        return pl.repeat(None, self.table.height, dtype=pl.String, eager=True).alias(ours)

    def named(self, theirs: str, remedy: str) -> pl.Series:
        if (name := find_column(self.names, theirs)) is None:
            raise self.lacks(theirs, remedy)
        return tidied_cells(self.table[name])

    def lacks(self, name: str, remedy: str) -> CogjaxError:
        return CogjaxError(
            f"{self.source} has no column {name}. Its columns are: {', '.join(self.names)}. {remedy}"
        )


class Part(NamedTuple):
    """One entry of `--regions`. Several `names` are a column for each condition."""

    names: list[str]
    is_critical: bool


def parse_regions(regions: str | Sequence[str] | None) -> list[Part]:
    parts = []
    for entry in regions.split(",") if isinstance(regions, str) else regions or ():
        found = regex.fullmatch(r"\s*(?:\[(?<names>[^\[\]]+)\]|(?<names>[^\[\]]+))\s*", entry)
        names = [name.strip() for name in found["names"].split("|")] if found else [""]
        if not all(names):
            raise CogjaxError(
                f"--regions takes names, as in 'start,[noun],end' or 'start,[frequent|rare],end', "
                f"and got {entry!r}."
            )
        parts.append(Part(names, "[" in entry))
    return parts


def from_region_columns(
    rows: pl.DataFrame, columns: Columns, parts: list[Part], *, crossed: bool
) -> pl.DataFrame:
    """Adds `text`, and as `choices` the names of the columns that make a version what it is.

    Where several regions have a column for each condition, these are `crossed`, or else go together in order.
    """
    remedy = "--regions names the columns that together make the sentence."
    cells = {name: columns.named(name, remedy) for part in parts for name in part.names}
    varying = [place for place, part in enumerate(parts) if len(part.names) > 1]
    alternatives = [parts[place].names for place in varying]
    if not crossed and len(set(map(len, alternatives))) > 1:
        raise CogjaxError(
            "In --regions, the entries with | have unequally many columns. Give each one column for each "
            "condition, or cross them by naming a factor for each with --factors."
        )
    naming = next((place for place in varying if parts[place].is_critical), varying[0] if varying else None)
    versions = []
    is_product = crossed or not varying
    for combination in itertools.product(*alternatives) if is_product else zip(*alternatives, strict=True):
        chosen = dict(zip(varying, combination, strict=True))
        pieces = [cells[chosen.get(place, part.names[0])] for place, part in enumerate(parts)]
        texts = [joined(row, [part.is_critical for part in parts]) for row in zip(*pieces, strict=True)]
        choices = list(combination) if crossed or naming is None else [chosen[naming]]
        versions.append(
            rows.with_columns(text=pl.Series(texts, dtype=pl.String), choices=pl.lit(choices, pl.List(str)))
        )
    stacked = pl.concat(versions).sort(ROW, maintain_order=True)
    if not varying:
        return stacked
    # A filler has nothing in the columns that tell the conditions apart.
    is_filler = (pl.col("text").n_unique() == 1) & ~pl.col("text").str.contains("[", literal=True).any()
    return stacked.with_columns(is_filler=is_filler.over(ROW))


def has_row_per_piece(rows: pl.DataFrame, columns: Columns, key: list[str]) -> bool:
    """Whether a version takes several rows, with a word or a region in each."""
    pieces = _pieces(columns)
    if pieces is None:
        return False
    return rows.select(*key, pieces).n_unique() >= 2 * rows.n_unique(key)


def _pieces(columns: Columns) -> pl.Series | None:
    if columns.name_of("word"):
        return columns.optional("word")
    return columns.optional("text").alias("word") if columns.name_of("region") else None


def from_rows_of_pieces(
    rows: pl.DataFrame, columns: Columns, parts: list[Part], key: list[str]
) -> pl.DataFrame:
    """Adds `text`, and from a table of single words also the lists `words` and `surprisal`."""
    numbers = ("sentence_id", "word_id", "surprisal")
    pieces = rows.with_columns(_pieces(columns), *map(columns.optional, ("region", "text", *numbers)))
    pieces = parse_numbers(pieces, numbers, columns.source).drop_nulls("word")
    _check_region_names(pieces["region"], columns, parts)
    critical = [name for part in parts if part.is_critical for name in part.names]
    pieces = pieces.with_columns(
        critical=pl.when(pl.col("region").is_in(critical)).then("region"), version=pl.col(ROW).min().over(key)
    )
    if pieces["word_id"].count():
        pieces = _in_order(pieces, columns)
    are_words = not pieces["word"].str.contains(" ").any()
    if pieces["surprisal"].count() and not are_words:
        raise CogjaxError(
            f"{columns.source} has surprisal for several words together. Give each word its own row, or "
            "rename the column."
        )
    bare = pl.col("word").str.replace_all(r"[\[\]]", "")
    versions = pieces.group_by("version", maintain_order=True).agg(
        pl.col(*rows.columns, "text").first(),
        "word",
        "critical",
        words=bare.filter(bare != ""),
        surprisal=pl.col("surprisal").filter(bare != ""),
    )
    texts = [_text_of_pieces(*version) for version in versions["word", "critical", "text"].rows()]
    versions = versions.with_columns(text=pl.Series(texts, dtype=pl.String))
    # Without surprisal to keep apart, a region of punctuation alone joins the word before it.
    kept = ["words", "surprisal"] if pieces["surprisal"].count() else []
    return versions.select(*rows.columns, "text", *kept)


def _check_region_names(regions: pl.Series, columns: Columns, parts: list[Part]) -> None:
    if parts and not regions.count():
        raise columns.lacks("region", "--regions names its values. Name it with --column region=NAME.")
    known = regions.drop_nulls().unique(maintain_order=True).to_list()
    if unknown := [name for part in parts for name in part.names if name not in known]:
        raise CogjaxError(
            f"{columns.source} has no region {unknown[0]}. --regions takes: {', '.join(known)}."
        )


def _in_order(pieces: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """A file of several lists or readers may have a piece more than once."""
    name, place = columns.name_of("word_id"), ["version", "sentence_id", "word_id"]
    if (blank := pieces.filter(pl.col("word_id").is_null())).height:
        raise CogjaxError(f"{columns.source}, row {blank[ROW][0]} has no {name}.")
    pieces = pieces.unique([*place, "word"], keep="first", maintain_order=True)
    if (clashing := pieces.filter(~pl.struct(place).is_first_distinct())).height:
        raise CogjaxError(
            f"{columns.source}, row {clashing[ROW][0]} has the {name} of other words of its item and "
            "condition. Name all factors with --factors, or the sentences with --column sentence_id=NAME."
        )
    return pieces.sort(place)


def _text_of_pieces(pieces: list[str], critical: list[str | None], whole: str | None) -> str | None:
    """A column of whole texts may hold the brackets that the words lack."""
    runs = itertools.groupby(zip(pieces, critical, strict=True), key=lambda pair: pair[1])
    regions = [(joined(piece for piece, _ in run), name is not None) for name, run in runs]
    text = joined(*zip(*regions, strict=True))
    if whole and text and "[" not in text and regex.sub(r"[\[\] ]", "", whole) == text.replace(" ", ""):
        return whole
    return text


def joined(pieces: Iterable[str | None], critical: Iterable[bool] = ()) -> str | None:
    """With spaces between them, except before punctuation and in scripts that have none."""
    marked = [
        f"[{piece}]" if is_critical and "[" not in piece else piece
        for piece, is_critical in itertools.zip_longest(pieces, critical)
        if piece
    ]
    return _NO_SPACE_BETWEEN.sub("", "\0".join(marked)).replace("\0", " ") or None
