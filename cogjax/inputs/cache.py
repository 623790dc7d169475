"""What a network has computed for a corpus, kept on disk."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import platformdirs

from cogjax.files.tensors import read_tensors, write_tensors
from cogjax.model.spans import Spans
from cogjax_schemas.errors import CogjaxError

if TYPE_CHECKING:
    pass

Arrays = dict[str, np.ndarray]


def cache_folder() -> Path:
    return platformdirs.user_cache_path("cogjax") / "states"


def remembered(compute: Callable[[], Arrays], network: tuple, texts: list[str], spans: Spans) -> Arrays:
    """Kept on disk under the content's checksum. A damaged file or a full disk only costs time."""
    digest = hashlib.sha256(repr((network, texts)).encode())
    digest.update(np.array(spans, np.int64).tobytes())
    path = cache_folder() / f"{digest.hexdigest()}.safetensors"
    with contextlib.suppress(CogjaxError):
        return read_tensors(path)[0]
    arrays = compute()
    with contextlib.suppress(CogjaxError):
        write_tensors(path, arrays)
    return arrays
