"""Writes that either finish or leave the old file as it was."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cogjax_schemas.errors import CogjaxError


@contextlib.contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yields a name to write to, and moves the result to `path` if the block succeeds."""
    # A fixed name, so that what a killed process leaves is replaced and does not pile up.
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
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
