"""From a table with a row per interest area to its texts. Importing and predicting both start here."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from cogjax.tables import doubts, sentences
from cogjax.tables.columns import Layout
from cogjax.tables.formats import POPEYE_WORDS
from cogjax.tables.oddities import doubt_surprisal, doubt_text
from cogjax.tables.popeye import completed_areas
from cogjax.tables.problems import Log
from cogjax.tables.sentences import LACKS_WORDS, Sentence
from cogjax.tables.versions import Version, fill_gaps, find_versions, note_repeats, with_showings
from cogjax.text.marks import Marks, without_marks
from cogjax_schemas.names import ROW

_MOST_WITH_GAPS = 0.2  # of the sentences


class Texts(NamedTuple):
    rows: pl.DataFrame  # in reading order, with `showing`, `version`, and numbers as sentence_id and word_id
    versions: list[Version]
    sentences: list[list[Sentence]]  # of each version


def texts_of_words(
    rows: pl.DataFrame,
    layout: Layout,
    unused: pl.DataFrame,
    log: Log,
    *,
    marks: str | None = None,
    passages: Sequence[str] = (),
    copies_agree: bool = False,
) -> Texts:
    """Whatever cannot be the text goes to the log's problems.

    `passages` are the texts in full, if known. `copies_agree` lets several rows hold the same word.
    """
    given = set(rows.columns)
    numbered = "sentence_id" in given
    words_numbered = "word_id" in given and rows["word_id"].str.contains(r"^-?\d+$").all()
    doubt_text(rows.select(ROW, text="word"), log, layout.names["word"])
    if "surprisal" in given:
        doubt_surprisal(rows, layout.names["surprisal"], log)
    rows = with_showings(_without_marks(rows, marks, log), log.source)
    hint = "" if "reader" in given else doubts.choices(unused)
    note_repeats(rows, "word", copies_agree, hint, log)
    rows, versions = find_versions(rows, "word")
    fill_gaps(versions)
    pieces = completed_areas(versions, passages, layout.format is POPEYE_WORDS, log)
    found = [sentences.from_words(v, numbered, known) for v, known in zip(versions, pieces, strict=True)]
    doubts.doubt_labels(versions, found, layout.names["word"], log)
    if words_numbered:
        _check_gaps(Texts(rows, versions, found), numbered, log)
    if "word_id" not in given:
        doubts.doubt_unnumbered_words(rows, versions, found, unused, log)
    if not numbered and not log.problems and not log.as_is:
        sentences.flag_fragments(found)
        doubts.doubt_unnumbered_sentences(rows, versions, found, unused, log)
    return Texts(rows, versions, found)


def _without_marks(rows: pl.DataFrame, given: str | None, log: Log) -> pl.DataFrame:
    """Brackets in the labels of interest areas were on the screen, unless the user says otherwise."""
    labels = rows["word"].drop_nulls().unique(maintain_order=True)
    marks = Marks(given, keep_brackets=given is None)
    marks.survey(labels)
    rows = rows.with_columns(pl.col("word").replace(labels, marks.stripped_from(labels)))
    notes = [marks.note()]
    if "text" in rows.columns:
        shows_brackets = rows["word"].str.contains("[", literal=True).any()
        plain, note = without_marks(rows["text"], given, keep_brackets=shows_brackets)
        rows, notes = rows.with_columns(text=plain), [*notes, note]
    log.notes += filter(None, notes)
    return rows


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
        log.doubt(
            f"{log.place(after[0] if len(after) else texts.versions[index].row)}: word {slot[1]} "
            f"({texts.versions[index].content[slot]}) follows a gap in the word numbers, so the text "
            "seems not to be whole. Export a row for every word, skipped ones too."
        )
        for sentence in (sentence for _, own in pairs for sentence in own if sentence.flaw == LACKS_WORDS):
            sentence.flaw = None
