"""Named arrays on disk, as safetensors."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches NumPy the name bfloat16)
import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from cogjax.files.atomic import atomic_path
from cogjax_schemas.errors import CogjaxError


def write_tensors(path: Path, tensors: Mapping[str, Any], notes: Any = None) -> None:
    arrays = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    with atomic_path(path) as partial:
        try:
            safetensors.numpy.save_file(arrays, partial, {"format": "pt", "notes": json.dumps(notes)})
        except SafetensorError as error:
            raise OSError(str(error)) from None


def read_tensors(path: Path) -> tuple[dict[str, np.ndarray], Any]:
    try:
        with safe_open(path, framework="numpy") as file:
            return {name: file.get_tensor(name) for name in file.keys()}, json.loads(file.metadata()["notes"])  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        raise CogjaxError(
            f"Could not read {path} ({error}). Restore it, or delete its folder to redo it."
        ) from None
