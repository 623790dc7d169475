"""The tables kept in a run folder: corpora, splits, predictions and results."""

from pathlib import Path

import numpy as np
import polars as pl

from cogjax.corpora.corpus import CONTRACTS, Corpus
from cogjax.files.atomic import atomic_path, read_json, write_json
from cogjax.runs.folder import Run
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


def write_parquet(path: Path, table: pl.DataFrame) -> None:
    with atomic_path(path) as partial:
        table.write_parquet(partial)


def save_corpus(run: Run, corpus: Corpus) -> None:
    """Keep a copy, so that the run can be scored and reported after the original has moved."""
    folder = run.path / "corpora" / corpus.name
    for part, table in corpus.tables().items():
        write_parquet(folder / f"{part}.parquet", table)
    write_json(folder / "corpus.json", {"definition": corpus.definition, "checksum": corpus.checksum()})


def corpus_names(run: Run) -> list[str]:
    return sorted(path.parent.name for path in run.path.glob("corpora/*/corpus.json"))


def stored_checksum(run: Run, name: str) -> str:
    return read_json(run.path / "corpora" / name / "corpus.json")["checksum"]


def stored_corpus(run: Run, name: str) -> Corpus:
    folder = run.path / "corpora" / name
    parts = {
        part: pl.read_parquet(path, glob=False)
        for part in CONTRACTS
        if (path := folder / f"{part}.parquet").exists()
    }
    return Corpus(name, read_json(folder / "corpus.json")["definition"], **parts)


def save_roles(run: Run, corpus: Corpus, roles: np.ndarray) -> None:
    columns = [pl.Series(f"fold_{fold}", list(row)) for fold, row in enumerate(roles)]
    write_parquet(run.path / "splits.parquet", corpus.sentences.select(SENTENCE_KEY).with_columns(columns))


def stored_roles(run: Run) -> np.ndarray:
    """Shape (folds, sentences), in the order of the training corpus."""
    return pl.read_parquet(run.path / "splits.parquet", glob=False).drop(SENTENCE_KEY).to_numpy().T


def predictions_path(run: Run, corpus: str, experiment: str, fold: int) -> Path:
    return run.path / "predictions" / corpus / f"{experiment}-fold-{fold}.parquet"


def save_predictions(path: Path, table: pl.DataFrame) -> None:
    write_parquet(
        path, validate(Predictions, table, f"The predictions for {path}").select(*_types(Predictions))
    )


def stored_predictions(run: Run, corpus: str) -> pl.DataFrame:
    """Those for the corpus and for its views."""
    paths = sorted((run.path / "predictions" / corpus).glob("*.parquet"))
    return pl.read_parquet(paths, glob=False) if paths else pl.DataFrame(schema=_types(Predictions))


def stored_result(run: Run, name: str) -> pl.DataFrame:
    """One of the CSV files of results, with no rows if its experiment has not run."""
    path, types = run.path / f"{name}.csv", _types(_RESULTS[name])
    if not path.exists():
        return pl.DataFrame(schema=types)
    return pl.read_csv(path.read_bytes(), schema_overrides=types)


def _types(contract: type[Table]) -> dict[str, pl.DataType]:
    return {name: column.dtype.type for name, column in contract.to_schema().columns.items()}
