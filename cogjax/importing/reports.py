"""From a report's rows to a corpus, saying what was left out on the way."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from cogjax.corpora import meco_texts
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.naming import corpus_name
from cogjax.importing import means
from cogjax.importing.families import with_family
from cogjax.importing.first_passes import with_true_first_passes, without_first_passes
from cogjax.importing.fixation_reports import corpus_of_fixations
from cogjax.importing.identity import lay_out
from cogjax.importing.options import Options
from cogjax.importing.rows import Report, read_rows
from cogjax.importing.values import doubt_times_of_a_region
from cogjax.tables import doubts, formats, sentences
from cogjax.tables.areas import are_letters
from cogjax.tables.columns import Layout
from cogjax.tables.oddities import doubt_text
from cogjax.tables.problems import Log
from cogjax.tables.sentences import Sentence
from cogjax.tables.stimuli import Stimuli
from cogjax.tables.texts import Texts, texts_of_words
from cogjax.tables.versions import Version, fill_gaps, find_versions, note_repeats, with_showings
from cogjax.text.marks import without_marks
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import DEFINITIONS, SENTENCE_REGION, UNKNOWN, WORD_MEASURES, WORD_SUM
from cogjax_schemas.names import SENTENCE_KEY, SIMULATED, WORD_PATTERN

_MOST_IN_PHRASES = 0.2  # of the areas, for their sum to count as a sum over words


def read_report(paths: Sequence[Path], options: Options) -> tuple[Corpus, Log]:
    """The corpus, and a log of what was read and what was excluded."""
    log = Log(list(map(str, paths)), options.as_is)
    report = read_rows(paths, options, log)
    name = corpus_name(paths[0], simulated=SIMULATED in report.rows.columns)
    build = corpus_of_fixations if report.format in formats.FIXATION_FORMATS else _corpus_of_measures
    corpus = build(name, report, options, log)
    log.understood += [f"Sentence: {text}" for text in corpus.sentences["text"].head(2)]
    return corpus, log


def _corpus_of_measures(name: str, report: Report, options: Options, log: Log) -> Corpus:
    by_word, by_reader = "word" in report.names, "reader" in report.rows.columns
    with log.collecting():
        texts = _word_texts(report, options, log) if by_word else _sentence_texts(report, options, log)
        definition = _definition(report, texts, options.definition, log)
    measures = [column for column in report.rows if column.name in WORD_MEASURES]
    if not log.problems and not any(column.count() for column in measures):
        log.problems.append(f"{log.source} has no values for any measure.")
    log.refuse_if_any()

    slots = lay_out(texts.versions, texts.sentences, log.notes)
    rows = texts.rows.drop("text", "text_id", strict=False)
    rows = rows.join(slots, ["version", "sentence_id", "word_id"], how="left", maintain_order="left")
    rows = rows.with_columns(sentence_id="sentence_in_text", word_id="word_in_sentence")
    rows = means.usable_rows(rows, by_word, log)
    # A file without a reader column may hold means, unless other files have the same sentences.
    read_by_several = rows.n_unique(["reader", *SENTENCE_KEY]) > rows.n_unique(SENTENCE_KEY)
    if by_word and ("reader" in report.names or read_by_several):
        rows = with_true_first_passes(means.with_rates(rows), report, log)
    if by_word and any(are_letters(list(version.content.values())) for version in texts.versions):
        rows = without_first_passes(rows, "a word's first pass does not follow from its letters'.", log)
    rows = with_family(rows, report, options.family, log)
    tables: dict[str, Any] = means.sentence_tables(rows, by_reader, log)
    if by_word:
        tables |= means.word_tables(rows, _words(rows, tables["sentences"], texts), by_reader, log)
    return Corpus(name, definition, **tables)


def _word_texts(report: Report, options: Options, log: Log) -> Texts:
    passages = _passages(options) if options.texts else []
    layout = Layout(report.format, report.names)
    texts = texts_of_words(report.rows, layout, report.unused, log, marks=options.marks, passages=passages)
    # Tables that leave out skipped words show a different text for every reader.
    counts = texts.rows.group_by("showing", "version").len()["version", "len"].rows()
    short = sum(count < len(texts.versions[index].content) for index, count in counts)
    if 2 * short > len(counts):
        log.problems.append(
            f"In {log.source}, most trials lack rows for some words, which may have been skipped or removed. "
            "Export a row for every word, with 0 or an empty cell where it was skipped."
        )
    return texts


def _sentence_texts(report: Report, options: Options, log: Log) -> Texts:
    doubt_text(report.rows, log)
    doubt_times_of_a_region(report.rows, report.sample.columns, log)
    texts, note = without_marks(report.rows["text"], options.marks)
    log.notes += filter(None, [note])
    rows = with_showings(report.rows.with_columns(text=texts), log.source)
    hint = "" if "reader" in rows.columns else doubts.choices(report.unused)
    note_repeats(rows, "text", False, hint, log)
    rows, versions = find_versions(rows, "text")
    if "word_count" in rows.columns and _has_only_openings(rows):
        fill_gaps(versions)
        return Texts(rows, versions, _full_sentences(rows, versions, options, log))
    return Texts(rows, versions, list(map(sentences.as_given, versions)))


def _definition(report: Report, texts: Texts, given: str | None, log: Log) -> str:
    stated = set(report.rows["definition"].drop_nulls()) if "definition" in report.names else set()
    if "word" in report.names:
        stated = {_definition_by_areas([sentence for own in texts.sentences for sentence in own])}
    elif report.format is formats.POPEYE_SENTENCES:
        stated = {SENTENCE_REGION}
    if given:
        stated = stated - {UNKNOWN} | {given}
    if len(stated) > 1 or not stated <= set(DEFINITIONS):
        raise CogjaxError(
            f"The definition of {log.source} would be {' and '.join(sorted(stated))}. "
            f"It must be one of: {', '.join(DEFINITIONS)}."
        )
    return stated.pop() if stated else UNKNOWN


def _definition_by_areas(found: list[Sentence]) -> str:
    """A first pass over phrases is neither the sum of their words' first passes nor the sentence's own."""
    sizes = [len(words) for sentence in found for words in sentence.slots.values()]
    if sum(size > 1 for size in sizes) <= _MOST_IN_PHRASES * len(sizes):
        return WORD_SUM
    return SENTENCE_REGION if len(sizes) == len(found) else UNKNOWN


def _words(rows: pl.DataFrame, kept: pl.DataFrame, texts: Texts) -> pl.DataFrame:
    """Every word of the kept sentences, as most of their readers had them."""
    usual = rows.filter("usual").unique(SENTENCE_KEY).select(*SENTENCE_KEY, "version", "position")
    usual = kept.select(SENTENCE_KEY).join(usual, SENTENCE_KEY, maintain_order="left")
    lists = [
        texts.sentences[version][position].words for version, position in usual["version", "position"].rows()
    ]
    words = usual.select(*SENTENCE_KEY, word=pl.Series(lists, dtype=pl.List(pl.String))).explode("word")
    return words.select(*SENTENCE_KEY, word_id=pl.int_range(1, pl.len() + 1).over(SENTENCE_KEY), word="word")


def _has_only_openings(rows: pl.DataFrame) -> bool:
    share = rows["text"].str.count_matches(WORD_PATTERN) / rows["word_count"]
    return (share < 0.5).any() or 2 * (share < 0.8).sum() >= len(share)


def _passages(options: Options) -> list[str]:
    if options.texts is None:
        return list(meco_texts.passages().values())
    texts = Stimuli(options.texts, marks=options.marks, encoding=options.encoding, as_is=True)
    return texts.whole().sentences["text"].drop_nulls().to_list()


def _full_sentences(
    rows: pl.DataFrame, versions: list[Version], options: Options, log: Log
) -> list[list[Sentence]]:
    passages = _passages(options)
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
            f"{log.source} has only the first characters of each sentence, and they match none of the texts "
            f"of {options.texts or 'MECO'}. Pass --texts with a file that has each full text on one line."
        )
    return found
