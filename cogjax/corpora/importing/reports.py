"""From a report's rows to a corpus, saying what was left out on the way."""

import re
from pathlib import Path

import polars as pl

from cogjax.corpora import meco
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.importing import formats, sentences
from cogjax.corpora.importing.identity import Sentence, lay_out
from cogjax.corpora.importing.means import corpus_tables, usable_rows
from cogjax.corpora.importing.rows import read_rows
from cogjax.corpora.importing.versions import TRIAL, Version, fill_gaps, find_versions
from cogjax.corpora.stimuli import Stimuli
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import DEFINITIONS
from cogjax_schemas.names import WORD_PATTERN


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
        if "text" in rows.columns and all(len(version.content) == 1 for version in versions):
            raise CogjaxError(
                f"{path} has a sentence and one word per trial. If its measures are for the whole sentence, "
                "rename the word column. Otherwise, export a row for every word."
            )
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
    rows = rows.with_columns(text_id="our_text", sentence_id="our_sentence", word_id="place")
    parts = corpus_tables(usable_rows(rows, by_word and by_reader, notes), by_word, by_reader, notes)
    return Corpus(re.sub(r"\W+", "_", path.stem), definition, **parts), notes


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
