"""Reading an XLM-R checkpoint in Hugging Face's layout, without PyTorch."""

import dataclasses
import functools
import hashlib
import json
import re
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from cogjax.model.encoder import Encoder, EncoderConfig
from cogjax.model.layers import shapes
from cogjax.model.tokenizer import Tokenizer
from cogjax_schemas.errors import CogjaxError

SUBWORD_TABLE = "embeddings.word_embeddings.weight"
_FILES = ["config.json", "model.safetensors", "tokenizer.json"]
# Our name for a tensor, and the checkpoint's tensors that are stacked to make it.
_NAMES = {
    r"embeddings\.positions": ["embeddings.position_embeddings.weight"],
    r"embeddings\.types": ["embeddings.token_type_embeddings.weight"],
    r"embeddings\.norm\.(\w+)": [r"embeddings.LayerNorm.\1"],
    r"stack\.layers\.(\d+)\.query_key_value\.(\w+)": [
        rf"encoder.layer.\1.attention.self.{part}.\2" for part in ("query", "key", "value")
    ],
    r"stack\.layers\.(\d+)\.attention_output\.(\w+)": [r"encoder.layer.\1.attention.output.dense.\2"],
    r"stack\.layers\.(\d+)\.attention_norm\.(\w+)": [r"encoder.layer.\1.attention.output.LayerNorm.\2"],
    r"stack\.layers\.(\d+)\.expand\.(\w+)": [r"encoder.layer.\1.intermediate.dense.\2"],
    r"stack\.layers\.(\d+)\.contract\.(\w+)": [r"encoder.layer.\1.output.dense.\2"],
    r"stack\.layers\.(\d+)\.output_norm\.(\w+)": [r"encoder.layer.\1.output.LayerNorm.\2"],
}


def checkpoint_names(name: str) -> list[str]:
    """The checkpoint's tensors that make up one of the encoder's."""
    return [
        m.expand(theirs)
        for ours, parts in _NAMES.items()
        if (m := re.fullmatch(ours, name))
        for theirs in parts
    ]


def is_transposed(name: str) -> bool:
    """Whether we store this tensor the other way round from the checkpoint (see `Dense`)."""
    return name.endswith(("query_key_value.weight", "expand.weight"))


class Pretrained:
    """A checkpoint, named by its Hugging Face id or its folder. Tensors stay on disk until asked for."""

    def __init__(self, name: str, revision: str | None = None) -> None:
        self.is_local = Path(name).is_dir()
        self.name = str(Path(name).resolve()) if self.is_local else name
        self.folder = Path(name) if self.is_local else _download(name, revision)
        for file in _FILES:
            if not (self.folder / file).is_file():
                raise CogjaxError(
                    f"The model {name} has no {file}. Load it and its tokenizer with transformers, write "
                    "both "
                    "to a folder with save_pretrained(), and pass that folder as --model."
                )
        try:
            self.config = _read_config(self.folder / "config.json")
            self._file = safe_open(self.folder / "model.safetensors", framework="numpy")
        except (SafetensorError, ValueError) as error:
            raise CogjaxError(
                f"The model in {self.folder} is damaged ({error}). Download it again."
            ) from None
        self._stored = {key.removeprefix("roberta."): key for key in self._file.keys()}  # noqa: SIM118
        self._check_tensors()
        if revision and revision != self.revision:
            raise CogjaxError(
                f"The model in {name} has changed since the run was trained. Restore the original."
            )

    @functools.cached_property
    def revision(self) -> str:
        """The commit on the hub, or the checksum of a local folder's weights."""
        if not self.is_local:
            return self.folder.name
        with (self.folder / "model.safetensors").open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @functools.cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.folder / "tokenizer.json", self.config.max_subwords)

    def encoder_tensor(self, name: str) -> np.ndarray:
        parts = [self._file.get_tensor(self._stored[part]) for part in checkpoint_names(name)]
        tensor = np.concatenate(parts, dtype=np.float32)
        return tensor.T if is_transposed(name) else tensor

    def subword_vectors(self, ids: np.ndarray) -> np.ndarray:
        """Rows of the subword table, which is two thirds of the model and is never loaded whole."""
        table = self._file.get_slice(self._stored[SUBWORD_TABLE])
        return np.concatenate([table[row : row + 1] for row in ids.tolist()], dtype=np.float32)

    def _check_tensors(self) -> None:
        expected = {SUBWORD_TABLE: [self.config.vocab_size, self.config.hidden_size]}
        for name, ours in shapes(Encoder(self.config, "float32")).items():
            rows, *rest = ours[::-1] if is_transposed(name) else ours
            parts = checkpoint_names(name)
            expected |= {part: [rows // len(parts), *rest] for part in parts}
        # Task heads are not ours to load, and position_ids is a counter that old checkpoints stored.
        found = {name for name in self._stored if re.match(r"(embeddings|encoder)\.(?!position_ids)", name)}
        problems = [f"{name} is missing" for name in expected if name not in found]
        problems += [f"{name} is not part of XLM-R" for name in sorted(found - set(expected))]
        for name in sorted(found & set(expected)):
            if (shape := self._file.get_slice(self._stored[name]).get_shape()) != expected[name]:
                problems.append(f"{name} has shape {shape}, but config.json implies {expected[name]}")
        if problems:
            raise CogjaxError(
                f"The weights in {self.folder} do not fit the model: {'; '.join(problems[:5])}."
            )


def _read_config(path: Path) -> EncoderConfig:
    values = json.loads(path.read_bytes())
    required = {"model_type": "xlm-roberta", "hidden_act": "gelu", "position_embedding_type": "absolute"}
    for key, value in required.items():
        if values.get(key, value) != value:
            raise CogjaxError(f"{path} has {key} = {values[key]!r}, but cogjax runs only {value!r}.")
    fields = [field.name for field in dataclasses.fields(EncoderConfig)]
    return EncoderConfig(**{name: values[name] for name in fields if name in values})


def _download(name: str, revision: str | None) -> Path:
    import huggingface_hub

    try:
        # With a commit as the revision, cached files are found without asking the hub.
        paths = [huggingface_hub.hf_hub_download(name, file, revision=revision) for file in _FILES]
    except (OSError, ValueError, huggingface_hub.errors.EntryNotFoundError) as error:
        raise CogjaxError(
            f"{name} is not a folder, and Hugging Face did not supply it: "
            f"{str(error).strip().splitlines()[0]} "
            f"Check the name and the connection, or pass a folder holding {', '.join(_FILES)} as --model."
        ) from None
    return Path(paths[0]).parent
