"""Which of a table's columns are which of ours: by their names, and then by what they hold."""

from typing import NamedTuple

import polars as pl

from cogjax.files.headers import find_column, plain_name
from cogjax.files.numbers import MISSING, parse_numbers
from cogjax.tables import formats
from cogjax.tables.formats import LABELS, Format
from cogjax.tables.problems import Log
from cogjax.text.segmenting import STOP, tidied
from cogjax.text.words import UNSPACED_LETTER
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

SAMPLE_ROWS = 10_000
_SEVERAL_WORDS = rf"[\p{{L}}\p{{M}}]\S*\s+\S*\p{{L}}|(?:{UNSPACED_LETTER}\p{{P}}*){{5}}"


class Layout(NamedTuple):
    format: Format
    names: dict[str, str]  # the table's name for each of our columns that it has


def matching_names(format: Format, columns: list[str], mapped: dict[str, str]) -> dict[str, str]:
    """Those that the user has mapped, and then those that have one of the format's names."""
    choices = formats.TABLE.columns | format.columns
    if unknown := set(mapped) - set(choices):
        raise CogjaxError(f"--column cannot set {min(unknown)}. Choose from: {', '.join(choices)}.")
    names = {name: found for name, given in mapped.items() if (found := find_column(columns, given))}
    for name, candidates in format.columns.items():
        free = [column for column in columns if column not in names.values()]
        if name not in mapped and (found := find_column(free, *candidates)):
            names[name] = found
    return names


def recognize(table: pl.DataFrame, mapped: dict[str, str], source: object) -> Layout:
    columns = [name for name in table.columns if name != ROW]
    format = next(f for f in formats.FORMATS if all(find_column(columns, *mark) for mark in f.marks))
    names = matching_names(format, columns, mapped)
    free = [column for column in columns if column not in names.values()]
    sample = table.head(SAMPLE_ROWS)
    if (
        "word_id" not in names
        and (position := find_column(free, "position"))
        and _numbers_words(sample[position])
    ):
        names["word_id"] = position
    if "text" in names and "text" not in mapped:
        _settle_text(sample, names, free, source)
    return Layout(format, names)


def _numbers_words(column: pl.Series) -> bool:
    """A `position` may also be that of an item's target word, or a name such as `early`."""
    steps = tidied_cells(column).cast(float, strict=False).diff()
    return (steps != 0).sum() >= len(steps) / 2


def _settle_text(sample: pl.DataFrame, names: dict[str, str], free: list[str], source: object) -> None:
    """A column called `text` or `sentence` may hold sentences, their numbers, or single words."""
    column = names["text"]
    cells = tidied_cells(sample[column])
    if "word" in names:
        del names["text"]
        for name in filter(None, [column, find_column(free, "sentence")]):
            if _share(tidied_cells(sample[name]), _SEVERAL_WORDS) > 0.5:
                names["text"] = name
            else:
                names.setdefault("sentence_id" if plain_name(name).startswith("sent") else "text_id", name)
    elif "word_id" not in names and not is_running_text(cells) and (rival := _rival(sample, cells, free)):
        raise CogjaxError(
            f"In {source}, the columns {column} and {rival} could both be the text. Name one: "
            f"--column text={rival} or --column text={column}."
        )
    elif are_words_of_texts(sample, names):
        names["word"] = names.pop("text")


def _rival(sample: pl.DataFrame, cells: pl.Series, free: list[str]) -> str | None:
    """Another column with a sentence, if it is called so or if `cells` look more like ids or titles."""
    for name in free:
        if sample[name].dtype == pl.String and _share(other := tidied_cells(sample[name]), _SEVERAL_WORDS):
            is_longer = other.str.len_chars().sum() > 2 * cells.str.len_chars().sum()
            like_titles = _share(cells, STOP) < 0.1 and (
                _holds_single_words(cells) or _share(other, STOP) > 0.5
            )
            if find_column([name], "sentence") or (is_longer and like_titles):
                return name
    return None


def are_words_of_texts(sample: pl.DataFrame, names: dict[str, str]) -> bool:
    """Whether the column that `names` has as the text holds a word in each row."""
    cells = tidied_cells(sample[names["text"]])
    if is_running_text(cells) or find_column([names["text"]], "IA_LABEL", "ia"):
        return True
    ids = [sample[names[name]] for name in ("trial", "text_id", "sentence_id") if name in names]
    if not ids or not _holds_single_words(cells) or _share(cells, STOP) >= 0.5:
        return False
    shares_ids = any(len(cells) >= 2 * own.alias("ids").rle_id().n_unique() for own in ids)
    return "word_id" in names or (shares_ids and "condition" not in names)


def doubt_sentences(sample: pl.DataFrame, names: dict[str, str], log: Log) -> None:
    """For a table that is about to be read as a sentence in each row."""
    column = names["text"]
    cells = tidied_cells(sample[column])
    if log.problems:  # which would only be said again
        return
    if cells.count() > 1 and _share(cells, r"^\(?\d{1,4}[a-z]?[.):] ") > 0.5:
        log.doubt(f"{log.source} numbers its sentences. Put the numbers in a column of their own.")
    elif _share(cells, r"^[A-Za-z_]*[\d.,_-]*\d[a-z]?$") == 1:
        log.doubt(f"{log.source} has only numbers or ids as its {column}. Pass --column text=NAME.")
    elif are_words_of_texts(sample, names):
        log.doubt(
            f"{log.source} seems to have one word of a text in each row, which would be read as a sentence "
            f"each. Pass --column word={column}, and say which text a word is in with a column text_id."
        )


def tidied_cells(column: pl.Series) -> pl.Series:
    cells = column.cast(pl.String).alias("cells")
    untidy = (~cells.str.contains(r"^[!-~]+(?: [!-~]+)*$")).arg_true()  # plain ASCII needs no work
    return cells.clone().scatter(untidy, cells[untidy].to_frame().select(tidied(pl.col("cells"))).to_series())


def is_running_text(cells: pl.Series) -> bool:
    """Whether these are a text's words in order, of which only some end a sentence."""
    return cells.count() >= 3 and _holds_single_words(cells) and 0.02 < _share(cells, STOP) < 0.5


def _holds_single_words(cells: pl.Series) -> bool:
    return cells.count() > 0 and _share(cells, _SEVERAL_WORDS) < 0.1


def _share(cells: pl.Series, pattern: str) -> float:
    return int(cells.str.contains(pattern).sum()) / max(cells.count(), 1)


def under_our_names(table: pl.DataFrame, names: dict[str, str]) -> pl.DataFrame:
    """ROW and the named columns. Labels are tidied text, and numbers are still as they were written."""
    columns = [table[ROW].cast(pl.Int64)]
    for name, column in names.items():
        cells = table[column].alias(name)
        if name in LABELS:
            distinct = cells.cast(pl.String).unique()  # a report repeats its labels for every reader
            tidy = tidied_cells(distinct)
            if name not in ("word", "text"):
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


def with_text_order(rows: pl.DataFrame, source: str) -> pl.DataFrame:
    rows = parse_numbers(rows, ["text_order"], source)
    if (early := rows.filter(~pl.col("text_order").is_between(1, 1e9))).height:
        raise CogjaxError(f"{source}, row {early[ROW][0]}: text_order counts the texts from 1.")
    return rows
