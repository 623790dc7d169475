"""Which of a table's columns are which of ours: by their names, and then by what they hold."""

import polars as pl

from cogjax.files.headers import find_column, plain_name
from cogjax.files.numbers import MISSING
from cogjax.tables import formats
from cogjax.tables.formats import LABELS, Format
from cogjax.text.segmenting import STOP, tidied
from cogjax.text.words import UNSPACED_LETTER
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

SAMPLE_ROWS = 10_000
_SEVERAL_WORDS = rf"[\p{{L}}\p{{M}}]\S*\s+\S*\p{{L}}|(?:{UNSPACED_LETTER}\p{{P}}*){{5}}"
_DAMAGED = r"\ufffd|Ã[\x80-\xbfŸœ–]|(?:[ÐÑÎÏ×][^\x00-\x7f]){2}|â€|Ä[±Ÿ]|ÅŸ"


def recognize(table: pl.DataFrame, mapped: dict[str, str], source: object) -> tuple[Format, dict[str, str]]:
    """The table's format, and its name for each of our columns that it has."""
    if unknown := set(mapped) - set(formats.TABLE.columns):
        choices = ", ".join(formats.TABLE.columns)
        raise CogjaxError(f"--column cannot set {min(unknown)}. Choose from: {choices}.")
    columns = [name for name in table.columns if name != ROW]
    format = next(f for f in formats.FORMATS if all(find_column(columns, *mark) for mark in f.marks))
    names = {ours: found for ours, theirs in mapped.items() if (found := find_column(columns, theirs))}
    free = [name for name in columns if name not in names.values()]
    for ours, candidates in format.columns.items():
        if ours not in mapped and (found := find_column(free, *candidates)):
            names[ours] = found
            free.remove(found)
    if "text" in names:
        _settle_text(table.head(SAMPLE_ROWS), names, free, "text" in mapped, source)
    for ours in ("word", "text"):
        if ours in names:
            _refuse_damaged_letters(table.head(SAMPLE_ROWS), names[ours], source)
    return format, names


def _settle_text(
    sample: pl.DataFrame, names: dict[str, str], free: list[str], mapped: bool, source: object
) -> None:
    """A column called `text` or `sentence` may hold sentences, their numbers, or single words."""
    column = names["text"]
    if "word" in names and not mapped:
        del names["text"]
        for name in filter(None, [column, find_column(free, "sentence")]):
            if _holds_sentences(tidied_cells(sample[name])):
                names["text"] = name
            else:
                names.setdefault("sentence_id" if plain_name(name).startswith("sent") else "text_id", name)
        return
    cells = tidied_cells(sample[column])
    is_placed = not {"word_id", "trial", "text_id", "sentence_id"}.isdisjoint(names)
    rival = None if mapped else _rival(sample, cells, free)
    if find_column([column], *formats.TABLE.columns["word"]) or is_running_text(cells):
        names["word"] = names.pop("text")
    elif rival and "word_id" not in names:
        raise CogjaxError(
            f"In {source}, the columns {column} and {rival} could both be the text. Name one, as in "
            f"--column text={rival}."
        )
    elif is_placed and _holds_single_words(cells) and _share(cells, STOP) < 0.5 < _share(cells, r"\p{L}"):
        names["word"] = names.pop("text")


def _rival(sample: pl.DataFrame, cells: pl.Series, free: list[str]) -> str | None:
    """Another column of sentences, if it is called so or if `cells` look more like ids or titles."""
    for name in free:
        if sample[name].dtype != pl.String or not _holds_sentences(other := tidied_cells(sample[name])):
            continue
        is_longer = other.str.len_chars().sum() > 2 * cells.str.len_chars().sum()
        like_titles = _share(cells, STOP) < 0.1 and (_holds_single_words(cells) or _share(other, STOP) > 0.5)
        if find_column([name], "sentence") or (is_longer and like_titles):
            return name
    return None


def _refuse_damaged_letters(sample: pl.DataFrame, column: str, source: object) -> None:
    """A spreadsheet that opens UTF-8 as something else saves `é` as `Ã©` for good."""
    cells = sample[column].alias("cells").cast(pl.String)
    damaged = cells.str.contains(_DAMAGED).fill_null(False)
    # A stray sign in a large corpus is part of its text.
    if 2 * damaged.sum() > cells.str.contains(r"[^\x00-\x7f]").sum() and 500 * damaged.sum() > len(cells):
        first = damaged.arg_true()[0]
        raise CogjaxError(
            f"{source}, row {sample[ROW][first]} has damaged letters: {cells[first][:60]!r}. The file "
            "was saved in the wrong encoding at some point. Export it again, as UTF-8."
        )


def _holds_sentences(cells: pl.Series) -> bool:
    return _share(cells, _SEVERAL_WORDS) > 0.5


def tidied_cells(column: pl.Series) -> pl.Series:
    return column.alias("cells").to_frame().select(tidied(pl.col("cells"))).to_series()


def is_running_text(cells: pl.Series) -> bool:
    """Whether these are a text's words in order, of which only some end a sentence."""
    return cells.count() >= 3 and _holds_single_words(cells) and 0.02 < _share(cells, STOP) < 0.5


def _holds_single_words(cells: pl.Series) -> bool:
    return _share(cells, _SEVERAL_WORDS) < 0.1


def _share(cells: pl.Series, pattern: str) -> float:
    return int(cells.str.contains(pattern).sum()) / max(cells.count(), 1)


def under_our_names(table: pl.DataFrame, names: dict[str, str]) -> pl.DataFrame:
    """ROW and the named columns. Labels are tidied text, and numbers are still as they were written."""
    columns = [table[ROW].cast(pl.Int64)]
    for ours, theirs in names.items():
        cells = table[theirs].alias(ours)
        if ours in LABELS:
            distinct = cells.cast(pl.String).unique()  # a report repeats its labels for every reader
            tidy = tidied_cells(distinct)
            if ours not in ("word", "text"):
                tidy = _as_ids(tidy)
            cells = cells.cast(pl.String).replace_strict(distinct, tidy, return_dtype=pl.String)
        columns.append(cells)
    return pl.DataFrame(columns)


def _as_ids(cells: pl.Series) -> pl.Series:
    """Among numbers, `NA` is a blank. R and pandas may store the id 3 as 3.0."""
    missing = cells.str.to_lowercase().is_in(MISSING).fill_null(True)
    present = cells.filter(~missing)
    if present.is_empty() or not present.str.contains(r"^-?\d+(?:[.,]0+)?$").all():
        return cells
    return cells.str.replace(r"[.,]0+$", "").set(missing, None)
