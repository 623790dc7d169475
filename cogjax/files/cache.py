"""Results that are slow to compute, kept in the user's cache."""

import contextlib
import hashlib
import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import platformdirs

from cogjax.files.tensors import read_tensors, write_tensors
from cogjax_schemas.errors import CogjaxError


class Entry(NamedTuple):
    arrays: dict[str, np.ndarray]
    notes: Any = None  # whatever JSON can hold

    def checksum(self) -> int:
        checksum = zlib.crc32(json.dumps(self.notes).encode())
        for name, array in sorted(self.arrays.items()):
            checksum = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), checksum)
            checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
        return checksum


def cache_root() -> Path:
    return platformdirs.user_cache_path("cogjax")


def cache_folder(kind: str) -> Path:
    return cache_root() / kind


def remembered(folder: Path, key: object, compute: Callable[[], Entry]) -> Entry:
    """What `compute` gave for a key with the same repr. A damaged file or a full disk costs only time."""
    path = folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()}.safetensors"
    with contextlib.suppress(CogjaxError, KeyError, TypeError, ValueError):
        arrays, header = read_tensors(path)
        stored = Entry(arrays, header["notes"])
        if stored.checksum() == header["checksum"]:
            return stored
    entry = compute()
    with contextlib.suppress(CogjaxError):
        write_tensors(path, entry.arrays, {"notes": entry.notes, "checksum": entry.checksum()})
    return entry
