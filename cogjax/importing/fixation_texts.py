"""The texts of a fixation report: from its own column, from --texts, or from the words that were fixated.

Skipped words are in no row, so the rows alone do not say what was read.
"""

import itertools
from pathlib import Path
from typing import NamedTuple

import polars as pl

from cogjax.files.headers import find_column
from cogjax.importing.options import Options
from cogjax.tables import areas, formats
from cogjax.tables.problems import Log
from cogjax.tables.stimuli import Stimuli
from cogjax.text.segmenting import STOP, split_sentences
from cogjax.text.words import with_words, word_spans
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW, SIMULATED

_NEEDS_TEXTS = "Pass --texts with a file that has each full text on one line, or add a column called text."
_IDS = ("text_id", "condition")
_READERS_TO_SEE_AN_END = 10  # so many hardly all skip a text's last word


class Texts(NamedTuple):
    """A `version` is one wording of a text.

    `words` has version, language, sentence_id, word_id, word, its sentence's text, and its row as `place`.
    """

    words: pl.DataFrame
    candidates: pl.DataFrame | None  # each showing's possible versions; None where only its words can tell


def find_texts(rows: pl.DataFrame, by_sentence: bool, options: Options, log: Log) -> Texts:
    """`by_sentence` says that the report counts words within each sentence_id."""
    if options.texts:
        return _from_file(options.texts, rows, options, log)
    if "text" in rows.columns:
        return _from_column(rows, options, log)
    if "word" in rows.columns:
        return _from_fixated_words(rows, by_sentence, log)
    raise CogjaxError(f"{log.source} has fixations, and does not say what was read. {_NEEDS_TEXTS}")


def _from_column(rows: pl.DataFrame, options: Options, log: Log) -> Texts:
    is_simulated = SIMULATED in rows.columns
    if rows.n_unique(["showing", "text"]) > rows.n_unique("showing"):
        rows = _with_versions(rows, _text_key(rows))
        parts = rows.unique(["version", "sentence_id", "text"], keep="first").sort("version", "sentence_id")
        _refuse_conflicts(parts, ["version", "sentence_id"], "text", log)
        parts = parts.select("version", "language", "sentence_id", "text")
    else:
        key = _text_key(rows) if is_simulated or "text_id" in rows.columns else ["language"]
        rows = _with_versions(rows, [*key, "text"])
        parts = rows.unique("version", maintain_order=True).select("version", "language", "text")
        if is_simulated:  # each was read as one sentence
            parts = parts.with_columns(sentence_id=pl.lit(1, pl.Int64))
    shown = Stimuli(
        parts["text", "language"], name=log.source, columns={"text": "text"}, marks=options.marks, as_is=True
    )
    parts = parts.with_columns(shown.whole().sentences["text"])
    return Texts(_words(parts), rows["showing", "version"].unique())


def _listed_texts(path: Path, language: str, options: Options) -> pl.DataFrame:
    """Each row of the file with its `line`, and with the ids by which a report may know it."""
    chunk = Stimuli(path, marks=options.marks, encoding=options.encoding, as_is=options.as_is).whole()
    parts = chunk.sentences.select(
        "text", "text_id", pl.col("language").fill_null(language), pl.col("^words$")
    )
    parts = parts.with_columns(line=pl.int_range(1, pl.len() + 1).cast(pl.String))
    # Rows that share a text_id are one text, whereas those of an item are its versions.
    parts = parts.with_columns(part_of=pl.coalesce("text_id", "line " + pl.col("line")))
    if chunk.links is None:
        for name in _IDS:
            if column := find_column(chunk.rows.columns, *formats.TABLE.columns[name]):
                parts = parts.with_columns(chunk.rows[column].alias(name).cast(pl.String))
    return parts.drop_nulls("text")


def _from_file(path: Path, rows: pl.DataFrame, options: Options, log: Log) -> Texts:
    parts = _listed_texts(path, rows["language"][0], options)
    ids = [name for name in _IDS if name in rows.columns and name in parts.columns and parts[name].count()]
    if "text_id" not in ids and "word" in rows.columns:
        parts = parts.unique(["language", "text_id", "text"], keep="first", maintain_order=True)
    parts = _with_versions(parts, ["language", "part_of", *{"condition"} & {*parts.columns}])
    words = _words(parts.sort("version", maintain_order=True))
    if "text_id" not in ids:
        if "word" in rows.columns:
            return Texts(words, None)
        if "text_id" not in rows.columns:
            raise CogjaxError(
                f"Nothing in {log.source} says which of the texts a trial shows. Name the column with the "
                "fixated word by --column word=NAME, or with the text's number by --column text_id=NAME."
            )
        log.understood.append(f"Each text_id is the number of a line of {path}, from 1.")
        parts, ids = parts.with_columns(text_id="line"), ["text_id"]
    trials = rows.unique("showing").join(parts.select("version", "language", *ids), ["language", *ids])
    return Texts(words, trials["showing", "version"].unique())


def _from_fixated_words(rows: pl.DataFrame, by_sentence: bool, log: Log) -> Texts:
    """Between them, enough readers fixate every word."""
    rows = _with_versions(rows, _text_key(rows))
    part = ["version", "sentence_id"] if by_sentence else ["version"]
    labels = rows.drop_nulls("word").with_columns(readers=pl.col("reader").n_unique().over(part))
    labels = labels.unique([*part, "word_id", "word"], keep="first").sort(*part, "word_id", ROW)
    if areas.are_letters(labels["word"].head(1000).to_list()):
        raise CogjaxError(f"The interest areas of {log.source} are letters. {_NEEDS_TEXTS}")
    if (phrases := labels.filter(pl.col("word").str.contains(" "))).height:
        raise CogjaxError(
            f"{log.place(phrases[ROW][0])}: the interest area {phrases['word'][0]!r} holds several words. "
            "Export the fixations with an area for each word, or import the interest-area report."
        )
    _refuse_conflicts(labels, [*part, "word_id"], "word", log)
    has_end = pl.col("word").last().str.contains(STOP) | (pl.col("readers").first() >= _READERS_TO_SEE_AN_END)
    parts = labels.group_by(part, maintain_order=True).agg(
        pl.col("language", ROW).first(),
        words="word",
        is_whole=(pl.col("word_id").max() == pl.len()) & has_end,
    )
    if (broken := parts.filter(~pl.col("is_whole"))).height:
        lack = (
            f"{log.place(broken[ROW][0])}: the fixated words ({' '.join(broken['words'][0])[:60]}) are not a "
            f"whole text, as skipped words are in no row. {_NEEDS_TEXTS}"
        )
        parts = parts.join(broken, "version", how="anti", maintain_order="left")
        if parts.is_empty():
            raise CogjaxError(lack)
        log.doubt(f"{lack} Otherwise, the {broken['version'].n_unique():,} such texts are left out.")
    if 2 * parts["words"].list.last().str.contains(STOP).sum() < parts.height:
        log.doubt(
            f"{log.place(parts[ROW][0])}: the labels ({' '.join(parts['words'][0])[:60]}) end in no full "
            f"stop, so they may be names of regions, or not all of the text. {_NEEDS_TEXTS}"
        )
    log.understood.append("The texts are put together from the words that were fixated.")
    texts = [
        "".join(areas.spell(words, language, cut_at_spaces=areas.are_cut_at_spaces(words))).strip()
        for words, language in parts["words", "language"].iter_rows()
    ]
    words = _words(parts.with_columns(text=pl.Series(texts)))
    return Texts(words, rows["showing", "version"].unique())


def _text_key(rows: pl.DataFrame) -> list[str]:
    """The columns that are the same whoever reads a text. Simulated readers all have one order of trials."""
    by_trial = "text_id" not in rows.columns or SIMULATED in rows.columns
    names = ["language", "text_id", "condition", *(["trial"] if by_trial else [])]
    return [name for name in names if name in rows.columns]


def _with_versions(table: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    versions = table.select(key).unique(maintain_order=True).with_row_index("version")
    return table.join(versions, key, nulls_equal=True, maintain_order="left")


def _refuse_conflicts(distinct: pl.DataFrame, place: list[str], name: str, log: Log) -> None:
    if (rivals := distinct.filter(pl.len().over(place) > 1)).height:
        raise CogjaxError(
            f"{log.place(rivals[ROW][0])} has {rivals[name][0][:40]!r} where {log.row(rivals[ROW][1])} has "
            f"{rivals[name][1][:40]!r}, so they are not the same text. Name what tells texts apart with "
            "--column text_id=NAME or condition=NAME, or pass --texts with each full text on one line."
        )


def _words(parts: pl.DataFrame) -> pl.DataFrame:
    """`parts` are the versions' texts in order. Those without a sentence_id may hold several sentences."""
    parts = with_words(parts)
    words = word_spans(parts).rename({"sentence": "part"})
    words = words.hstack(parts.select("version", "language", "text", pl.col("^sentence_id$"))[words["part"]])
    if "sentence_id" not in parts.columns:
        openings = [_opens_sentence(*part) for part in parts["text", "words", "language"].iter_rows()]
        words = words.with_columns(opens=pl.Series(itertools.chain.from_iterable(openings)))
        words = words.with_columns(sentence_id=pl.col("opens").cum_sum().over("version").cast(int))
    sentence = ["version", "sentence_id"]
    start, end = pl.col("start").min().over(sentence), pl.col("end").max().over(sentence)
    return words.select(
        *sentence,
        "language",
        "word",
        word_id=pl.int_range(1, pl.len() + 1).over(sentence),
        text=pl.col("text").str.slice(start, end - start),
    ).with_row_index("place")


def _opens_sentence(text: str, words: list[str], language: str) -> list[bool]:
    sizes = (len(sentence.replace(" ", "")) for sentence in split_sentences(text, language))
    sentence_starts = set(itertools.accumulate(sizes, initial=0))
    return [start in sentence_starts for start in itertools.accumulate(map(len, words[:-1]), initial=0)]
