"""From a report's rows to a corpus, saying what was left out on the way."""

import re
from pathlib import Path

import polars as pl

from cogjax.corpora import meco
from cogjax.corpora.corpus import Corpus, reader_means, word_sums
from cogjax.corpora.importing import formats, sentences
from cogjax.corpora.importing.identity import Sentence, lay_out
from cogjax.corpora.importing.rows import read_rows
from cogjax.corpora.importing.versions import TRIAL, Version, fill_gaps, find_versions
from cogjax.corpora.stimuli import Stimuli
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import (
    DEFINITION_DEPENDENT_MEASURES,
    DEFINITIONS,
    MEASURES,
    ROW,
    SENTENCE_KEY,
    WORD_KEY,
    WORD_PATTERN,
)

_READING = ("reader", *SENTENCE_KEY)


def read_report(
    path: Path,
    language: str | None = None,
    columns: dict[str, str] | None = None,
    definition: str | None = None,
    texts: Path | None = None,
) -> tuple[Corpus, list[str]]:
    """The corpus, and notes on what was read and what was excluded."""
    notes: list[str] = []
    format, rows = read_rows(path, language, columns or {}, notes)
    by_word, by_reader, numbered = (name in rows.columns for name in ("word", "reader", "sentence_id"))
    definition = _definition(rows, format, definition, path)
    rows, versions = find_versions(rows, "word" if by_word else "text", str(path))
    if by_word:
        fill_gaps(versions)
        _check_gaps(rows, versions, path)
        found = [sentences.from_words(version, numbered) for version in versions]
    elif "word_count" in rows.columns and _has_only_openings(rows):
        fill_gaps(versions)
        found = _full_sentences(rows, versions, texts, path)
    else:
        found = list(map(sentences.as_given, versions))
    rows = rows.drop("text", strict=False).join(
        lay_out(versions, found, notes),
        ["version", "sentence_id", "word_id"],
        how="left",
        maintain_order="left",
    )
    rows = _exclude(rows, pl.col("text").is_null(), "whose text is blank or matches no known text", notes)
    rows = rows.with_columns(text_id="our_text", sentence_id="our_sentence", word_id="place")
    measures = [name for name in MEASURES if name in rows.columns]
    fixated = pl.any_horizontal(pl.col(measures).fill_null(0) > 0)
    # What a reader never saw has no place in a mean, even as a zero.
    if by_reader and by_word:
        rows = _exclude(rows, ~fixated.any().over(TRIAL), "of trials without any fixation", notes)
    incomplete = pl.len().over("trial", *_READING) < pl.col("size")
    rows = _exclude(rows, incomplete, "of sentences for which the reader lacks some words' rows", notes)
    again = pl.col("trial") != pl.col("trial").sort_by(
        pl.col("trial").cast(int, strict=False), ROW
    ).first().over(_READING)
    rows = _exclude(rows, again, "of sentences that the reader had read in an earlier trial", notes)
    if by_word and by_reader:
        rows = _with_skips(rows, measures, fixated)
    readings = word_sums(rows, _READING)
    facts = [name for name in ("text", *formats.SENTENCE_FACTS) if name in rows.columns]
    outline = rows.group_by(SENTENCE_KEY, maintain_order=True).agg(pl.col(facts).first())
    outline = (
        outline.with_row_index()
        .sort(pl.col("index").min().over("language", "text_id"), "sentence_id")
        .drop("index")
    )
    means = outline.join(reader_means(readings, SENTENCE_KEY), SENTENCE_KEY, maintain_order="left")
    parts = {"readings": readings} if by_reader else {}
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
        words = rows.filter("usual").select("reader", *WORD_KEY, pl.col("word").fill_null(""), *measures)
        parts["words"] = reader_means(words, (*WORD_KEY, "word"))
        parts |= {"word_readings": words} if by_reader else {}
    return Corpus(re.sub(r"\W+", "_", path.stem), definition, means, **parts), notes


def _definition(rows: pl.DataFrame, format: formats.Format, given: str | None, path: Path) -> str:
    stated = set(rows["definition"].drop_nulls()) if "definition" in rows.columns else set()
    if "word" in rows.columns or format is formats.POPEYE_SENTENCES:
        stated = {"word_sum" if "word" in rows.columns else "sentence_region"}
    if given:
        stated = stated - {"unknown"} | {given}
    if len(stated) > 1 or not stated <= set(DEFINITIONS):
        raise CogjaxError(
            f"The definition of {path} would be {' and '.join(sorted(stated))}. "
            f"It must be one of: {', '.join(DEFINITIONS)}."
        )
    return stated.pop() if stated else "unknown"


def _check_gaps(rows: pl.DataFrame, versions: list[Version], path: Path) -> None:
    """Tables that leave out skipped words show a different text for every reader."""
    counts = rows.group_by(*TRIAL, "version").len()
    short = sum(
        count < len(versions[index].content)
        or (versions[index].has_gaps and len(versions[index].trials) == 1)
        for index, count in counts["version", "len"].iter_rows()
    )
    if rows["reader"].n_unique() > 1 and 2 * short > counts.height:
        raise CogjaxError(
            f"In {path}, most trials lack rows for some words, which may have been skipped or removed. "
            "Export a row for every word, with 0 or an empty cell where it was skipped."
        )


def _has_only_openings(rows: pl.DataFrame) -> bool:
    share = rows["text"].str.count_matches(WORD_PATTERN) / rows["word_count"]
    return (share < 0.5).any() or 2 * (share < 0.8).sum() >= len(share)


def _full_sentences(
    rows: pl.DataFrame, versions: list[Version], texts: Path | None, path: Path
) -> list[list[Sentence]]:
    if texts:
        passages = [
            text for chunk in Stimuli(texts, None, None, False) for text in chunk.ours["text"] if text
        ]
    else:
        passages = list(meco.passages().values())
    medians = rows.group_by("version", "sentence_id").agg(pl.col("word_count").median())
    counts = {row[:2]: row[2] for row in medians.iter_rows()}
    found = [
        sentences.from_openings(
            version, [counts.get((index, slot[0])) or 0 for slot in version.content], passages
        )
        for index, version in enumerate(versions)
    ]
    if not any(found):
        raise CogjaxError(
            f"{path} has only the first characters of each sentence, and they match none of the texts of "
            f"{texts or 'MECO'}. Pass --texts with a file that has each full text on a line of its own."
        )
    return found


def _exclude(rows: pl.DataFrame, unwanted: pl.Expr, reason: str, notes: list[str]) -> pl.DataFrame:
    lost = rows.filter(unwanted)
    if lost.height == rows.height:
        raise CogjaxError(f"Nothing is left to import: there are only rows {reason}.")
    if lost.height:
        notes.append(f"Excluded {lost.height:,} rows {reason} (the first is row {lost[ROW].min()!s}).")
    return rows.filter(~unwanted)


def _with_skips(rows: pl.DataFrame, measures: list[str], fixated: pl.Expr) -> pl.DataFrame:
    """A blank is 0 on a skipped word, and so is a blank first pass on a word that was only read later."""
    return rows.with_columns(
        pl.when(
            (~fixated | (name in DEFINITION_DEPENDENT_MEASURES)) & (pl.col(name).count().over("reader") > 0)
        )
        .then(pl.col(name).fill_null(0))
        .otherwise(name)
        for name in measures
    )
