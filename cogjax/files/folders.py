"""Folders that appear whole or not at all."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yields a folder to fill, which becomes `path` if the block succeeds. `path` is absent or empty."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{path.name}", dir=path.parent) as scratch:
        partial = Path(scratch) / path.name
        partial.mkdir()
        yield partial
        if path.is_dir():  # Windows cannot replace a folder, and a shell may be standing in this one
            for entry in partial.iterdir():
                shutil.move(entry, path / entry.name)
        else:
            partial.replace(path)
