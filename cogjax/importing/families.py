"""Whether a popEye report is one of MECO's, whose texts are held out together with their translations."""

import polars as pl

from cogjax.corpora import meco_texts
from cogjax.corpora.sources import data_folder
from cogjax.tables.problems import Log
from cogjax.text.alignment import letters

_COMPARED_LETTERS = 40
_TEXT = ["language", "text_id"]


def with_meco_family(rows: pl.DataFrame, has_meco_readers: bool, log: Log) -> pl.DataFrame:
    """If most of the texts are MECO's, the rows get its family, and its numbers for those texts."""
    texts = rows.select(*_TEXT, "sentence_id", "text").unique().sort("sentence_id")
    openings = texts.group_by(_TEXT).agg(pl.col("text").str.join(" ").str.head(4 * _COMPARED_LETTERS))
    numbers = _meco_numbers()
    found = [numbers.get((code, letters(text)[:_COMPARED_LETTERS])) for code, _, text in openings.rows()]
    openings = openings.select(*_TEXT, number=pl.Series(found, dtype=pl.String))
    renamed = openings.with_columns(pl.col("number").fill_null(pl.col("text_id")))
    if 2 * openings["number"].count() > openings.height == renamed.n_unique(["language", "number"]):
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
