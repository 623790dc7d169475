"""A language model's config and tokenizer, as transformers reads them.

Importing transformers takes seconds, and brings in PyTorch where that is installed. So it reads each model
once, and what it found is kept in the cache.
"""

import contextlib
import importlib.metadata
import json
import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import tokenizers

from cogjax.files.cache import Entry, cache_folder, remembered
from cogjax.model.checkpoint import file_checksum
from cogjax.model.model_files import CONFIG, TOKENIZER, ModelFiles, as_written, first_line
from cogjax_schemas.errors import CogjaxError

_VOCABULARY_FILES = (TOKENIZER, "tokenizer.model", "spiece.model", "vocab.json", "merges.txt", "vocab.txt")
_TOKENIZER_SETTINGS = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")


class Description(NamedTuple):
    settings: dict[str, Any]  # config.json with its defaults, and with older spellings brought up to date
    tokenizer: tokenizers.Tokenizer
    special_tokens: dict[str, str]  # by role, such as bos_token
    unknown_id: int | None


def describing_files(files: ModelFiles) -> list[str]:
    """Those that are in the model's folder."""
    names = (CONFIG, *_VOCABULARY_FILES, *_TOKENIZER_SETTINGS)
    return [name for name in names if (files.folder / name).is_file()]


def describe(files: ModelFiles) -> Description:
    content = files.commit or [file_checksum(files.folder / name) for name in describing_files(files)]
    key = content, importlib.metadata.version("transformers")
    arrays, notes = remembered(cache_folder("descriptions"), key, lambda: _read(files))
    return Description(
        tokenizer=as_written(tokenizers.Tokenizer.from_buffer(arrays["tokenizer"].tobytes())), **notes
    )


def _read(files: ModelFiles) -> Entry:
    has_tokenizer_json = files.find(TOKENIZER) is not None
    with _without_advice():
        import transformers

        # A tokenizer's own class rebuilds its steps from defaults, where tokenizer.json has the true ones.
        kind = transformers.PreTrainedTokenizerFast if has_tokenizer_json else transformers.AutoTokenizer
        try:
            config = transformers.AutoConfig.from_pretrained(files.folder, trust_remote_code=False)
            tokenizer = kind.from_pretrained(
                files.repository, revision=files.commit or "main", trust_remote_code=False
            )
            serialized = tokenizer.backend_tokenizer.to_str()
        except Exception as error:  # it passes on the errors of all the libraries that it calls
            raise CogjaxError(
                f"transformers could not read the config and tokenizer of {files.name}: {first_line(error)}."
            ) from None
    if not set(describing_files(files)) & set(_VOCABULARY_FILES):  # transformers then makes an empty one
        raise CogjaxError(
            f"The model {files.name} has no tokenizer. Save its tokenizer beside it with save_pretrained()."
        )
    model = json.loads(serialized)["model"]
    unknown_token = model.get("unk_token")
    notes = {
        "settings": json.loads(config.to_json_string(use_diff=False)),
        "special_tokens": {role: str(token) for role, token in tokenizer.special_tokens_map.items()},
        "unknown_id": model["vocab"].get(unknown_token) if unknown_token else model.get("unk_id"),
    }
    return Entry({"tokenizer": np.frombuffer(serialized.encode(), np.uint8)}, notes)


@contextlib.contextmanager
def _without_advice() -> Iterator[None]:
    """transformers warns, as it is imported and as it reads, of what matters only to its own models."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)
