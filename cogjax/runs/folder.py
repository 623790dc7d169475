"""Opening, creating and locking a run folder."""

import contextlib
import dataclasses
import importlib.metadata
import platform
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogjax.estimators.recipes import Recipe, recipe_from_json, recipe_to_json
from cogjax.files.atomic import read_json, write_json
from cogjax.files.folders import new_folder
from cogjax.runs import format_1
from cogjax.runs.damage import naming_damage
from cogjax_schemas.errors import CogjaxError

if TYPE_CHECKING:
    from cogjax.model.pretrained import Pretrained

FORMAT_VERSION = 3
SHIPPED = Path(__file__).parents[1] / "shipped"  # a run folder with only a final model
_LIBRARIES = ("cogjax", "jax", "jaxlib", "flax", "optax", "tokenizers", "numpy", "polars", "scikit-learn")


def library_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {
        name: importlib.metadata.version(name) for name in _LIBRARIES
    }


@dataclasses.dataclass(frozen=True)
class Settings:
    """With the training corpora's content, everything that decides a run's results."""

    corpora: tuple[str, ...]
    model: str
    model_revision: str
    folds: int  # 0 for a folder that holds only a final model
    seed: int
    precision: str
    recipe: Recipe

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self) | {"recipe": recipe_to_json(self.recipe)}

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "Settings":
        parsed: dict = {"corpora": tuple(stored["corpora"]), "recipe": recipe_from_json(stored["recipe"])}
        return Settings(**stored | parsed)

    def differences(self, wanted: "Settings") -> list[str]:
        if self.recipe.name != wanted.recipe.name:
            return [f"recipe is {self.recipe.name}, not {wanted.recipe.name}"]
        ours, theirs = (vars(settings) | vars(settings.recipe) for settings in (self, wanted))
        # The model is told by its revision, wherever its folder is.
        changed = [key for key in ours if ours[key] != theirs[key] and key not in ("model", "recipe")]
        return [f"{key} is {ours[key]}, not {theirs[key]}" for key in changed]


class Run:
    """`model` is where its pretrained model is, if that folder has moved."""

    def __init__(self, path: str | Path, model: str | Path | None = None) -> None:
        self.path, self._moved_to = Path(path), model and str(model)
        self.final_folder = self.path / "final"
        self._manifest = self.path / "run.json"

    def __reduce__(self) -> tuple[type, tuple]:
        """Another process may have another working folder."""
        return Run, (self.path.resolve(), self._moved_to)

    def exists(self) -> bool:
        return self._manifest.exists()

    def manifest(self) -> dict[str, Any]:
        manifest = self._stored_manifest()
        return format_1.manifest(manifest, self.path) if manifest["format_version"] == 1 else manifest

    def settings(self) -> Settings:
        with naming_damage(self._manifest):
            return Settings.from_json(self.manifest()["settings"])

    def pretrained(self) -> "Pretrained":
        """The model that the run started from, in the revision that it had at the time."""
        from cogjax.model.pretrained import Pretrained

        settings = self.settings()
        return Pretrained(self._moved_to or settings.model, settings.model_revision)

    def start(self, settings: Settings, facts: dict[str, Any]) -> None:
        """Record the settings of a new run, or check that an existing run has the same."""
        if not self.exists():
            manifest = {"format_version": FORMAT_VERSION, "settings": settings.to_json()}
            write_json(self._manifest, manifest | {"versions": library_versions()} | facts)
        elif changed := self.settings().differences(settings):
            raise self.refusal(f"other settings ({'; '.join(changed)})")

    def refusal(self, what_differs: str) -> CogjaxError:
        return CogjaxError(
            f"{self.path} holds a run with {what_differs}. "
            "Repeat its settings to resume it, or choose another --run."
        )

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the folder against other writers. The system frees the lock if the process dies."""
        import filelock

        lock_file = self.path / ".lock"
        if self.is_occupied() and not self.exists() and not (self.path / "probes").is_dir():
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
            self._record_move()
            yield

    def copy_to(self, folder: Path) -> "Run":
        """Into a new or empty folder, which appears whole or not at all."""
        copy = Run(folder, self._moved_to)
        if copy.is_occupied() or folder.is_file():
            raise CogjaxError(f"{folder} is not empty. Choose a new folder.")
        if folder.resolve().is_relative_to(self.path.resolve()):
            raise CogjaxError(f"{folder} is inside the run that it would be a copy of. Choose another.")
        with new_folder(folder) as partial:
            # Without the permissions: an installed package's files may be read-only.
            for file in self.path.rglob("*"):
                place = file.relative_to(self.path)
                if file.is_file() and not any(part.startswith(".") for part in place.parts):
                    (partial / place).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, partial / place)
        return copy

    def is_occupied(self) -> bool:
        return self.path.is_dir() and any(not entry.name.startswith(".") for entry in self.path.iterdir())

    def fold_folder(self, fold: int) -> Path:
        return self.path / f"fold-{fold}"

    def scored_models(self) -> dict[int, Path]:
        """The folder of each finished fold. A final model that has no folds stands in as fold 0."""
        count = self.settings().folds
        folders = {fold: self.fold_folder(fold) for fold in range(count)} or {0: self.final_folder}
        if finished := {fold: folder for fold, folder in folders.items() if is_finished(folder)}:
            return finished
        raise CogjaxError(f"No fold of {self.path} has finished. Run the same command again to resume.")

    def predicting_models(self, fold: int | None = None) -> list[Path]:
        """The one fold that is asked for, or else the final model, or else all finished folds."""
        finished = self.scored_models()
        if fold is None:
            return [self.final_folder] if is_finished(self.final_folder) else list(finished.values())
        if fold not in finished and not self.settings().folds:
            raise CogjaxError("This model is a single one, and has no folds. Drop --fold.")
        if fold not in finished:
            raise CogjaxError(
                f"{self.path} has no trained fold {fold}. It has: {', '.join(map(str, finished))}."
            )
        return [finished[fold]]

    def _stored_manifest(self) -> dict[str, Any]:
        if not self.exists():
            raise CogjaxError(
                f"There is no run in {self.path}. Train one with: cogjax train --run {self.path}"
            )
        manifest = read_json(self._manifest)
        if not isinstance(manifest, dict) or "format_version" not in manifest:
            raise CogjaxError(f"{self._manifest} was not written by cogjax. Choose another --run.")
        if manifest["format_version"] not in range(1, FORMAT_VERSION + 1):
            raise CogjaxError(
                f"{self.path} has format {manifest['format_version']}. Upgrade cogjax to open it."
            )
        return manifest

    def _record_move(self) -> None:
        if self._moved_to and self.exists() and self._moved_to != self.settings().model:
            manifest = self._stored_manifest()
            manifest["settings"]["model"] = self.pretrained().name
            write_json(self._manifest, manifest)


def is_finished(folder: Path) -> bool:
    return (folder / "fold.json").exists()
