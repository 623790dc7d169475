"""The rows of a report's files under our column names, with numbers parsed and every cell checked."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from cogjax.files.headers import find_column
from cogjax.files.reading import CHUNK_ROWS, is_filled, read_chunks, read_table
from cogjax.files.text import InputFile
from cogjax.importing.options import Options
from cogjax.importing.values import with_values
from cogjax.tables import formats
from cogjax.tables.columns import SAMPLE_ROWS, recognize, under_our_names
from cogjax.tables.formats import GO_PAST, Format
from cogjax.tables.places import placed
from cogjax.tables.problems import FILE_STEP, Log
from cogjax.tables.selecting import Selection, practice_hint
from cogjax.text.languages import language_code
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import SENTENCE_MEASURES, WORD_MEASURES
from cogjax_schemas.names import ROW

_ONLY_FOR_WORDS = {*WORD_MEASURES, "surprisal", formats.HAS_FIRST_PASS, "word_id"} - {
    *SENTENCE_MEASURES,
    *GO_PAST,
}


class Report(NamedTuple):
    format: Format
    names: dict[str, str]  # the file's name for each of our columns
    rows: pl.DataFrame
    sample: pl.DataFrame  # the first rows, with all their columns

    @property
    def unused(self) -> pl.DataFrame:
        return pl.DataFrame([column for column in self.sample if column.name not in self.names.values()])


def read_rows(paths: Sequence[Path], options: Options, log: Log) -> Report:
    """Raises only if the texts cannot even be looked at. Other problems stay in the log."""
    language = language_code(options.language) if options.language else None
    selection = Selection(options.where)
    parts: dict[int, Report] = {}
    for index, path in enumerate(paths):
        with log.collecting():
            if part := _read_file(InputFile(path, options.encoding, language), options, selection, log):
                parts[index] = part
    selection.report_unmatched(log)
    if not parts:
        log.refuse_if_any()
        raise CogjaxError(f"{log.source} has no rows{' that --where keeps' if options.where else ''}.")
    first = next(iter(parts.values()))
    for index, part in parts.items():
        if differing := sorted((first.names | part.names)[name] for name in {*first.names} ^ {*part.names}):
            log.problems.append(f"{paths[index]} differs from the other files in: {', '.join(differing)}.")
            log.refuse_if_any()
    tables = []
    for index, part in parts.items():
        rows = part.rows.with_columns(pl.col(ROW) + index * FILE_STEP)
        if "reader" not in first.names and (len(paths) > 1 or first.format is not formats.TABLE):
            rows = rows.with_columns(reader=pl.lit(_reader_names(paths)[index]))
        tables.append(rows)
    rows = pl.concat(tables, how="diagonal")
    _describe(first, rows.height, log)
    rows = placed(rows, first.format, first.names, language, log)
    if "language" not in first.names and rows["language"].null_count():
        log.problems.append(
            f"{log.source} has no language column. Name its language with --lang, as in --lang en."
        )
    sample = first.sample.with_columns(pl.col(ROW).cast(pl.Int64) + min(parts) * FILE_STEP)
    return Report(first.format, first.names, rows, sample)


def _read_file(file: InputFile, options: Options, selection: Selection, log: Log) -> Report | None:
    known = [*formats.KNOWN_NAMES, *options.columns.values(), *(c.column for c in selection.conditions)]
    opening = next(read_chunks(file, known))
    opening_rows = opening.filter(is_filled(opening))
    format, names = recognize(opening_rows, options.columns, file)
    if "word" not in names:
        names = {ours: theirs for ours, theirs in names.items() if ours not in _ONLY_FOR_WORDS}
    _check_columns(file, opening.columns[1:], format, names, options, log)
    table = read_table(file, known, only_known=True) if opening.height == CHUNK_ROWS else opening_rows
    table = selection.apply(table, str(file))
    if table.is_empty():
        log.notes.append(f"{file} has no rows to import.")
        return None
    rows = with_values(under_our_names(table, names), names, options.unit, str(file), log)
    sample = opening_rows.filter(pl.col(ROW).is_in(table[ROW].head(SAMPLE_ROWS).implode()))
    return Report(format, names, rows, sample)


def _check_columns(
    file: InputFile, columns: list[str], format: Format, names: dict[str, str], options: Options, log: Log
) -> None:
    missing = [theirs for theirs in options.columns.values() if not find_column(columns, theirs)]
    has_text = "text" in names or "word" in names
    given = {*names, *options.columns}
    if given.isdisjoint(("text", "word")):
        missing.append(_usual_names(format, ("text", "word")))
    measures = WORD_MEASURES if "word" in names or not has_text else SENTENCE_MEASURES
    if given.isdisjoint(measures) and not given.issuperset(GO_PAST):
        missing.append(_usual_names(format, measures))
    if missing:
        problem = (
            f"{file} has no column {', and no '.join(missing)}. Its columns are: {', '.join(columns)}. "
            "Map one with --column ours=theirs."
        )
        if not has_text:
            raise CogjaxError(problem)
        log.problems.append(problem)


def _usual_names(format: Format, ours: Sequence[str]) -> str:
    return " or ".join([format.columns[name][0] for name in ours if name in format.columns][:3])


def _reader_names(paths: Sequence[Path]) -> list[str]:
    stems = [path.stem for path in paths]
    return stems if len(set(stems)) == len(stems) else [path.as_posix() for path in paths]


def _describe(report: Report, row_count: int, log: Log) -> None:
    names = report.names
    log.understood += [
        f"Read {row_count:,} rows of {log.source} as a {report.format.name}.",
        "Columns: " + ", ".join(f"{ours}={theirs}" for ours, theirs in names.items()) + ".",
    ]
    if len(log.files) > 1 and "reader" not in names:
        log.understood.append("Each file's name is its reader.")
    if len({*GO_PAST} & {*names}) == 1 and "regression_duration" not in names:
        log.understood.append(
            "No regression duration: it needs both the go-past and the selective go-past time."
        )
    if hint := practice_hint(report.sample, [names.get("word", ""), names.get("text", "")]):
        log.notes.append(hint)
