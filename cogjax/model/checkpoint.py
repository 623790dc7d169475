"""The files of a model in Hugging Face's layout: finding them, opening them and telling them apart."""

import contextlib
import dataclasses
import functools
import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import ml_dtypes  # noqa: F401  (teaches NumPy the name bfloat16)
import numpy as np
import platformdirs
import tokenizers
from safetensors import safe_open

from cogjax.files.atomic import write_text
from cogjax_schemas.errors import CogjaxError

Config = TypeVar("Config")
_CONFIG, _WEIGHTS, _TOKENIZER = _FILES = ("config.json", "model.safetensors", "tokenizer.json")
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_SLOW_TO_HASH_BYTES = 50_000_000


class Checkpoint:
    """A model, named by its Hugging Face id or its folder. Tensors stay on disk until asked for.

    `option` is how a user names the model, for messages. Tensors go by their names without `prefix`.
    """

    def __init__(self, name: str, revision: str | None, *, option: str, prefix: str) -> None:
        self.is_local = Path(name).is_dir()
        self.name = str(Path(name).resolve()) if self.is_local else name
        self.folder = Path(self.name) if self.is_local else _download(name, revision, option)
        for file in _FILES:
            if not (self.folder / file).is_file():
                raise _lacks(name, file, option)
        with self._reading(_CONFIG) as path:
            self.settings: dict[str, Any] = dict(json.loads(path.read_bytes()))
        with self._reading(_WEIGHTS) as path:
            self._file = safe_open(path, framework="numpy")
        self._stored = {key.removeprefix(prefix): key for key in self._file.keys()}  # noqa: SIM118
        if revision and revision not in (self.revision, self.checksum):
            raise CogjaxError(
                f"The model in {name} has changed since the run was trained. Restore the original."
            )

    @functools.cached_property
    def revision(self) -> str:
        """The commit on the hub, or the checksum of a local folder's weights."""
        return _file_checksum(self.folder / _WEIGHTS) if self.is_local else self.folder.name

    @functools.cached_property
    def checksum(self) -> str:
        """Changes with the weights, the configuration or the tokenizer. It too serves as a `revision`."""
        if not self.is_local:
            return self.revision
        parts = [self.revision, *(_file_checksum(self.folder / file) for file in (_CONFIG, _TOKENIZER))]
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()

    def read_tokenizer(self) -> tokenizers.Tokenizer:
        with self._reading(_TOKENIZER) as path:
            return as_written(tokenizers.Tokenizer.from_file(str(path)))

    def tensor(self, name: str) -> np.ndarray:
        return self._file.get_tensor(self._stored[name]).astype(np.float32, copy=False)

    def rows(self, name: str, rows: np.ndarray) -> np.ndarray:
        """Some rows of a table, without loading the rest."""
        table = self._file.get_slice(self._stored[name])
        distinct, inverse = np.unique(rows, return_inverse=True)
        found = np.concatenate([table[row : row + 1] for row in distinct.tolist()], dtype=np.float32)
        return found[inverse.ravel()]

    def config_as(self, kind: type[Config]) -> Config:
        """A dataclass, filled from config.json."""
        names = {field.name for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
        return kind(**{name: value for name, value in self.settings.items() if name in names})

    def require_settings(self, required: Mapping[str, Any]) -> None:
        for key, value in required.items():
            if (found := self.settings.get(key, value)) != value:
                raise CogjaxError(
                    f"{self.folder / _CONFIG} has {key} = {found!r}, but cogjax runs only {value!r}."
                )

    def require_tensors(self, expected: Mapping[str, list[int]], exclusive: str, architecture: str) -> None:
        """These tensors must be there in these shapes, and no other whose name matches `exclusive`."""
        found = {name for name in self._stored if name in expected or re.match(exclusive, name)}
        problems = [f"{name} is missing" for name in expected if name not in found]
        problems += [f"{name} is not part of {architecture}" for name in sorted(found - set(expected))]
        for name in sorted(found & set(expected)):
            if (shape := self._file.get_slice(self._stored[name]).get_shape()) != expected[name]:
                problems.append(f"{name} has shape {shape}, but config.json implies {expected[name]}")
        if problems:
            raise CogjaxError(
                f"The weights in {self.folder} do not fit the model: {'; '.join(problems[:5])}."
            )

    @contextlib.contextmanager
    def _reading(self, file: str) -> Iterator[Path]:
        try:
            yield self.folder / file
        except (OSError, MemoryError):
            raise
        except Exception as error:  # tokenizers raises no narrower class
            remedy = (
                "Restore it" if self.is_local else f"Delete {self.folder.parents[1]} to download it again"
            )
            raise CogjaxError(f"{self.folder / file} is damaged ({error}). {remedy}.") from None


def as_written(tokenizer: tokenizers.Tokenizer) -> tokenizers.Tokenizer:
    """Makes it never truncate or pad, and take `</s>` and the like in a text as only text."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer


def _file_checksum(path: Path) -> str:
    """SHA-256. That of a large file is remembered for as long as nothing writes to the file."""
    status = path.stat()
    identity = f"{path} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    note = (
        platformdirs.user_cache_path("cogjax") / "checksums" / hashlib.sha256(identity.encode()).hexdigest()
    )
    with contextlib.suppress(OSError):
        return note.read_text()
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    if status.st_size >= _SLOW_TO_HASH_BYTES:
        with contextlib.suppress(CogjaxError):  # a read-only home costs only time
            write_text(note, checksum)
    return checksum


def _lacks(name: str, file: str, option: str) -> CogjaxError:
    return CogjaxError(
        f"The model {name} has no {file}. Load it and its tokenizer with transformers, write both "
        f"to a folder with save_pretrained(), and pass that folder as {option}."
    )


def _download(name: str, revision: str | None, option: str) -> Path:
    if not _HUB_NAME.fullmatch(name):
        raise CogjaxError(
            f"The model's folder {name} is gone, or was never there. "
            f"If it has moved, pass {option} NEW_PLACE."
        )
    from huggingface_hub import constants

    # Importing the client takes longer than predicting a sentence, and a commit's files never change.
    cached = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots", str(revision))
    if all((cached / file).is_file() for file in _FILES):
        return cached
    from huggingface_hub import errors, hf_hub_download

    for file in _FILES:
        try:
            folder = Path(hf_hub_download(name, file, revision=revision)).parent
        except errors.GatedRepoError:
            raise CogjaxError(
                f"The model {name} is gated. Accept its terms on its Hugging Face page, "
                "log in with `hf auth login`, and run the same command again."
            ) from None
        except Exception as error:  # the client passes on those of its HTTP library, which has changed twice
            if isinstance(error, errors.EntryNotFoundError) and not isinstance(error, FileNotFoundError):
                raise _lacks(name, file, option) from None
            cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            raise CogjaxError(
                f"{name} is not a folder, and Hugging Face did not supply it: {cause}. "
                "Check the name and the connection, "
                f"or pass a folder holding {', '.join(_FILES)} as {option}."
            ) from None
        # The other files must be of the same commit, even if the model is updated meanwhile.
        revision = folder.name
    return folder
