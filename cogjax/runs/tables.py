"""The tables kept in a run folder: corpora, splits and predictions."""

from pathlib import Path

import numpy as np
import polars as pl

from cogjax.corpora.corpus import CONTRACTS, Corpus
from cogjax.files.atomic import atomic_path, read_json, write_json
from cogjax.runs.folder import Run
from cogjax_schemas.names import SENTENCE_KEY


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


def stored_corpus(run: Run, name: str) -> Corpus:
    folder = run.path / "corpora" / name
    parts = {part: pl.read_parquet(path, glob=False) for part in CONTRACTS if (path := folder / f"{part}.parquet").exists()}
    return Corpus(name, read_json(folder / "corpus.json")["definition"], **parts)


def save_roles(run: Run, corpus: Corpus, roles: np.ndarray) -> None:
    columns = [pl.Series(f"fold_{fold}", list(row)) for fold, row in enumerate(roles)]
    write_parquet(run.path / "splits.parquet", corpus.sentences.select(SENTENCE_KEY).with_columns(columns))


def stored_roles(run: Run) -> np.ndarray:
    """Shape (folds, sentences), in the order of the training corpus."""
    return pl.read_parquet(run.path / "splits.parquet", glob=False).drop(SENTENCE_KEY).to_numpy().T
