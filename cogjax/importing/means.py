"""From rows that know their sentence and words to sums per reader and means over readers."""

import polars as pl

from cogjax.corpora.corpus import reader_means, word_sums
from cogjax.fixations.reported import OF_FIRST_PASS, REGRESSED, without_late_visits
from cogjax.tables.formats import HAS_FIRST_PASS, SENTENCE_FACTS
from cogjax.tables.problems import Log
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import MEASURES, SENTENCE_MEASURES, WORD_MEASURES
from cogjax_schemas.names import ROW, SENTENCE_KEY, WORD_KEY

_READING = ("reader", *SENTENCE_KEY)
_FIRST_PASS_RATES = {"regression_rate", "first_pass_skip_rate"}  # a fixated word may show in neither


def usable_rows(rows: pl.DataFrame, by_word: bool, log: Log) -> pl.DataFrame:
    """Each reader's first complete reading of each sentence. Only a reader's own words can be skips."""
    by_reader = "reader" in rows.columns
    if not by_reader:
        rows = rows.with_columns(reader=pl.lit(""))
    rows = log.exclude(rows, pl.col("text").is_null(), "whose text is blank or matches no known text")
    for flaw in rows["flaw"].drop_nulls().unique(maintain_order=True):
        rows = log.exclude(rows, pl.col("flaw").eq_missing(flaw), flaw)
    if by_word and by_reader and not set(_measures(rows)) <= _FIRST_PASS_RATES:
        # What a reader never saw has no place in a mean, even as a zero.
        rows = log.exclude(rows, ~_fixated(rows).any().over("showing"), "of trials without any fixation")
    incomplete = pl.len().over("showing", "sentence_id") < pl.col("size")
    rows = log.exclude(rows, incomplete, "of sentences for which the reader lacks some words' rows")
    in_time = "file", pl.col("trial").cast(int, strict=False), ROW
    readings = rows.unique(["showing", "sentence_id"]).sort(in_time).select("showing", "file", *_READING)
    first = readings.unique(_READING, keep="first").select("showing", "sentence_id", is_first=True)
    if not by_reader and 3 * first.height < 2 * readings.height:
        raise CogjaxError(
            f"{log.source} has the same sentences again and again, and no column that names the reader. "
            "Name it with --column reader=NAME."
        )
    _refuse_shared_name(readings, log)
    rows = rows.join(first, ["showing", "sentence_id"], how="left", maintain_order="left")
    again = pl.col("is_first").is_null()
    rows = log.exclude(rows, again, "of sentences that the reader had read in an earlier trial")
    if by_word and by_reader:
        return _with_first_pass_skips(_with_skips(rows))
    if by_word:
        adding_up = pl.col(
            name for name in _measures(rows) if name in (*SENTENCE_MEASURES, "go_past_duration")
        )
        rows = rows.with_columns(pl.when("is_mark").then(adding_up.fill_null(0)).otherwise(adding_up))
        return _with_first_pass_skips(rows)
    return rows


def _refuse_shared_name(readings: pl.DataFrame, log: Log) -> None:
    """A few second readings are part of a design. Many mean that several people go by one name."""
    distinct = readings.n_unique(_READING)
    in_files = readings.n_unique([*_READING, "file"])
    if readings.height > 2 * distinct or in_files >= 1.5 * distinct:
        again = readings.filter(~pl.struct(_READING).is_first_distinct()).row(0, named=True)
        raise CogjaxError(
            f"{log.place(again['showing'])}: reader {again['reader']} reads the same sentences again and "
            "again, so that may not be one person. Name the readers with --column reader=NAME, or keep "
            "only first readings with --where."
        )


def sentence_tables(rows: pl.DataFrame, by_reader: bool, log: Log) -> dict[str, pl.DataFrame]:
    readings = word_sums(rows, _READING)
    facts = [name for name in ("text", *SENTENCE_FACTS) if name in rows.columns]
    outline = rows.group_by(SENTENCE_KEY, maintain_order=True).agg(
        pl.col(facts).first(), pl.col(ROW).first(), readers=pl.col("reader").n_unique()
    )
    lone = outline.filter(readers=1)
    if 0 < lone.height < outline.height:
        log.notes.append(
            f"Sentences that only one reader saw: {lone.height:,}, such as {lone['text'][0]!r} "
            f"({log.row(lone[ROW][0])}). Check them for typing errors."
        )
    outline = outline.with_row_index().sort(pl.col("index").min().over("language", "text_id"), "sentence_id")
    means = reader_means(readings, SENTENCE_KEY)
    tables = {
        "sentences": outline.select(*SENTENCE_KEY, *facts).join(means, SENTENCE_KEY, maintain_order="left")
    }
    if by_reader and _measures(readings):
        tables["readings"] = readings
    return tables


def word_tables(
    rows: pl.DataFrame, words: pl.DataFrame, by_reader: bool, log: Log
) -> dict[str, pl.DataFrame]:
    """`words` lists every word of the sentences, in order. Those in an area with others get no values."""
    if unusual := rows.filter(~pl.col("usual"))["text_id"].unique(maintain_order=True).to_list():
        log.notes.append(
            f"Some readers' words are divided differently in text {', '.join(unusual[:10])}. "
            "Their times count for the sentence, and not for its words."
        )
    if (phrases := rows.filter("in_phrase")).height:
        log.notes.append(
            f"Areas of several words count for their sentence, and not for any word: {phrases.height:,} rows "
            f"(the first is {log.row(phrases[ROW][0])})."
        )
    rows = rows.filter("usual", ~pl.col("in_phrase"))
    if rows.is_empty():
        return {}
    values = [*_measures(rows), *{"surprisal"} & {*rows.columns}]
    rows = _one_row_per_word(rows, values).join(words, WORD_KEY, maintain_order="left")
    means = rows.group_by(WORD_KEY).agg(pl.col(values).mean())
    tables = {"words": words.join(means, WORD_KEY, how="left", maintain_order="left")}
    if by_reader:
        tables["word_readings"] = rows.select("reader", *WORD_KEY, "word", *_measures(rows))
    return tables


def _one_row_per_word(rows: pl.DataFrame, values: list[str]) -> pl.DataFrame:
    """A word's letters and punctuation may have areas of their own."""
    key = ["reader", *WORD_KEY]
    rows = rows.with_row_index()
    shared = rows.filter("shares_word").sort("is_mark", "index")
    merged = shared.group_by(key).agg(pl.col("index").min(), *map(_of_whole_word, values))
    return pl.concat([rows.filter(~pl.col("shares_word")).select(merged.columns), merged]).sort("index")


def _of_whole_word(name: str) -> pl.Expr:
    parts = pl.col(name)
    if name == "first_fixation_duration":
        return parts.filter(parts > 0).first().fill_null(parts.first())
    if name in ("skip_rate", "first_pass_skip_rate"):
        return parts.min()
    if name == "regression_rate":
        return parts.max()
    is_known = parts.is_not_null() | pl.col("word").is_null()
    return pl.when(is_known.all()).then(parts.sum()).alias(name)


def _measures(rows: pl.DataFrame) -> list[str]:
    return [name for name in WORD_MEASURES if name in rows.columns]


def _fixated(rows: pl.DataFrame) -> pl.Expr:
    signs = [name for name in _measures(rows) if name != "first_pass_skip_rate"] or ["first_pass_skip_rate"]
    return pl.any_horizontal((pl.col(name) != MEASURES[name].skipped_as).fill_null(False) for name in signs)


def _with_skips(rows: pl.DataFrame) -> pl.DataFrame:
    """A blank is a skip on a word that was never fixated, and so is a blank first pass on any word."""
    filled = []
    for name in _measures(rows):
        is_recorded = pl.col(name).count().over("reader") > 0
        is_skip = is_recorded if name in OF_FIRST_PASS else is_recorded & ~_fixated(rows)
        filled.append(
            pl.when(is_skip).then(pl.col(name).fill_null(MEASURES[name].skipped_as)).otherwise(name)
        )
    return rows.with_columns(filled)


def _with_first_pass_skips(rows: pl.DataFrame) -> pl.DataFrame:
    if HAS_FIRST_PASS in rows.columns and "first_pass_skip_rate" not in rows.columns:
        rows = rows.with_columns(first_pass_skip_rate=1.0 - pl.col(HAS_FIRST_PASS).fill_null(0))
    return without_late_visits(rows) if "first_pass_skip_rate" in rows.columns else rows


def with_rates(rows: pl.DataFrame) -> pl.DataFrame:
    """The rates follow from a reader's times, where the report does not give them."""
    given = set(rows.columns)
    overall = [name for name in ("total_duration", "fixation_count") if name in given]
    if overall and "skip_rate" not in given:
        recorded = pl.any_horizontal(pl.col(overall).is_not_null())
        rows = rows.with_columns(skip_rate=pl.when(recorded).then(~_fixated(rows)).cast(float))
    if {"go_past_duration", "first_pass_duration"} <= given and "regression_rate" not in given:
        rows = rows.with_columns(REGRESSED)
    if "first_pass_skip_rate" in given and "skip_rate" in rows.columns:
        never_fixated = pl.col("skip_rate").eq_missing(1)
        rows = rows.with_columns(
            first_pass_skip_rate=pl.when(never_fixated).then(1.0).otherwise("first_pass_skip_rate")
        )
    return rows
