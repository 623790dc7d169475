"""From a table with a row per interest area to its texts. Importing and predicting both start here."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from cogjax.tables import credibility, sentences
from cogjax.tables.formats import POPEYE_WORDS, Format
from cogjax.tables.popeye import completed_areas
from cogjax.tables.problems import Log
from cogjax.tables.sentences import LACKS_WORDS, Sentence
from cogjax.tables.versions import Version, fill_gaps, find_versions, note_repeats, with_showings
from cogjax.text.marks import MARKS_NOTE, without_marks_at_ends, without_region_marks
from cogjax_schemas.names import ROW

_MOST_WITH_GAPS = 0.2  # of the sentences


class Texts(NamedTuple):
    rows: pl.DataFrame  # in reading order, with `showing`, `version`, and numbers as sentence_id and word_id
    versions: list[Version]
    sentences: list[list[Sentence]]  # of each version


def texts_of_words(
    rows: pl.DataFrame,
    format: Format,
    unused: pl.DataFrame,
    log: Log,
    *,
    passages: Sequence[str] = (),
    copies_agree: bool = False,
) -> Texts:
    """Whatever is not credible goes to the log's problems.

    `passages` are the texts in full, if known. `copies_agree` lets several rows hold the same word.
    """
    given = set(rows.columns)
    numbered = "sentence_id" in given
    words_numbered = "word_id" in given and rows["word_id"].str.contains(r"^-?\d+$").all()
    rows = with_showings(_with_plain_labels(rows, log), log.source)
    hint = "" if "reader" in given else credibility.reader_hint(rows, unused)
    note_repeats(rows, "word", copies_agree, hint, log)
    rows, versions = find_versions(rows, "word")
    fill_gaps(versions)
    pieces = completed_areas(versions, passages, format is POPEYE_WORDS, log)
    found = [sentences.from_words(v, numbered, known) for v, known in zip(versions, pieces, strict=True)]
    credibility.check_texts(rows, versions, found, log)
    if words_numbered:
        _check_gaps(Texts(rows, versions, found), numbered, log)
    if "word_id" not in given:
        credibility.check_unnumbered_words(versions, found, hint, log)
        credibility.check_unbroken(rows, hint, log)
        credibility.check_readers(versions, log)
    if not numbered and not log.problems:
        sentences.flag_fragments(found)
        credibility.check_unnumbered_sentences(rows, versions, found, unused, log)
    return Texts(rows, versions, found)


def _with_plain_labels(rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    labels, word = rows["word"].unique().drop_nulls(), pl.col("word")
    plain = labels.to_frame().select(without_marks_at_ends(word)).to_series()
    if (marked := rows.filter(word.is_in(labels.filter(labels != plain).implode()))).height:
        log.notes.append(f"{MARKS_NOTE} The first is in {log.row(marked[ROW][0])}.")
    # Files of interest areas cannot hold spaces, so their labels have underscores instead.
    if 5 * labels.str.contains(r"[^_]_|_[^_]").sum() > len(labels) and not labels.str.contains(" ").any():
        plain = plain.str.replace_all("_+", " ").str.strip_chars()
    if (labels != plain).any():
        rows = rows.with_columns(word.replace(labels, plain))
    return rows.with_columns(without_region_marks(pl.col("^text$")))


def _check_gaps(texts: Texts, numbered: bool, log: Log) -> None:
    """A few sentences with a gap can be left out. Many mean that the table was filtered."""
    pairs = list(zip(texts.versions, texts.sentences, strict=True))
    last_numbers = {next(reversed(version.content))[1] for version in texts.versions}
    gaps = [sentences.flag_gaps(version, own, numbered, last_numbers) for version, own in pairs]
    readings = [(len(version.trials), sentence.flaw) for version, own in pairs for sentence in own]
    with_gaps = sum(count for count, flaw in readings if flaw == LACKS_WORDS)
    if with_gaps > _MOST_WITH_GAPS * sum(count for count, _ in readings):
        index, slot = next((index, slot) for index, slot in enumerate(gaps) if slot)
        after = texts.rows.filter(version=index, sentence_id=slot[0], word_id=slot[1])[ROW]
        log.problems.append(
            f"{log.place(after[0] if len(after) else texts.versions[index].row)}: word {slot[1]} "
            f"({texts.versions[index].content[slot]}) follows a gap in the word numbers, so the text is not "
            "whole. Export a row for every word, skipped ones too. If none is missing, renumber the words."
        )
