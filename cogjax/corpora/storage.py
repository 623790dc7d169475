"""A corpus as files: the sentence means, and beside them the rows per reader and per word."""

from pathlib import Path

import polars as pl

from cogjax.corpora.corpus import CONTRACTS, Corpus, reader_means
from cogjax.corpora.importing.reports import read_report
from cogjax.files.numbers import parse_numbers
from cogjax.files.reading import read_table
from cogjax.files.writing import check_output, write_table
from cogjax.progress import say
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import SENTENCE_MEASURES
from cogjax_schemas.names import ROW, SENTENCE_KEY, WORD_KEY
from cogjax_schemas.validation import validate


def read_corpus(path: Path) -> Corpus:
    """An imported table, or any report that needs no options to import."""
    corpus, notes = read_report(path)
    for note in notes[2:]:
        say(note)
    parts = corpus.tables()
    for part, beside in _companions(path).items():
        if beside.exists():
            parts |= _read_companion(beside, part, corpus.sentences)
    return Corpus(corpus.name, corpus.definition, **parts)


def import_corpus(
    file: str | Path,
    out: str | Path,
    language: str | None = None,
    *,
    columns: dict[str, str] | None = None,
    definition: str | None = None,
    texts: str | Path | None = None,
    overwrite: bool = False,
) -> Corpus:
    """Read an eye-tracking report and write it as tables that `train`, `evaluate` and `calibrate` take."""
    for path in check_outputs(Path(out), overwrite):
        if path.exists() and Path(file).exists() and path.samefile(file):
            raise CogjaxError(f"Writing {path} would replace the report itself. Choose another --out.")
    corpus, notes = read_report(Path(file), language, columns, definition, Path(texts) if texts else None)
    for note in notes:
        say(note)
    write_corpus(corpus, Path(out))
    return corpus


def _companions(path: Path) -> dict[str, Path]:
    return {
        part: path.with_stem(f"{path.stem}.{tag}")
        for part, tag in [("readings", "readers"), ("words", "words")]
    }


def check_outputs(out: Path, overwrite: bool) -> list[Path]:
    check_output(out, overwrite)
    for path in _companions(out).values():
        check_output(path, overwrite)
    return [out, *_companions(out).values()]


def write_corpus(corpus: Corpus, out: Path) -> None:
    tables = corpus.tables()
    tables |= {"words": tables["word_readings"]} if "word_readings" in tables else {}
    for part, path in _companions(out).items():
        if part in tables:
            write_table(path, tables[part])
        else:
            path.unlink(missing_ok=True)  # it would belong to the table being replaced
    write_table(out, corpus.sentences.with_columns(definition=pl.lit(corpus.definition)))
    written = ", ".join(str(path) for path in (out, *_companions(out).values()) if path.exists())
    say(f"{corpus.describe()}\nWrote {written}.")


def _read_companion(path: Path, part: str, sentences: pl.DataFrame) -> dict[str, pl.DataFrame]:
    table = read_table(path, ["reader", *WORD_KEY, "word", *SENTENCE_MEASURES], only_known=True)
    table = parse_numbers(table, [name for name in SENTENCE_MEASURES if name in table.columns], str(path))
    table = table.with_columns(pl.col("^word$").fill_null(""))
    if part == "words" and "reader" in table.columns:
        part = "word_readings"
    table = (
        validate(CONTRACTS[part], table, str(path))
        .drop(ROW)
        .join(sentences, SENTENCE_KEY, how="semi", maintain_order="left")
    )
    if table.is_empty():
        raise CogjaxError(f"{path} has none of the sentences of the table beside it. Move it away.")
    return {part: table} | (
        {"words": reader_means(table, (*WORD_KEY, "word"))} if part == "word_readings" else {}
    )
