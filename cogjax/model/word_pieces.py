"""Text to a language model's subwords, cut so that no word's subwords depend on a later word."""

import functools
import itertools
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import tokenizers

from cogjax.model.checkpoint import Checkpoint
from cogjax_schemas.errors import CogjaxError

_SPACE_MARKS = ("Ġ", "▁")  # how byte-level and SentencePiece vocabularies write a space
GPT2_LANDMARKS = {"Ġthe": 262, "Ġreading": 3555, "Ġgazed": 50255, "<|endoftext|>": 50256}
_ANCHOR = "a"  # stands for whatever came before a space
_REMEMBERED_PIECES = 100_000


class Cut(NamedTuple):
    """A text's subwords. Each has the span of the whole piece that it is part of."""

    ids: np.ndarray
    start: np.ndarray
    end: np.ndarray
    space_would_follow: bool  # not where the last word is joined to the one before, as in unspaced text


class PieceTokenizer:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._backend: tokenizers.Tokenizer = checkpoint.read_tokenizer()
        self.size = self._backend.get_vocab_size()
        self.opening = self._special(checkpoint, "bos_token_id", ["<|endoftext|>", "<s>", "[CLS]"])
        self.closing = self._special(checkpoint, "eos_token_id", ["<|endoftext|>", "</s>", "[SEP]"])
        self._anchor = self._encode(_ANCHOR)
        self._ids = functools.lru_cache(_REMEMBERED_PIECES)(self._piece_ids)

    @property
    def is_gpt2s(self) -> bool:
        return all(self._backend.token_to_id(token) == id_ for token, id_ in GPT2_LANDMARKS.items())

    def starts_with_space(self, size: int) -> np.ndarray:
        """For each id below `size`, whether it is written with a space before it."""
        after_anchor = self._backend.decode_batch([[*self._anchor, id_] for id_ in range(size)])
        spaced_anchor = self._backend.decode(self._anchor) + " "
        return np.array([text.startswith(spaced_anchor) for text in after_anchor])

    def cut(self, text: str, word_edges: Iterable[int]) -> Cut:
        """Pieces end at spaces and at the edges of words. Any run of spaces counts as one space."""
        runs = [match.span() for match in re.finditer(r"\S+", text)]
        edges = sorted({*word_edges, *itertools.chain.from_iterable(runs)})
        subwords: list[tuple[int, int, int]] = []
        is_joined = False
        for start, end in itertools.pairwise(edges):
            if piece := text[start:end].strip():
                is_joined = bool(subwords) and not text[start - 1].isspace()
                subwords += [(id_, start, end) for id_ in self._ids(piece, not subwords, is_joined)]
        ids, starts, ends = np.array(subwords, np.int32).reshape(-1, 3).T
        return Cut(ids, starts, ends, space_would_follow=not is_joined)

    def _piece_ids(self, piece: str, is_first: bool, is_joined: bool) -> list[int]:
        if is_first:
            return self._encode(piece)
        if not is_joined:
            return self._encode(f"{_ANCHOR} {piece}")[len(self._anchor) :]
        # Some tokenizers put a space before whatever they are given, so their steps are taken one by one.
        backend = self._backend
        normal = backend.normalizer.normalize_str(piece) if backend.normalizer else piece
        parts = backend.pre_tokenizer.pre_tokenize_str(normal) if backend.pre_tokenizer else [(normal, None)]
        strings = [string for string, _ in parts]
        if strings and strings[0].startswith(_SPACE_MARKS):
            strings[0] = strings[0][1:]
        return [token.id for string in strings for token in backend.model.tokenize(string)]

    def _encode(self, text: str) -> list[int]:
        return self._backend.encode(text, add_special_tokens=False).ids

    def _special(self, checkpoint: Checkpoint, setting: str, usual_names: list[str]) -> int:
        """Many a model with its own vocabulary keeps GPT-2's ids in config.json, so they are checked."""
        added = self._backend.get_added_tokens_decoder()
        candidates = [checkpoint.settings.get(setting), *map(self._backend.token_to_id, usual_names)]
        for id_ in candidates:
            if isinstance(id_, int) and id_ in added:
                return id_
        raise CogjaxError(
            f"{setting} in {checkpoint.folder / 'config.json'} is not a special token of the tokenizer. "
            "Set it to the id that separated texts in training."
        )
