"""Writes that either finish or leave the old file as it was."""

import contextlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cogjax_schemas.errors import CogjaxError


@contextlib.contextmanager
def atomic_path(path: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """Yields a name to write to, and moves the result to `path` if the block succeeds."""
    try:
        with _scratch_folder(path) as scratch:
            if path.exists() and not overwrite:
                raise CogjaxError(f"{path} exists. Choose another name, or pass --overwrite.")
            partial = scratch / path.name
            yield partial
            partial.chmod(scratch.stat().st_mode & 0o666)  # safetensors would let only its owner read
            flush_to_disk(partial)
            partial.replace(path)
    except Exception as error:
        # Libraries written in Rust report a full disk under their own exceptions.
        from_rust = re.search(r"[\w ]+(?= \(os error \d+\))", str(error))
        if isinstance(error, CogjaxError) or not (from_rust or isinstance(error, OSError)):
            raise
        cause = from_rust[0].strip() if from_rust else getattr(error, "strerror", None) or error
        raise CogjaxError(
            f"Could not write {path}: {cause}. Fix that and run the same command again."
        ) from None


@contextlib.contextmanager
def _scratch_folder(path: Path) -> Iterator[Path]:
    """Some writers make temporary files of their own. The next writer clears what a killed one left."""
    import filelock

    holder = path.with_name(f".{path.name}.partial")
    scratch, lock = holder / "files", holder / "lock"
    holder.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(lock, blocking=False):
            shutil.rmtree(scratch, ignore_errors=True)
            try:
                scratch.mkdir()
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
                with contextlib.suppress(OSError):  # Windows removes it on release
                    lock.unlink()
    except filelock.Timeout:
        raise CogjaxError(
            f"Another command is writing {path}. Wait for it, or choose another name."
        ) from None
    finally:
        with contextlib.suppress(OSError):
            holder.rmdir()


def flush_to_disk(path: Path) -> None:
    """A network drive may only report here that it is full."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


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
