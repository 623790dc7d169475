"""Writes that either finish or leave the old file as it was."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cogjax_schemas.errors import CogjaxError


@contextlib.contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yields a name to write to, and moves the result to `path` if the block succeeds."""
    # Some writers make temporary files of their own. In a folder with a fixed name, whatever a killed
    # process left is cleared away by the next one.
    scratch = path.with_name(f".{path.name}.partial")
    partial = scratch / path.name
    try:
        scratch.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.chmod(scratch.stat().st_mode & 0o666)  # safetensors would let only its owner read
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise CogjaxError(
            f"Could not write {path}: {error.strerror or error}. Fix that and run the same command again."
        ) from None


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise CogjaxError(f"{path} is damaged ({error}). Restore it from a copy.") from None
