"""Opening, creating and locking a run folder."""

import contextlib
import dataclasses
import importlib.metadata
import platform
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from cogjax.files.atomic import read_json, write_json
from cogjax.model.pretrained import Pretrained
from cogjax.training.recipes import Recipe
from cogjax_schemas.errors import CogjaxError

FORMAT_VERSION = 1
_LIBRARIES = ("cogjax", "jax", "jaxlib", "flax", "optax", "tokenizers", "numpy", "polars", "scikit-learn")


def library_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {
        name: importlib.metadata.version(name) for name in _LIBRARIES
    }


@dataclasses.dataclass(frozen=True)
class Settings:
    """Everything that decides a run's results. A folder belongs to one set of them."""

    corpus: str
    corpus_checksum: str
    model: str
    model_revision: str
    folds: int
    seed: int
    precision: str
    recipe: Recipe

    def flat(self) -> dict[str, Any]:
        values = dataclasses.asdict(self)
        return values | values.pop("recipe") | {"recipe": self.recipe.name}


class Run:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._manifest = self.path / "run.json"

    def exists(self) -> bool:
        return self._manifest.exists()

    def manifest(self) -> dict[str, Any]:
        if not self.exists():
            raise CogjaxError(
                f"There is no run in {self.path}. Train one with: cogjax train --run {self.path}"
            )
        manifest = read_json(self._manifest)
        if not isinstance(manifest, dict) or "format_version" not in manifest:
            raise CogjaxError(f"{self._manifest} was not written by cogjax. Choose another --run.")
        if manifest["format_version"] != FORMAT_VERSION:
            raise CogjaxError(
                f"{self.path} has format {manifest['format_version']}. Upgrade cogjax to open it."
            )
        return manifest

    def settings(self) -> Settings:
        values = self.manifest()["settings"]
        return Settings(**values | {"recipe": Recipe(**values["recipe"])})

    def pretrained(self, name: str) -> Pretrained:
        """The named model. If the run started from it, then in the revision that it had at the time."""
        settings = self.settings() if self.exists() else None
        return Pretrained(name, settings.model_revision if settings and settings.model == name else None)

    def start(self, settings: Settings, facts: dict[str, Any]) -> None:
        """Record the settings of a new run, or check that an existing run has the same."""
        if not self.exists():
            manifest = {"format_version": FORMAT_VERSION, "settings": dataclasses.asdict(settings), **facts}
            write_json(self._manifest, manifest | {"versions": library_versions()})
            return
        stored, wanted = self.settings().flat(), settings.flat()
        changed = [
            f"{key} is {stored[key]}, not {wanted[key]}" for key in wanted if stored[key] != wanted[key]
        ]
        if changed:
            raise CogjaxError(
                f"{self.path} holds a run with other settings ({'; '.join(changed)}). "
                "Repeat its settings to resume it, or choose another --run."
            )

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the folder against other writers. The system frees the lock if the process dies."""
        lock_file = self.path / ".lock"
        occupied = self.path.is_dir() and any(not entry.name.startswith(".") for entry in self.path.iterdir())
        if occupied and not self.exists() and not (self.path / "probes").is_dir():
            raise CogjaxError(
                f"{self.path} holds files that are not a cogjax run. Choose an empty or new folder."
            )
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(lock_file.resolve(), timeout=0, is_singleton=True).acquire()
        except filelock.Timeout:
            raise CogjaxError(
                f"Another cogjax is writing to {self.path}. Wait for it, or use another --run."
            ) from None
        with lock:
            yield

    def fold_folder(self, fold: int | None) -> Path:
        """None is the final model, which some recipes fit to all their data."""
        return self.path / ("final" if fold is None else f"fold-{fold}")

    def is_trained(self, fold: int | None) -> bool:
        return (self.fold_folder(fold) / "fold.json").exists()

    def trained_folds(self) -> list[int]:
        folds = [fold for fold in range(self.settings().folds) if self.is_trained(fold)]
        if not folds:
            raise CogjaxError(
                f"No fold of {self.path} has finished. Run the same `cogjax train` again to resume."
            )
        return folds
