"""Which rows of a table of sentences were read as one text, and in what order."""

import polars as pl

from cogjax_schemas.names import ROW


def in_reading_order(sentences: pl.DataFrame) -> pl.DataFrame:
    """A whole input's `Chunk.sentences`, sorted, with a `text_id` of its own for each reading of a text.

    A text is read again under another reader, or where a `sentence_id` comes again.
    """
    if "sentence_id" not in sentences.columns:  # a table of words gives each text once, and in order
        return sentences
    text = ["language", "text_id", "reader"]
    repeat = pl.col(ROW).rank("dense").over(*text, "sentence_id")
    sentences = sentences.with_columns(repeat=pl.when(pl.col("sentence_id").is_not_null()).then(repeat))
    sentences = sentences.with_columns(pl.col("repeat").fill_null(1), place=_natural_order("sentence_id"))
    sentences = sentences.with_columns(
        reading=pl.col(ROW).min().over(*text, "repeat"),
        place=pl.when(~pl.col("place").has_nulls().over(text)).then("place"),
    )
    ordered = sentences.sort("reading", "place", maintain_order=True)
    return ordered.with_columns(text_id=pl.col("reading").cast(pl.String)).drop("repeat", "reading", "place")


def _natural_order(column: str) -> pl.Expr:
    """Sorts s2 before s10. Null for an id without a number, which says nothing about order."""
    ids = pl.col(column)
    padded = ids.str.replace_all(r"[0-9]+", "0" * 12 + "${0}").str.replace_all(r"0*([0-9]{12})", "${1}")
    return pl.when(ids.str.contains("[0-9]")).then(padded)
