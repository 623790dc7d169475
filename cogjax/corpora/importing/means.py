"""From rows that know their text and sentence to sums per reader and means over readers."""

import polars as pl

from cogjax.corpora.corpus import reader_means, word_sums
from cogjax.corpora.importing.formats import SENTENCE_FACTS
from cogjax.corpora.importing.versions import TRIAL
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import MEASURES, SENTENCE_MEASURES
from cogjax_schemas.names import ROW, SENTENCE_KEY, WORD_KEY

_READING = ("reader", *SENTENCE_KEY)


def usable_rows(rows: pl.DataFrame, has_skips: bool, notes: list[str]) -> pl.DataFrame:
    """Each reader's first complete reading of each sentence. Only a reader's own words can be skips."""
    fixated = pl.any_horizontal(pl.col(_measures(rows)).fill_null(0) > 0)
    rows = _exclude(rows, pl.col("text").is_null(), "whose text is blank or matches no known text", notes)
    if has_skips:
        # What a reader never saw has no place in a mean, even as a zero.
        rows = _exclude(rows, ~fixated.any().over(TRIAL), "of trials without any fixation", notes)
    incomplete = pl.len().over("trial", *_READING) < pl.col("size")
    rows = _exclude(rows, incomplete, "of sentences for which the reader lacks some words' rows", notes)
    trial = pl.col("trial")
    again = trial != trial.sort_by(trial.cast(int, strict=False), ROW).first().over(_READING)
    rows = _exclude(rows, again, "of sentences that the reader had read in an earlier trial", notes)
    return _with_skips(rows, fixated) if has_skips else rows


def corpus_tables(
    rows: pl.DataFrame, by_word: bool, by_reader: bool, notes: list[str]
) -> dict[str, pl.DataFrame]:
    readings = word_sums(rows, _READING)
    facts = [name for name in ("text", *SENTENCE_FACTS) if name in rows.columns]
    outline = rows.group_by(SENTENCE_KEY, maintain_order=True).agg(pl.col(facts).first()).with_row_index()
    outline = outline.sort(pl.col("index").min().over("language", "text_id"), "sentence_id").drop("index")
    parts = {
        "sentences": outline.join(reader_means(readings, SENTENCE_KEY), SENTENCE_KEY, maintain_order="left")
    }
    parts |= {"readings": readings} if by_reader else {}
    lone = rows.filter(pl.col("reader").n_unique().over(SENTENCE_KEY) == 1)
    if 0 < lone.height < rows.height:
        notes.append(
            f"Sentences that only one reader saw: {lone.select(SENTENCE_KEY).n_unique():,}, such as "
            f"{lone['text'][0]!r} (row {lone[ROW][0]}). Check them for typing errors."
        )
    if by_word:
        if unusual := rows.filter(~pl.col("usual"))["text_id"].unique(maintain_order=True).to_list():
            notes.append(
                f"Some readers' words are divided differently in text {', '.join(unusual[:10])}. "
                "Their times count for the sentence, and not for its words."
            )
        words = rows.filter("usual").select(
            "reader", *WORD_KEY, pl.col("word").fill_null(""), *_measures(rows)
        )
        parts["words"] = reader_means(words, (*WORD_KEY, "word"))
        parts |= {"word_readings": words} if by_reader else {}
    return parts


def _measures(rows: pl.DataFrame) -> list[str]:
    return [name for name in SENTENCE_MEASURES if name in rows.columns]


def _exclude(rows: pl.DataFrame, unwanted: pl.Expr, reason: str, notes: list[str]) -> pl.DataFrame:
    lost = rows.filter(unwanted)
    if lost.height == rows.height:
        raise CogjaxError(f"Nothing is left to import: there are only rows {reason}.")
    if lost.height:
        notes.append(f"Excluded {lost.height:,} rows {reason} (the first is row {lost[ROW].min()!s}).")
    return rows.filter(~unwanted)


def _with_skips(rows: pl.DataFrame, fixated: pl.Expr) -> pl.DataFrame:
    """A blank is 0 on a skipped word, and so is a blank first pass on a word that was only read later."""
    return rows.with_columns(
        pl.when(
            (~fixated | (name in [m for m in MEASURES if MEASURES[m].varies_by_definition]))
            & (pl.col(name).count().over("reader") > 0)
        )
        .then(pl.col(name).fill_null(0))
        .otherwise(name)
        for name in _measures(rows)
    )
