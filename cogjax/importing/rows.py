"""The rows of a report's files under our column names, with numbers parsed and every cell checked."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from cogjax.files.headers import ask_for_header, find_column
from cogjax.files.reading import is_filled, read_chunks
from cogjax.files.text import InputFile, header_names
from cogjax.importing.fixation_rows import on_the_text, recognize_fixations, with_fixation_values
from cogjax.importing.options import Options
from cogjax.importing.values import with_values
from cogjax.tables import formats
from cogjax.tables.columns import SAMPLE_ROWS, Layout, doubt_sentences, recognize, under_our_names
from cogjax.tables.formats import GO_PAST, Format
from cogjax.tables.places import placed
from cogjax.tables.problems import Log
from cogjax.tables.selecting import Selection, practice_hint
from cogjax.text.languages import language_code
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import SENTENCE_MEASURES, WORD_MEASURES
from cogjax_schemas.names import ROW, SIMULATED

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
        file = InputFile(path, options.encoding, language, header=header_names(options.header))
        with log.collecting():
            if part := _read_file(file, options, selection, log):
                parts[index] = part
        log.rows_before.append(log.rows_before[-1] + (parts[index].rows[ROW][-1] if index in parts else 0))
    selection.report(log)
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
        rows = part.rows.with_columns(pl.col(ROW) + log.rows_before[index], file=index)
        if "reader" not in first.names and (len(paths) > 1 or first.format is not formats.TABLE):
            rows = rows.with_columns(reader=pl.lit(_reader_names(paths)[index]))
        tables.append(rows)
    rows = pl.concat(tables, how="diagonal")
    _describe(first, rows.height, log)
    rows = _with_simulated_flag(rows)
    if first.format in formats.FIXATION_FORMATS:
        rows = on_the_text(rows, first.format, log)
    rows = placed(rows, first.format, first.names, language, log)
    if "language" not in first.names and rows["language"].null_count():
        log.problems.append(
            f"{log.source} has no language column. Name its language with --lang, as in --lang en."
        )
    return first._replace(rows=rows)


def _with_simulated_flag(rows: pl.DataFrame) -> pl.DataFrame:
    """The column stays only if it says so for some row."""
    if SIMULATED in rows.columns and rows[SIMULATED].str.to_lowercase().is_in(["true", "1", "yes"]).any():
        return rows
    return rows.drop(SIMULATED, strict=False)


def _read_file(file: InputFile, options: Options, selection: Selection, log: Log) -> Report | None:
    mapped = options.columns or {}
    known = [*formats.KNOWN_NAMES, *mapped.values(), *selection.columns]
    keep = functools.partial(selection.apply, source=str(file))

    def tables(only_known: bool) -> Iterator[pl.DataFrame]:
        filled = (chunk.filter(is_filled(chunk)) for chunk in read_chunks(file, known, only_known, keep))
        return (table for table in filled if table.height)

    if not (opening := list(itertools.islice(tables(only_known=False), 2))):
        log.notes.append(f"{file} has no rows to import.")
        return None
    sample = pl.concat(opening).head(SAMPLE_ROWS)
    format, names = recognize_fixations(sample, mapped) or _recognize_measures(sample, mapped, file, log)
    _check_columns(file, sample.columns[1:], format, names, mapped, log)
    rows = under_our_names(pl.concat(opening if len(opening) == 1 else tables(only_known=True)), names)
    if format in formats.FIXATION_FORMATS:
        return Report(format, names, with_fixation_values(rows, names, options.unit, str(file)), sample)
    return Report(format, names, with_values(rows, names, options.unit, str(file), log), sample)


def _recognize_measures(sample: pl.DataFrame, mapped: dict[str, str], file: InputFile, log: Log) -> Layout:
    format, names = layout = recognize(sample, mapped, file)
    if "word" in names:
        return layout
    if "text" in names:
        doubt_sentences(sample, names, log)
    return Layout(format, {name: column for name, column in names.items() if name not in _ONLY_FOR_WORDS})


def _check_columns(
    file: InputFile,
    columns: list[str],
    format: Format,
    names: dict[str, str],
    mapped: dict[str, str],
    log: Log,
) -> None:
    missing = [column for column in mapped.values() if not find_column(columns, column)]
    measures = WORD_MEASURES if "word" in names or "text" not in names else SENTENCE_MEASURES
    needs: list[Sequence[str]] = [("text", "word"), measures]  # one column of each
    if format in formats.FIXATION_FORMATS:
        needs = [("fixation_duration",), ("word_id",)]
    elif set(GO_PAST) <= {*names, *mapped}:
        needs.remove(measures)
    missing += [_usual_names(format, need) for need in needs if {*names, *mapped}.isdisjoint(need)]
    if missing:
        problem = (
            f"{file} has no column {', and no '.join(missing)}. Its columns are: {', '.join(columns)}. "
            "Map one with --column OURS=THEIRS."
        )
        if format in formats.FIXATION_FORMATS or {"text", "word"}.isdisjoint(names):
            raise CogjaxError(f"{problem} {ask_for_header(columns)}")
        log.problems.append(problem)


def _usual_names(format: Format, names: Sequence[str]) -> str:
    return " or ".join([format.columns[name][0] for name in names if name in format.columns][:3])


def _reader_names(paths: Sequence[Path]) -> list[str]:
    stems = [path.stem for path in paths]
    return stems if len(set(stems)) == len(stems) else [path.as_posix() for path in paths]


def _describe(report: Report, row_count: int, log: Log) -> None:
    names = report.names
    log.understood += [
        f"Read {row_count:,} rows of {log.source} as a {report.format.name}.",
        "Columns: " + ", ".join(f"{name}={column}" for name, column in names.items()) + ".",
    ]
    if len(log.files) > 1 and "reader" not in names:
        log.understood.append("Each file's name is its reader.")
    if len({*GO_PAST} & {*names}) == 1 and "regression_duration" not in names:
        log.understood.append(
            "No regression duration: it needs both the go-past and the selective go-past time."
        )
    if hint := practice_hint(report.sample, [names.get("word", ""), names.get("text", "")]):
        log.notes.append(hint)
