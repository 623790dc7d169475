"""The files of a model in Hugging Face's layout, each downloaded only when it is first needed."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tokenizers

from cogjax_schemas.errors import CogjaxError

CONFIG, TOKENIZER = "config.json", "tokenizer.json"
_HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*(/\w[\w.-]*)?)(@(?P<revision>\w[\w./-]*))?")


class ModelFiles:
    """A model, named by its folder or by its Hugging Face id, which may end in `@revision`.

    `option` is how a user names the model, for messages. `revision` is one that a run has recorded.
    """

    def __init__(self, name: str, revision: str | None, *, option: str) -> None:
        self.option, self.recorded_revision = option, revision
        self.is_local = Path(name).is_dir()
        if self.is_local:
            self.folder = Path(name).resolve()
            self.name = self.repository = str(self.folder)
        elif on_hub := _HUB_NAME.fullmatch(name):
            self.name, self.repository = name, on_hub["repository"]
            self.folder = self._snapshot(revision or on_hub["revision"] or "main")
        else:
            raise CogjaxError(
                f"The model's folder {name} is gone, or was never there. "
                f"If it has moved, pass {option} NEW_PLACE."
            )
        if not (self.folder / CONFIG).is_file():
            raise CogjaxError(f"{name} has no {CONFIG}. Pass a folder that transformers saved as {option}.")
        with self.reading(CONFIG) as path:
            self.settings: dict[str, Any] = dict(json.loads(path.read_bytes()))

    @property
    def commit(self) -> str | None:
        return None if self.is_local else self.folder.name

    def find(self, *choices: str) -> Path | None:
        """The first of these files that is here already, or else the first that the hub has."""
        for file in choices:
            if (self.folder / file).is_file():
                return self.folder / file
        if self.commit:
            for file in choices:
                if path := self._download(file, self.commit):
                    return path
        return None

    def require(self, *choices: str) -> Path:
        if path := self.find(*choices):
            return path
        raise CogjaxError(f"The model {self.name} has no {choices[0]}. {self._how_to_convert()}")

    def _how_to_convert(self) -> str:
        kind = "AutoModelForCausalLM" if self.option == "--lm" else "AutoModel"
        source = repr(Path(self.repository).as_posix())
        if self.commit:
            source += f", revision={self.commit!r}"
        script = "; ".join(
            f"t.{part}.from_pretrained({source}).save_pretrained('converted')"
            for part in (kind, "AutoTokenizer")
        )
        return (
            f"If it is in an older format, such as pytorch_model.bin, install PyTorch, run this once, "
            f'and pass {self.option} converted:\npython -c "import transformers as t; {script}"'
        )

    def require_settings(self, required: Mapping[str, Any]) -> None:
        for key, value in required.items():
            if (found := self.settings.get(key, value)) != value:
                raise CogjaxError(
                    f"The {CONFIG} of {self.name} has {key} = {found!r}, but cogjax runs only {value!r}."
                )

    def read_tokenizer(self) -> tokenizers.Tokenizer:
        with self.reading(TOKENIZER) as path:
            return as_written(tokenizers.Tokenizer.from_file(str(path)))

    @contextlib.contextmanager
    def reading(self, file: str) -> Iterator[Path]:
        """Yields the file's path, and names the file if what is in it cannot be read."""
        path = self.require(file)
        try:
            yield path
        except (OSError, MemoryError):
            raise
        except Exception as error:  # tokenizers raises no narrower class
            remedy = (
                "Restore it" if self.is_local else f"Delete {self.folder.parents[1]} to download it again"
            )
            raise CogjaxError(f"{path} is damaged ({first_line(error)}). {remedy}.") from None

    def _snapshot(self, revision: str) -> Path:
        """The folder of one commit. All later files come from it, even if the model is updated meanwhile."""
        from huggingface_hub import constants

        # Importing the client takes longer than predicting a sentence, and a commit's files never change.
        cache = Path(constants.HF_HUB_CACHE, f"models--{self.repository.replace('/', '--')}")
        if (cached := cache / "snapshots" / revision / CONFIG).is_file():
            return cached.parent
        if config := self._download(CONFIG, revision):
            return config.parent
        raise CogjaxError(f"{self.name} has no {CONFIG}, so it is no model that transformers saved.")

    def _download(self, file: str, revision: str) -> Path | None:
        """None if the model has no such file."""
        from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

        try:
            return Path(hf_hub_download(self.repository, file, revision=revision))
        except errors.GatedRepoError:
            raise CogjaxError(
                f"The model {self.name} is gated. Accept its terms on its Hugging Face page, "
                "log in with `hf auth login`, and run the same command again."
            ) from None
        except Exception as error:  # the client passes on those of its HTTP library, which has changed twice
            is_offline = isinstance(error, FileNotFoundError)
            is_absent = isinstance(error, errors.EntryNotFoundError) and not is_offline
            was_absent = try_to_load_from_cache(self.repository, file, revision=revision) is not None
            if is_absent or was_absent:
                return None
            raise CogjaxError(
                f"{self.name} is not a folder, and Hugging Face did not supply it: {first_line(error)}. "
                f"Check the name and the connection, or pass a folder holding the model as {self.option}."
            ) from None


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def as_written(tokenizer: tokenizers.Tokenizer) -> tokenizers.Tokenizer:
    """Makes it never truncate or pad, and take `</s>` and the like in a text as only text."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer
