"""Which rows of a fixation report are one trial, and in what order."""

import polars as pl

from cogjax.tables.problems import Log
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW, SIMULATED

_OF_A_TRIAL = ["file", "reader", "language", "trial", "text_id", "condition"]
_ENOUGH_TO_TELL = 200  # fixations


def with_showings(rows: pl.DataFrame, log: Log) -> tuple[pl.DataFrame, bool]:
    """The rows in the order of time, with a `showing` for each trial, and whether words count by sentence."""
    given = set(rows.columns)
    key = [name for name in _OF_A_TRIAL if name in given]
    names_trials = not given.isdisjoint(["trial", "text_id"])
    has_passages = names_trials and "sentence_id" in given and _varies(rows, "sentence_id", key)
    if not has_passages:
        key += [name for name in ("sentence_id", "text") if name in given]
        names_items = "sentence_id" in given and (not names_trials or rows["sentence_id"].n_unique() > 1)
        if names_items and "text_id" not in given:
            rows = rows.with_columns(text_id="sentence_id")
    if given.isdisjoint(["trial", "fixation_number"]):  # a reader who comes back to a text reads it anew
        rows = rows.with_columns(stretch=pl.struct(key).rle_id().over("reader"))
        key.append("stretch")
    rows = rows.with_columns(showing=pl.col(ROW).min().over(key))
    rows = rows.sort("showing", *{"fixation_number"} & given, ROW)
    if "word" in given and not _has_fixated_words(rows):
        rows = rows.drop("word")
    if has_passages:
        rows = _with_sentence_numbers(rows, log)
    by_sentence = has_passages and _counts_by_sentence(rows)
    _check_order(rows, by_sentence, log)
    return rows, by_sentence


def _varies(rows: pl.DataFrame, name: str, within: list[str]) -> bool:
    return rows.n_unique([*within, name]) > rows.n_unique(within)


def _has_fixated_words(rows: pl.DataFrame) -> bool:
    """The column may also hold the areas' numbers, or the item's target word."""
    is_target_word = _varies(rows, "word_id", ["showing"]) and not _varies(rows, "word", ["showing"])
    return rows["word"].str.contains(r"\p{L}").any() and not is_target_word


def _with_sentence_numbers(rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    number = pl.col("sentence_id").cast(int, strict=False)
    if (odd := rows.filter(number.is_null())).height:
        raise CogjaxError(
            f"{log.place(odd[ROW][0])}: {odd['sentence_id'][0]!r} is no sentence number. If each sentence "
            "was shown alone, name that column with --column text_id=NAME."
        )
    return rows.with_columns(number)


def _counts_by_sentence(rows: pl.DataFrame) -> bool:
    """Where the numbers run on through a text, a later word is never in an earlier sentence."""
    if "text" in rows.columns and _varies(rows, "text", ["showing"]):
        return True
    by_number = rows.sort("showing", "word_id", "sentence_id", descending=[False, False, True])
    return by_number.select((pl.col("sentence_id").diff().over("showing") < 0).any()).item()


def _check_order(rows: pl.DataFrame, by_sentence: bool, log: Log) -> None:
    if "fixation_number" in rows.columns:
        if (again := rows.filter(~pl.struct("showing", "fixation_number").is_first_distinct())).height:
            row, number = again[ROW, "fixation_number"].row(0)
            raise CogjaxError(
                f"{log.place(row)}: its trial already has a fixation {number:g}. Name what tells trials "
                "apart with --column reader=NAME or trial=NAME."
            )
    elif rows.height >= _ENOUGH_TO_TELL and SIMULATED not in rows.columns:
        moves = pl.col("word_id").diff().over(["showing", "sentence_id"] if by_sentence else ["showing"])
        if not rows.select((moves < 0).any()).item():
            log.doubt(
                f"In {log.source}, no reader ever goes back, as if the rows were sorted by word. Keep them "
                "in the order of time, or name the column that counts them by --column fixation_number=NAME."
            )
