"""A model's weights, in one safetensors file or in shards, and the checksums that tell models apart."""

import functools
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import ml_dtypes  # noqa: F401  (teaches NumPy the name bfloat16)
import numpy as np
from safetensors import safe_open

from cogjax.files.cache import Entry, cache_folder, remembered
from cogjax.model.model_files import ModelFiles
from cogjax_schemas.errors import CogjaxError

_WEIGHTS, _SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
_SLOW_TO_HASH_BYTES = 50_000_000


class _Stored(NamedTuple):
    path: Path
    key: str
    shape: list[int]


class Checkpoint:
    """Tensors go by their names without `prefix`, and stay on disk until asked for.

    `described_by` names the other files that make the model what it is. No file is kept open, since all that
    was read from it would go on counting as the process's memory.
    """

    def __init__(self, files: ModelFiles, prefix: str, described_by: Sequence[str]) -> None:
        self.files, self._described_by = files, described_by
        self.name, self.folder, self.is_local = files.name, files.folder, files.is_local
        self._shards = _shard_names(files)
        self._stored: dict[str, _Stored] = {}
        for shard in self._shards:
            with files.reading(shard) as path, safe_open(path, framework="numpy") as file:
                for key in file.keys():  # noqa: SIM118
                    self._stored[key.removeprefix(prefix)] = _Stored(
                        path, key, file.get_slice(key).get_shape()
                    )
        recorded = files.recorded_revision
        if recorded and recorded not in (self.revision, self.checksum):
            raise CogjaxError(
                f"The model in {self.name} has changed since the run was trained. Restore the original."
            )

    def __contains__(self, name: str) -> bool:
        return name in self._stored

    @functools.cached_property
    def revision(self) -> str:
        """The commit on the hub, or the checksum of a local folder's weights."""
        return self.files.commit or " ".join(file_checksum(self.folder / shard) for shard in self._shards)

    @functools.cached_property
    def checksum(self) -> str:
        """Changes with the weights, the configuration or the tokenizer. It too serves as a `revision`."""
        if not self.is_local:
            return self.revision
        parts = [self.revision, *(file_checksum(self.folder / file) for file in self._described_by)]
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()

    def tensor(self, name: str) -> np.ndarray:
        stored = self._stored[name]
        with safe_open(stored.path, framework="numpy") as file:
            return file.get_tensor(stored.key).astype(np.float32, copy=False)

    def rows(self, name: str, rows: np.ndarray) -> np.ndarray:
        """Some rows of a table, without loading the rest."""
        stored = self._stored[name]
        distinct, inverse = np.unique(rows, return_inverse=True)
        with safe_open(stored.path, framework="numpy") as file:
            table = file.get_slice(stored.key)
            found = np.concatenate([table[row : row + 1] for row in distinct.tolist()], dtype=np.float32)
        return found[inverse.ravel()]

    def require_tensors(self, expected: Mapping[str, list[int]], exclusive: str, architecture: str) -> None:
        """These tensors must be there in these shapes, and no other whose name matches `exclusive`."""
        found = {name for name in self._stored if name in expected or re.match(exclusive, name)}
        problems = [f"{name} is missing" for name in expected if name not in found]
        problems += [f"{name} is not part of {architecture}" for name in sorted(found - set(expected))]
        for name in sorted(found & set(expected)):
            if (shape := self._stored[name].shape) != expected[name]:
                problems.append(f"{name} has shape {shape}, but config.json implies {expected[name]}")
        if problems:
            raise CogjaxError(
                f"The weights in {self.folder} do not fit the model: {'; '.join(problems[:5])}."
            )


def _shard_names(files: ModelFiles) -> list[str]:
    if files.require(_WEIGHTS, _SHARD_INDEX).name == _WEIGHTS:
        return [_WEIGHTS]
    with files.reading(_SHARD_INDEX) as path:
        return sorted({Path(shard).name for shard in json.loads(path.read_bytes())["weight_map"].values()})


def file_checksum(path: Path) -> str:
    """SHA-256. That of a large file is remembered for as long as nothing writes to the file."""

    def compute() -> Entry:
        with path.open("rb") as file:
            return Entry({}, hashlib.file_digest(file, "sha256").hexdigest())

    status = path.stat()
    if status.st_size < _SLOW_TO_HASH_BYTES:
        return compute().notes
    identity = (str(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return remembered(cache_folder("checksums"), identity, compute).notes
