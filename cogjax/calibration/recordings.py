"""A calibrated run keeps each language's recordings, to be fitted again if anything else changes."""

import dataclasses
import shutil

from cogjax.corpora.corpus import Corpus
from cogjax.runs import tables
from cogjax.runs.folder import Run

_FOLDER = "calibration"


def in_language(corpus: Corpus, language: str) -> Corpus:
    parts = {part: table.filter(language=language) for part, table in corpus.tables().items()}
    filled: dict = {part: table if table.height else None for part, table in parts.items()}
    return dataclasses.replace(corpus, **filled)


def store_recordings(run: Run, corpus: Corpus, language: str) -> None:
    shutil.rmtree(run.path / _FOLDER / language, ignore_errors=True)
    tables.write_corpus_folder(run.path / _FOLDER / language, in_language(corpus, language))


def stored_recordings(run: Run, language: str) -> Corpus | None:
    """None where the run is not calibrated, or was in format 1."""
    folder = run.path / _FOLDER / language
    return tables.read_corpus_folder(folder, language) if folder.is_dir() else None
