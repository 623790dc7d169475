"""Another system in the benchmark: the words for it to predict, and its predictions."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from cogjax.benchmarking.scores import scored_words
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.registry import PUBLIC, load_public, without_other_definitions
from cogjax.evaluation.predictions import prediction_tables
from cogjax.files.numbers import parse_numbers
from cogjax.files.reading import read_table
from cogjax.files.writing import check_output, write_table
from cogjax.progress import say
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import MEASURES, Level
from cogjax_schemas.names import ROW, WORD_KEY
from cogjax_schemas.validation import refuse_repeats

OUTSIDE = "yours"  # its name in the `model` column
_KEY = ("corpus", *WORD_KEY)
_COLUMNS = {f"predicted_{name}": measure for name, measure in MEASURES.items()}


def public_corpora() -> list[Corpus]:
    return [without_other_definitions(load_public(name)) for name in PUBLIC]


def export_benchmark_words(out: str | Path, *, overwrite: bool = False) -> pl.DataFrame:
    """Write every word of the public corpora in reading order, without its labels."""
    check_output(Path(out), overwrite)
    table = pl.concat(_words(corpus) for corpus in public_corpora())
    write_table(Path(out), table, overwrite=overwrite)
    return table


def read_outside(path: Path, corpora: Sequence[Corpus]) -> dict[str, pl.DataFrame]:
    """The prediction table of each corpus that the file covers. A sentence gets the sum over its words."""
    table = read_table(path, [*_KEY, "word", *_COLUMNS], only_known=True)
    given = [name for name in _COLUMNS if name in table.columns]
    if not given or not set(_KEY) <= set(table.columns):
        raise CogjaxError(
            f"{path} needs the columns {', '.join(_KEY)}, as `cogjax benchmark --export-words` writes them, "
            "and at least one such as predicted_total_duration."
        )
    numbers = ["sentence_id", "word_id"]
    table = parse_numbers(table, [*numbers, *given], str(path)).cast(dict.fromkeys(numbers, pl.Int64))
    table = table.cast(dict.fromkeys(_KEY[:3], pl.String))
    refuse_repeats(table, list(_KEY), str(path))
    words = {corpus.name: _words(corpus) for corpus in corpora}
    if (unknown := table.join(pl.concat(words.values()), _KEY, how="anti").sort(ROW)).height:
        raise CogjaxError(
            f"{path}, row {unknown[ROW][0]} is no word of the benchmark. Export the words again."
        )
    if "word" in table.columns:
        _check_words(table, pl.concat(words.values()), path)
    predictions = {}
    for corpus in corpora:
        rows = words[corpus.name].join(table, _KEY, "left", maintain_order="left")
        if filled := [name for name in given if rows[name].count()]:
            predictions[corpus.name] = _tables(rows, filled, corpus, path)
        else:
            say(f"{path} has no predictions for {corpus.name}.")
    return predictions


def _check_words(table: pl.DataFrame, words: pl.DataFrame, path: Path) -> None:
    """A column that has slipped by a row changes most words. A spreadsheet changes a few, such as 1/2."""
    both = table.cast({"word": pl.String}).join(words, _KEY, suffix="_exported").sort(ROW)
    given, exported = (
        pl.col(name).str.replace_all(r"\P{L}", "").str.to_lowercase() for name in ("word", "word_exported")
    )
    changed = both.filter(given != exported, given != "", exported != "")
    if changed.height:
        row, word, expected = changed[ROW, "word", "word_exported"].row(0)
        raise CogjaxError(
            f"{path}, row {row} has the word {word!r}, where the benchmark has {expected!r}. "
            f"{changed.height:,} words differ. Check that no column has slipped, or drop the column word."
        )


def _words(corpus: Corpus) -> pl.DataFrame:
    name = pl.lit(corpus.name).alias("corpus")
    return corpus.table(Level.WORD).select(name, *WORD_KEY, "word", scored=scored_words(corpus))


def _tables(rows: pl.DataFrame, columns: list[str], corpus: Corpus, path: Path) -> pl.DataFrame:
    for name in columns:
        # Otherwise the systems would be scored on different words.
        if (lacking := rows.filter("scored", pl.col(name).is_finite().fill_null(False).not_())).height:
            place = ", ".join(
                f"{key} {value}" for key, value in lacking.select(_KEY).row(0, named=True).items()
            )
            raise CogjaxError(f"{path} lacks {name} for {lacking.height:,} scored words, such as {place}.")
    sentence = corpus.sentence_of_rows(Level.WORD)
    sums = (
        rows.with_columns(sentence=sentence)
        .group_by("sentence", maintain_order=True)
        .agg(pl.col(columns).sum())
    )
    measures, everything = [_COLUMNS[name] for name in columns], sums["sentence"].is_not_null().to_numpy()
    parts = [
        part
        for level, values in ((Level.WORD, rows), (Level.SENTENCE, sums))
        for part in prediction_tables(
            {OUTSIDE: values.select(columns).to_numpy()},
            measures,
            corpus,
            level,
            everything,
            fold=0,
            trained_on_it=False,
        )
    ]
    return pl.concat(parts).filter("comparable") if parts else pl.DataFrame()
