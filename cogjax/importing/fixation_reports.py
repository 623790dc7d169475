"""From a report with a row per fixation to a corpus, saying what was left out on the way."""

import dataclasses

import numpy as np
import polars as pl

from cogjax.corpora.building import from_fixations
from cogjax.corpora.corpus import Corpus
from cogjax.fixations.strays import are_strays
from cogjax.importing.families import with_family
from cogjax.importing.fixation_areas import with_words_of_texts
from cogjax.importing.fixation_texts import find_texts
from cogjax.importing.fixation_trials import with_showings
from cogjax.importing.identity import id_from_content
from cogjax.importing.options import Options
from cogjax.importing.rows import Report
from cogjax.tables.problems import Log
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import WORD_SUM
from cogjax_schemas.names import ROW, SENTENCE_KEY, SIMULATED, WORD_KEY

_MOST_WORDS_ON_A_LINE = 25
_MOST_WITHOUT_TEXT = 0.05  # of the trials, if they are too short to tell
_FEW_WORDS = 3
_MOST_READ_AGAIN = 1 / 3  # of the trials


def corpus_of_fixations(name: str, report: Report, options: Options, log: Log) -> Corpus:
    if options.definition not in (None, WORD_SUM):
        log.problems.append(f"Sentences are summed from fixations as {WORD_SUM}. Drop --definition.")
    log.refuse_if_any()
    rows, by_sentence = with_showings(report.rows, log)
    if report.names.get("text") == "sentence_text":  # split from prose, which has no marks
        options = dataclasses.replace(options, marks=options.marks or "none")
    texts = find_texts(rows, by_sentence, options, log)
    rows = _on_known_words(with_words_of_texts(rows, texts, by_sentence), options, log)
    rows = _first_readings(rows, log)
    if options.limits and SIMULATED not in rows.columns:
        rows = _within_limits(rows, options.limits, texts.words, log)
    log.refuse_if_any()
    words = texts.words.join(_text_ids(rows, texts.words, log), "version", maintain_order="left")
    words = with_family(words, report, options.family, log)
    fixations = rows["reader", "place", "fixation_duration"].join(words, "place", maintain_order="left")
    sentences = words.select(*SENTENCE_KEY, "text", pl.col("^(item|family)$")).unique(maintain_order=True)
    return from_fixations(name, fixations, words.select(*WORD_KEY, "word"), sentences)


def _on_known_words(rows: pl.DataFrame, options: Options, log: Log) -> pl.DataFrame:
    unknown = pl.col("version").is_null()
    lost = rows.filter(unknown)
    # Trials that skip the one word in which two texts differ fit both. Losing those would bias it.
    were_read = (lost.unique(["showing", "word_id"])["showing"].unique_counts() > _FEW_WORDS).any()
    are_many = lost["showing"].n_unique() > _MOST_WITHOUT_TEXT * rows["showing"].n_unique()
    if were_read or are_many:
        problem = (
            f"{log.place(lost[ROW][0])}: no single text of {options.texts or 'the report'} fits this trial "
            f"({lost['showing'].n_unique():,} in all). Each word or letter needs an area, numbered from 1, "
            "and texts that differ in a word need a text_id or condition."
        )
        if lost.height == rows.height:
            raise CogjaxError(problem)
        log.doubt(f"{problem} Otherwise, these trials are left out.")
    rows = log.exclude(rows, unknown, "of trials that fit no single text", "fixations")
    beyond = pl.col("place").is_null()
    if "word" not in rows.columns and (odd := rows.filter(beyond)).height:
        log.doubt(
            f"{log.place(odd[ROW][0])}: its text has no word {odd['word_id'][0]}. Count words from 1, and "
            "name the column with the fixated letter by --column word=NAME if the areas are letters."
        )
    return log.exclude(rows, beyond, "on areas beyond the text", "fixations")


def _first_readings(rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    again = pl.col("showing") > pl.col("showing").min().over("reader", "version")
    repeats = rows.filter(again)
    if repeats["showing"].n_unique() > _MOST_READ_AGAIN * rows["showing"].n_unique():
        log.doubt(
            f"{log.place(repeats[ROW][0])}: reader {repeats['reader'][0]} reads the same texts again and "
            "again, so that may not be one person. Name the readers with --column reader=NAME. Otherwise, "
            "only first readings are kept."
        )
    return log.exclude(rows, again, "of texts that the reader had read in an earlier trial", "fixations")


def _within_limits(
    rows: pl.DataFrame, limits: tuple[float, float], words: pl.DataFrame, log: Log
) -> pl.DataFrame:
    shortest, longest = limits
    duration = pl.col("fixation_duration")
    rows = log.exclude(rows, duration < shortest, f"under {shortest:g} ms", "fixations")
    rows = log.exclude(rows, duration > longest, f"over {longest:g} ms", "fixations")
    if np.median(words["version"].unique_counts()) > _MOST_WORDS_ON_A_LINE:
        places = words.select("place", in_text=pl.int_range(pl.len()).over("version"))
        rows = rows.join(places, "place", maintain_order="left")
        strays = pl.lit(are_strays(rows, ["showing"], "in_text"))
        rows = log.exclude(rows, strays, "that stray far ahead of the reading and come back", "fixations")
    return rows


def _text_ids(rows: pl.DataFrame, words: pl.DataFrame, log: Log) -> pl.DataFrame:
    """A trial is one reader on one text_id, so each wording of an item needs an id of its own."""
    versions = rows.unique("version", keep="first").sort("version")
    if "text_id" not in rows.columns:
        ids = words.group_by("version").agg(text_id=pl.col("word").str.join(""))
        ids = ids.with_columns(pl.col("text_id").map_elements(id_from_content, pl.String))
        versions = versions.join(ids, "version", maintain_order="left")
    item = ["language", "text_id"]
    if versions.n_unique(item) == versions.height:
        return versions["version", "text_id"]
    second = versions.filter(~pl.struct(item).is_first_distinct()).row(0, named=True)
    log.notes.append(
        f"Some texts come in several wordings, such as {second['text_id']} ({log.row(second[ROW])}). "
        "Each wording gets a text_id of its own."
    )
    wording = pl.int_range(1, pl.len() + 1).over(item).cast(pl.String)
    if "condition" in rows.columns and versions.n_unique([*item, "condition"]) == versions.height:
        wording = pl.coalesce("condition", wording)
    has_several = pl.len().over(item) > 1
    text_id = pl.when(has_several).then(pl.concat_str("text_id", wording, separator="/")).otherwise("text_id")
    return versions.select("version", item="text_id", text_id=text_id)
