"""The tables kept in a run folder: corpora, splits, predictions and results."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from cogjax.corpora.corpus import CONTRACTS, Corpus
from cogjax.corpora.registry import public_facts
from cogjax.files.atomic import read_json, write_json
from cogjax.files.writing import write_chunks, write_table
from cogjax.progress import say
from cogjax.runs import format_1
from cogjax.runs.folder import Run
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level
from cogjax_schemas.names import SENTENCE_KEY
from cogjax_schemas.tables import Ceilings, Correlations, Intervals, Predictions, Probes, Scores, Table
from cogjax_schemas.validation import validate

_RESULTS = {
    "scores": Scores,
    "intervals": Intervals,
    "ceilings": Ceilings,
    "probes": Probes,
    "correlations": Correlations,
}


def read_parquet(path: Path) -> pl.DataFrame:
    try:
        return pl.read_parquet(path, glob=False)
    except (pl.exceptions.PolarsError, OSError) as error:
        raise CogjaxError(
            f"Could not read {path} ({error}). Restore it, or repeat the command that wrote it."
        ) from None


def is_intact(path: Path) -> bool:
    """Whether a Parquet file is there and was not cut short."""
    try:
        pl.scan_parquet(path, glob=False).collect_schema()
    except (pl.exceptions.PolarsError, OSError):
        return False
    return True


def write_corpus_folder(folder: Path, corpus: Corpus) -> None:
    for part, table in corpus.tables().items():
        write_table(folder / f"{part}.parquet", table)
    write_json(folder / "corpus.json", corpus.facts() | {"checksum": corpus.checksum()})


def read_corpus_folder(folder: Path, name: str) -> Corpus:
    facts = read_json(folder / "corpus.json")
    del facts["checksum"]
    facts.pop("passages", None)  # in format 2
    paths = {part: folder / f"{part}.parquet" for part in CONTRACTS}
    parts: dict = {
        part: read_parquet(path) for part, path in paths.items() if part == "sentences" or path.exists()
    }
    corpus = Corpus(name, **facts, **parts)
    return corpus if "split_unit" in facts else public_facts(corpus)  # format 1 went by the name


def save_corpus(run: Run, corpus: Corpus) -> None:
    """Keep a copy, so that the run can be scored and reported after the original has moved."""
    write_corpus_folder(run.path / "corpora" / corpus.name, corpus)


def corpus_names(run: Run) -> list[str]:
    return sorted(path.parent.name for path in run.path.glob("corpora/*/corpus.json"))


def stored_corpus(run: Run, name: str) -> Corpus:
    return read_corpus_folder(run.path / "corpora" / name, name)


def stored_checksum(run: Run, name: str) -> str:
    facts = read_json(run.path / "corpora" / name / "corpus.json")
    is_current = "split_unit" in facts and "passages" not in facts  # earlier formats summed other facts
    return facts["checksum"] if is_current else stored_corpus(run, name).checksum()


def roles_path(run: Run) -> Path:
    return run.path / "splits.parquet"


def save_roles(run: Run, corpora: Sequence[Corpus], roles: dict[str, np.ndarray]) -> None:
    tables = [
        corpus.sentences.select(pl.lit(corpus.name).alias("corpus"), *SENTENCE_KEY).with_columns(
            pl.Series(f"fold_{fold}", list(row)) for fold, row in enumerate(roles[corpus.name])
        )
        for corpus in corpora
    ]
    write_table(roles_path(run), pl.concat(tables))


def stored_roles(run: Run) -> dict[str, np.ndarray]:
    """For each corpus that was split, the roles of shape (folds, sentences). Empty for a model alone."""
    if not (path := roles_path(run)).exists():
        return {}
    table = read_parquet(path)
    if "corpus" not in table.columns:
        table = format_1.splits(table, run.path)
    parts = table.drop(SENTENCE_KEY).partition_by("corpus", as_dict=True, include_key=False)
    return {name: part.to_numpy().T for (name,), part in parts.items()}


def predictions_path(run: Run, corpus: str, experiment: str, fold: int) -> Path:
    return run.path / "predictions" / corpus / f"{experiment}-fold-{fold}.parquet"


def save_predictions(path: Path, parts: Iterable[pl.DataFrame]) -> None:
    checked = (validate(Predictions, part, f"The predictions for {path}") for part in parts)
    write_chunks(path, (part.select(*column_types(Predictions)) for part in checked))


def discard_damaged_predictions(run: Run) -> None:
    for path in run.path.glob("predictions/*/*.parquet"):
        if not is_intact(path):
            path.unlink()
            say(f"{path} was damaged. The command that wrote it computes it again.")


def stored_predictions(run: Run, corpus: Corpus, pattern: str = "*.parquet") -> pl.LazyFrame:
    """Lazy, since a large corpus has many rows per word."""
    types = column_types(Predictions)
    parts = [pl.LazyFrame(schema=types)]
    for path in sorted((run.path / "predictions" / corpus.name).glob(pattern)):
        if not is_intact(path):
            raise CogjaxError(f"{path} is damaged. To rebuild it, run: cogjax evaluate --run {run.path}")
        part = pl.scan_parquet(path, glob=False)
        if "level" not in part.collect_schema():
            part = format_1.predictions(read_parquet(path), run.path, corpus).lazy()
        parts.append(part.select(*types))
    return pl.concat(parts)


def with_truth(predictions: pl.LazyFrame, corpus: Corpus, level: Level, measure: str) -> pl.LazyFrame:
    """The predictions of one measure at one level, beside the recorded values."""
    key = [*SENTENCE_KEY, "word_id"] if level is Level.WORD else list(SENTENCE_KEY)
    truths = corpus.table(level).select(*key, truth=measure).drop_nulls("truth")
    return predictions.filter(level=level.value, measure=measure).join(
        truths.lazy(), key, maintain_order="left"
    )


def stored_result(run: Run, name: str) -> pl.DataFrame:
    """One of the CSV files of results, with no rows if its experiment has not run."""
    path, types = run.path / f"{name}.csv", column_types(_RESULTS[name])
    if not path.exists():
        return pl.DataFrame(schema=types)
    try:
        table = pl.read_csv(path.read_bytes(), infer_schema=False)
        if "level" in types and "level" not in table.columns:
            table = format_1.results(table, run.path)
        return pl.read_csv(table.select(*types).write_csv().encode(), schema=types)
    except pl.exceptions.PolarsError:
        raise CogjaxError(f"{path} is damaged. Delete it, and repeat the command that wrote it.") from None


def column_types(contract: type[Table]) -> dict[str, pl.DataType]:
    return {name: column.dtype.type for name, column in contract.to_schema().columns.items()}
