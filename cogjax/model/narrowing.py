"""A tokenizer for a few sentences, which knows only the subwords that their characters can spell.

Loading all of XLM-R's 250,000 takes ten times as long as encoding a sentence. A unigram model chooses among
the subwords that occur in a text, so leaving out the others changes nothing.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tokenizers

from cogjax.files.cache import Entry, cache_folder, remembered
from cogjax.model.checkpoint import Checkpoint
from cogjax.model.model_files import as_written

_FIRST_SUBWORDS = ["<s>", "<pad>", "</s>", "<unk>"]  # the tokenizer's other settings hold their ids


class Backend(NamedTuple):
    tokenizer: tokenizers.Tokenizer
    true_ids: np.ndarray  # for each of its own


def unigram_vocabulary(checkpoint: Checkpoint) -> Entry:
    """As arrays, which load at once, with the rest of tokenizer.json. Empty for another kind than XLM-R's."""
    return remembered(cache_folder("vocabularies"), checkpoint.checksum, lambda: _read(checkpoint))


def narrowed(unigrams: Entry, texts: Sequence[str]) -> Backend:
    arrays, settings = unigrams
    characters, starts, scores = arrays["characters"], arrays["starts"], arrays["scores"]
    normalizer = _build(settings, [(subword, 0.0) for subword in _FIRST_SUBWORDS]).normalizer
    alphabet = "▁" + "".join(normalizer.normalize_str(text) if normalizer else text for text in texts)
    keep = np.logical_and.reduceat(np.isin(characters, _code_points(alphabet)), starts[:-1])
    keep[: len(_FIRST_SUBWORDS)] = True
    keep[scores.argmin()] = True  # the lowest score sets that of an unknown character
    ids = np.flatnonzero(keep).astype(np.int32)
    spelled = characters.tobytes().decode("utf-32-le")
    vocabulary = [(spelled[starts[id_] : starts[id_ + 1]], scores[id_]) for id_ in ids.tolist()]
    return Backend(_build(settings, vocabulary), ids)


def _build(settings: dict, vocabulary: list[tuple[str, float]]) -> tokenizers.Tokenizer:
    model = settings["model"] | {"vocab": vocabulary}
    return as_written(tokenizers.Tokenizer.from_str(json.dumps(settings | {"model": model})))


def _read(checkpoint: Checkpoint) -> Entry:
    settings = json.loads(checkpoint.files.read_tokenizer().to_str())
    vocabulary = settings["model"].pop("vocab")
    is_like_xlmr = (
        settings["model"]["type"] == "Unigram"
        and not settings["model"].get("byte_fallback")
        and [subword for subword, _ in vocabulary[: len(_FIRST_SUBWORDS)]] == _FIRST_SUBWORDS
        and all(token["special"] for token in settings["added_tokens"])
    )
    if not is_like_xlmr:
        return Entry({})
    subwords, scores = zip(*vocabulary, strict=True)
    arrays = {
        "characters": _code_points("".join(subwords)),
        "starts": np.cumsum([0, *map(len, subwords)]),
        "scores": np.array(scores),
    }
    return Entry(arrays, settings)


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")
