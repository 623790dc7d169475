"""The files beside an imported table, and the checks that they are that table's."""

from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from cogjax.corpora.corpus import CONTRACTS, Corpus, reader_means
from cogjax.files.numbers import parse_numbers
from cogjax.files.reading import R_SUFFIXES, read_chunks, read_table
from cogjax.tables.columns import under_our_names
from cogjax.tables.formats import KNOWN_NAMES, LABELS
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import SENTENCE_MEASURES, WORD_MEASURES
from cogjax_schemas.names import ROW, SENTENCE_KEY, STRUCTURAL_FEATURES, WORD_KEY
from cogjax_schemas.validation import validate

STAMP = "stamp"


class SideFile(NamedTuple):
    tag: str  # in its name
    row_counts: str  # the table's column with each sentence's number of rows in it
    part: str  # the table of the corpus that it holds

    def beside(self, table: Path) -> Path:
        return table.with_stem(f"{table.stem}.{self.tag}")


READERS = SideFile("readers", "reader_rows", "readings")
WORDS = SideFile("words", "word_rows", "words")  # per reader, or the means if there is nothing else
WORD_MEANS = SideFile("word_means", "word_mean_rows", "words")
FIXATIONS = SideFile("fixations", "fixation_rows", "fixations")
SIDE_FILES = (READERS, WORDS, WORD_MEANS, FIXATIONS)


def tables_of(corpus: Corpus) -> dict[SideFile, pl.DataFrame]:
    tables = {READERS: corpus.readings, WORDS: corpus.words, FIXATIONS: corpus.fixations}
    if corpus.word_readings is not None:
        tables |= {WORDS: corpus.word_readings, WORD_MEANS: corpus.words}
    return {side: table for side, table in tables.items() if table is not None}


def header_of(path: Path) -> pl.DataFrame:
    """The first row. cogjax writes no workbooks or R files, and those are too slow to read for a glance."""
    suffix = path.suffix.lower()
    if suffix in R_SUFFIXES or (suffix == ".xlsx" and path.stat().st_size > 1e7):
        return pl.DataFrame()
    return next(read_chunks(path, [*KNOWN_NAMES, STAMP])).head(1)


def is_format_1(table: pl.DataFrame) -> bool:
    """A side file without a stamp is known by its columns."""
    columns = set(table.columns) - {ROW, STAMP}
    return {*SENTENCE_KEY} <= columns <= {"reader", *WORD_KEY, "word", "surprisal", *WORD_MEASURES}


def read_stored(path: Path, part: str) -> pl.DataFrame:
    """A table that cogjax wrote, and that a spreadsheet may have saved again since."""
    table = read_table(path, [*KNOWN_NAMES, STAMP])
    if part == "words" and "reader" in table.columns:
        part = "word_readings"
    known = contract_columns(table, part).columns
    numbers = [name for name in known if name not in LABELS]
    numbers += [side.row_counts for side in SIDE_FILES if side.row_counts in table.columns]
    table = table.with_columns(under_our_names(table, {name: name for name in known if name in LABELS}))
    table = parse_numbers(table, numbers, str(path), fractional_times=True)
    return validate(CONTRACTS[part], table.with_columns(pl.col("^word$").fill_null("")), str(path))


def contract_columns(table: pl.DataFrame, part: str) -> pl.DataFrame:
    known = {*CONTRACTS[part].to_schema().columns, *STRUCTURAL_FEATURES}
    return pl.DataFrame([column for column in table if column.name in known])


def read(path: Path, sides: list[SideFile], sentences: pl.DataFrame) -> dict[str, Any]:
    """The corpus's other tables, for the sentences that the table at `path` still has."""
    parts = {}
    for side in sides:
        file = side.beside(path)
        if not file.exists():
            raise CogjaxError(
                f"{file} is missing, and belongs to {path}. Put it back, or import again. To do without it, "
                f"delete the column {side.row_counts}."
            )
        part = side.part
        table = read_stored(file, part).join(sentences, SENTENCE_KEY, how="semi", maintain_order="left")
        if mismatch := _mismatch(side, table, sentences):
            raise CogjaxError(
                f"{file} does not belong to {path}: {mismatch}. Import again, with --overwrite."
            )
        if part == "words" and "reader" in table.columns:
            part = "word_readings"
        if table.height:
            parts[part] = contract_columns(table, part)
    if "word_readings" in parts and "words" not in parts:
        parts["words"] = reader_means(parts["word_readings"], (*WORD_KEY, "word"))
    return parts


def _mismatch(side: SideFile, table: pl.DataFrame, sentences: pl.DataFrame) -> str | None:
    if STAMP in sentences.columns:
        if STAMP not in table.columns or not set(table[STAMP]) <= set(sentences[STAMP]):
            return "it is from another import"
        counts = sentences.join(table.group_by(SENTENCE_KEY).len(), SENTENCE_KEY, how="left")
        if (counts["len"].fill_null(0) != counts[side.row_counts]).any():
            return "rows were lost or added"
    elif table.is_empty():
        return "it has none of that table's sentences"
    if side is READERS:
        return _other_means(table, sentences)
    return _other_words(table, sentences) if side.part == "words" else None


def _other_means(readings: pl.DataFrame, sentences: pl.DataFrame) -> str | None:
    both = sentences.join(reader_means(readings, SENTENCE_KEY), SENTENCE_KEY, suffix="_of_readers")
    for name in {*SENTENCE_MEASURES} & {*readings.columns} & {*sentences.columns}:
        rounding = 0.5 + 0.001 * pl.col(name)
        if (wrong := both.filter((pl.col(name) - pl.col(f"{name}_of_readers")).abs() > rounding)).height:
            return f"its readers' {name} does not average to that of {wrong['text'][0][:40]!r}"
    return None


def _other_words(words: pl.DataFrame, sentences: pl.DataFrame) -> str | None:
    both = words.unique(WORD_KEY).join(sentences.select(*SENTENCE_KEY, "text"), SENTENCE_KEY)
    text, word = (pl.col(name).str.replace_all(r"\W", "").str.to_lowercase() for name in ("text", "word"))
    if (wrong := both.filter(~text.str.contains(word, literal=True))).height:
        return f"its word {wrong['word'][0]!r} is not in {wrong['text'][0][:40]!r}"
    return None
