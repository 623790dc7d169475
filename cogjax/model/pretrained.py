"""Reading an XLM-R checkpoint in Hugging Face's layout, without PyTorch."""

import dataclasses
import functools
import re

import numpy as np

from cogjax.model.checkpoint import Checkpoint
from cogjax.model.encoder import Encoder, EncoderConfig
from cogjax.model.layers import shapes
from cogjax.model.model_files import CONFIG, TOKENIZER, ModelFiles
from cogjax.model.tokenizer import Tokenizer

SUBWORD_TABLE = "embeddings.word_embeddings.weight"
_SETTINGS = {"model_type": "xlm-roberta", "hidden_act": "gelu", "position_embedding_type": "absolute"}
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
    for pattern, parts in _NAMES.items():
        if match := re.fullmatch(pattern, name):
            return [match.expand(part) for part in parts]
    raise KeyError(name)


def is_transposed(name: str) -> bool:
    """Whether we store this tensor the other way round from the checkpoint (see `Dense`)."""
    return name.endswith(("query_key_value.weight", "expand.weight"))


class Pretrained(Checkpoint):
    """A checkpoint of XLM-R's architecture."""

    def __init__(self, name: str, revision: str | None = None) -> None:
        files = ModelFiles(name, revision, option="--model")
        files.require_settings(_SETTINGS)
        files.require(TOKENIZER)
        super().__init__(files, prefix="roberta.", described_by=[CONFIG, TOKENIZER])
        known = {field.name for field in dataclasses.fields(EncoderConfig)}
        self.config = EncoderConfig(**{key: value for key, value in files.settings.items() if key in known})
        # Task heads are not ours to load, and position_ids is a counter that old checkpoints stored.
        self.require_tensors(self._expected_shapes(), r"(embeddings|encoder)\.(?!position_ids)", "XLM-R")

    def __reduce__(self) -> tuple:
        """A pickle holds no weights, only where to find them."""
        return Pretrained, (self.name, self.checksum)

    @functools.cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self, self.config.vocab_size, self.config.max_subwords)

    def encoder_tensor(self, name: str) -> np.ndarray:
        parts = [self.tensor(part) for part in checkpoint_names(name)]
        tensor = np.concatenate(parts) if len(parts) > 1 else parts[0]
        return tensor.T if is_transposed(name) else tensor

    def subword_vectors(self, ids: np.ndarray) -> np.ndarray:
        """Rows of the subword table, which is two thirds of the model and is never loaded whole."""
        return self.rows(SUBWORD_TABLE, ids)

    def _expected_shapes(self) -> dict[str, list[int]]:
        expected = {SUBWORD_TABLE: [self.config.vocab_size, self.config.hidden_size]}
        for name, shape in shapes(Encoder(self.config, "float32")).items():
            rows, *rest = shape[::-1] if is_transposed(name) else shape
            parts = checkpoint_names(name)
            expected |= {part: [rows // len(parts), *rest] for part in parts}
        return expected
