"""Text to a language model's subwords, cut so that no word's subwords depend on a later word."""

import functools
import itertools
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import regex

from cogjax.model.description import Description
from cogjax_schemas.errors import CogjaxError

# Subwords and their ids, which tell the vocabularies of models that were trained on English alone.
ENGLISH_VOCABULARIES = {
    "GPT-2": {"Ġthe": 262, "Ġreading": 3555, "Ġgazed": 50255, "<|endoftext|>": 50256},
    "GPT-NeoX and Pythia": {"Ġthe": 253, "Ġreading": 4361, "Ġgazed": 37432, "<|endoftext|>": 0},
    "SmolLM": {"Ġthe": 260, "Ġreading": 2539, "Ġmids": 49104, "<|endoftext|>": 0},
}
_SPACE_MARKS = ("Ġ", "▁")  # how byte-level and SentencePiece vocabularies write a space
_UNSPACED_SCRIPT = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
)
_USUAL_OPENINGS = ("<|endoftext|>", "<s>", "[CLS]")
_USUAL_CLOSINGS = ("<|endoftext|>", "</s>", "[SEP]")
_ANCHOR = "a"  # stands for whatever came before a space
_REMEMBERED_PIECES = 100_000


class Cut(NamedTuple):
    """A text's subwords. Each has the span of the whole piece that it is part of."""

    ids: np.ndarray
    start: np.ndarray
    end: np.ndarray
    is_spelled: np.ndarray  # false where the vocabulary lacks one of the piece's characters
    space_would_follow: bool  # not in a script without spaces


class Spelling(NamedTuple):
    ids: list[int]
    is_complete: bool


class PieceTokenizer:
    """For a model whose tables have `size` rows."""

    def __init__(self, description: Description, size: int, name: str) -> None:
        self._description, self._backend, self._size = description, description.tokenizer, size
        self._added = self._backend.get_added_tokens_decoder()
        # Added tokens may lie outside the tables, since no text is cut into them.
        own_size = self._backend.get_vocab_size() - sum(id_ >= size for id_ in self._added)
        if own_size > size:
            raise CogjaxError(
                f"The tokenizer of {name} has {own_size} subwords, "
                f"but the model has only {size}. Save the two together again."
            )
        self._anchor = self._encode(_ANCHOR)
        closings = self._specials("eos", _USUAL_CLOSINGS)
        openings = self._specials("bos", _USUAL_OPENINGS) or closings
        # A model without such a token has seen only line breaks between its texts.
        self.opening = openings[0] if openings else self._encode(f"{_ANCHOR}\n")[-1]
        self.closings = closings or [self.opening]
        self._spelling = functools.lru_cache(_REMEMBERED_PIECES)(self._spell)

    @property
    def is_english_only(self) -> bool:
        return any(
            all(self._backend.token_to_id(subword) == id_ for subword, id_ in landmarks.items())
            for landmarks in ENGLISH_VOCABULARIES.values()
        )

    def starts_with_space(self) -> np.ndarray:
        """For each row of the tables, whether its subword is written with a space before it."""
        after_anchor = self._backend.decode_batch([[*self._anchor, id_] for id_ in range(self._size)])
        spaced_anchor = self._backend.decode(self._anchor) + " "
        return np.array([text.startswith(spaced_anchor) for text in after_anchor])

    def cut(self, text: str, word_edges: Iterable[int]) -> Cut:
        """Pieces end at spaces and at the edges of words. Any run of spaces counts as one space."""
        runs = [match.span() for match in re.finditer(r"\S+", text)]
        edges = sorted({*word_edges, *itertools.chain.from_iterable(runs)})
        subwords: list[tuple[int, int, int, bool]] = []
        for start, end in itertools.pairwise(edges):
            if piece := text[start:end].strip():
                before = "start" if not subwords else "space" if text[start - 1].isspace() else "word"
                ids, is_complete = self._spelling(piece, before)
                subwords += [(id_, start, end, is_complete) for id_ in ids]
        all_ids, starts, ends, is_spelled = np.array(subwords, np.int32).reshape(-1, 4).T
        last_run = text[slice(*runs[-1])] if runs else ""
        return Cut(all_ids, starts, ends, is_spelled > 0, not _UNSPACED_SCRIPT.search(last_run))

    def _spell(self, piece: str, before: str) -> Spelling:
        """`before` is what the piece follows: the start of the text, a space or a word."""
        chunks = self._chunks(f"{_ANCHOR} {piece}" if before == "space" else piece)
        if before == "word" and chunks and chunks[0].startswith(_SPACE_MARKS):
            chunks[0] = chunks[0][1:]  # some tokenizers put a space before whatever they are given
        tokens = [token for chunk in chunks for token in self._backend.model.tokenize(chunk)]
        ids = [token.id for token in tokens[len(self._anchor) if before == "space" else 0 :]]
        # Without an unknown token, a tokenizer silently drops the characters that it lacks.
        has_dropped = sum(len(token.value) for token in tokens) < sum(map(len, chunks))
        has_unknown = any(id_ == self._description.unknown_id or id_ >= self._size for id_ in ids)
        if not has_dropped and not has_unknown:
            return Spelling(ids, is_complete=True)
        return Spelling([id_ for id_ in ids if id_ < self._size] or self._anchor, is_complete=False)

    def _chunks(self, text: str) -> list[str]:
        """The strings that the tokenizer cuts into subwords, each on its own."""
        normalizer, pre_tokenizer = self._backend.normalizer, self._backend.pre_tokenizer
        normal = normalizer.normalize_str(text) if normalizer else text
        return [chunk for chunk, _ in pre_tokenizer.pre_tokenize_str(normal)] if pre_tokenizer else [normal]

    def _encode(self, text: str) -> list[int]:
        return self._backend.encode(text, add_special_tokens=False).ids

    def _specials(self, role: str, usual_names: Iterable[str]) -> list[int]:
        """The ids that the config names for bos or eos, else the tokenizer's, else a usual one.

        Many a model with its own vocabulary keeps GPT-2's ids in its config, so each is checked.
        """
        configured: Any = self._description.settings.get(f"{role}_token_id")  # an id, a list or None
        names = [self._description.special_tokens.get(f"{role}_token", ""), *usual_names]
        choices = [np.ravel(configured).tolist(), *([self._backend.token_to_id(name)] for name in names)]
        for ids in choices:
            if usable := [id_ for id_ in ids if id_ in self._added and id_ < self._size]:
                return usable
        return []
