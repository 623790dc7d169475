"""A report's family: the corpora, such as MECO's, whose texts are held out together with its own."""

import polars as pl

from cogjax.corpora import meco_texts
from cogjax.corpora.sources import data_folder
from cogjax.importing.rows import Report
from cogjax.tables import formats
from cogjax.tables.problems import Log
from cogjax.text.alignment import letters
from cogjax_schemas.errors import CogjaxError

_COMPARED_LETTERS = 40
_TEXT = ["language", "text_id"]


def with_family(rows: pl.DataFrame, report: Report, family: str | None, log: Log) -> pl.DataFrame:
    """`rows` have the key and the text of their sentence."""
    may_be_meco = report.format in formats.POPEYE and family in (None, meco_texts.FAMILY)
    if may_be_meco and "family" not in rows.columns:
        rows = _with_meco_family(rows, not family and report.names.get("reader") == "uniform_id", log)
    if not family:
        return rows
    if rows["text_id"].str.contains(r"^t[0-9a-f]{12}$").all():
        raise CogjaxError(
            f"A family matches texts by their ids, and {log.source} has none. Pass --column text_id=NAME."
        )
    return rows.with_columns(family=pl.lit(family))


def _with_meco_family(rows: pl.DataFrame, has_meco_readers: bool, log: Log) -> pl.DataFrame:
    """If most of the texts are MECO's, the rows get its family, and its numbers for those texts."""
    texts = rows.select(*_TEXT, "sentence_id", "text").unique().sort("sentence_id")
    openings = texts.group_by(_TEXT).agg(pl.col("text").str.join(" ").str.head(4 * _COMPARED_LETTERS))
    numbers = _meco_numbers()
    found = [numbers.get((code, letters(text)[:_COMPARED_LETTERS])) for code, _, text in openings.rows()]
    openings = openings.select(*_TEXT, number=pl.Series(found, dtype=pl.String))
    renamed = openings.with_columns(pl.col("number").fill_null(pl.col("text_id")))
    mostly_mecos = 2 * openings["number"].count() > openings.height
    ids_stay_distinct = renamed.n_unique(["language", "number"]) == openings.height
    if mostly_mecos and ids_stay_distinct:
        log.notes.append("These are MECO's texts. They get its numbers, and the family meco.")
        rows = rows.join(renamed, _TEXT, maintain_order="left")
        return rows.with_columns(text_id="number", family=pl.lit(meco_texts.FAMILY))
    if has_meco_readers or openings["number"].count():
        log.notes.append(
            "If these are MECO's texts or translations of them, under MECO's numbers, pass --family meco. "
            "They are then never scored by a model that learned from the same text."
        )
    return rows


def _meco_numbers() -> dict[tuple[str, str], str]:
    """Empty unless MECO's texts are at hand, as this is not worth a download."""
    if not (data_folder() / meco_texts.TEXTS_FILE).exists():
        return {}
    cells = meco_texts.unrepaired_passages()
    return {
        (language, letters(text)[:_COMPARED_LETTERS]): number for (language, number), text in cells.items()
    }
