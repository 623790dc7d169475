"""Text to XLM-R's subword ids, never truncated."""

import functools
import re
from collections.abc import Sequence

import numpy as np
import tokenizers
from tokenizers import pre_tokenizers

from cogjax.files.cache import Entry
from cogjax.model.checkpoint import Checkpoint
from cogjax.model.narrowing import Backend, narrowed, unigram_vocabulary
from cogjax.model.spans import Spans, TooLongError

# Python counts four control characters as spaces, which Unicode, Polars and the tokenizer do not. Those that
# the tokenizer deletes may not come first, where deleting them shifts all of its offsets.
_BETWEEN_SPACES = re.compile(r"[^\s\x01-\x1f\x7f\x8f\x9f][\S\x1c-\x1f]*")
_TEXTS_AT_ONCE = 1000  # the library's results take about 200 bytes a subword
_SLOW_TO_LOAD_SUBWORDS = 50_000
_SHORT_CHARACTERS = 5_000
_NARROWINGS = 5  # together they take less time than loading the whole vocabulary


class Tokenizer:
    """The checkpoint's own tokenizer, except that `<pad>` or `</s>` in a text is only text."""

    def __init__(self, checkpoint: Checkpoint, vocabulary_size: int, max_subwords: int) -> None:
        self.max_subwords = max_subwords
        self._checkpoint, self._vocabulary_size = checkpoint, vocabulary_size
        self._narrowings_left = _NARROWINGS if vocabulary_size >= _SLOW_TO_LOAD_SUBWORDS else 0

    def __call__(self, texts: Sequence[str]) -> list[np.ndarray]:
        """Each text's ids, between `<s>` and `</s>`."""
        backend = self._backend_for(texts)
        encodings = backend.tokenizer.encode_batch_fast(list(texts))
        return [self._ids(backend, encoding, index, texts[index]) for index, encoding in enumerate(encodings)]

    def with_spans(self, texts: Sequence[str]) -> tuple[list[np.ndarray], Spans]:
        """Each text's ids, and the characters that each id between `<s>` and `</s>` stands for."""
        ids, offsets = [], [np.empty((0, 2), np.int32)]
        for first in range(0, len(texts), _TEXTS_AT_ONCE):
            # No subword crosses a space. Cutting there first keeps the offsets from crossing one either,
            # which they can where the normalizer deletes a character.
            pieces = [list(_BETWEEN_SPACES.finditer(text)) for text in texts[first : first + _TEXTS_AT_ONCE]]
            strings = [[piece.group() for piece in own] for own in pieces]
            backend = self._backend_for([string for own in strings for string in own])
            encodings = backend.tokenizer.encode_batch(strings, is_pretokenized=True)
            for number, (own, encoding) in enumerate(zip(pieces, encodings, strict=True), start=first):
                ids.append(self._ids(backend, encoding, number, texts[number]))
                piece_starts = np.array([piece.start() for piece in own], np.int32)
                piece_of = np.array(encoding.word_ids[1:-1], int)
                offsets.append(np.array(encoding.offsets, np.int32)[1:-1] + piece_starts[piece_of, None])
        start, end = np.concatenate(offsets).T
        text = np.repeat(np.arange(len(ids)), [len(own) - 2 for own in ids])
        return ids, Spans(text, start, np.maximum(end, start + 1))

    def log_probabilities(self, ids: np.ndarray) -> np.ndarray:
        """Of each subword on its own, in nats. Zeros if the tokenizer has none."""
        return self._unigrams.arrays["scores"][ids] if self._unigrams.arrays else np.zeros(len(ids))

    def _ids(self, backend: Backend, encoding: tokenizers.Encoding, index: int, text: str) -> np.ndarray:
        if len(encoding) > self.max_subwords:
            raise TooLongError(index, text, len(encoding), self.max_subwords)
        return backend.true_ids[encoding.ids]

    def _backend_for(self, strings: Sequence[str]) -> Backend:
        """The first few short inputs may be the only ones, and do not wait for the whole vocabulary."""
        is_worth_it = self._narrowings_left and sum(map(len, strings)) <= _SHORT_CHARACTERS
        if is_worth_it and self._unigrams.arrays:
            self._narrowings_left -= 1
            return _with_specials_hidden(narrowed(self._unigrams, strings))
        self._narrowings_left = 0
        return self._whole

    @functools.cached_property
    def _unigrams(self) -> Entry:
        return unigram_vocabulary(self._checkpoint)

    @functools.cached_property
    def _whole(self) -> Backend:
        tokenizer = self._checkpoint.files.read_tokenizer()
        return _with_specials_hidden(Backend(tokenizer, np.arange(self._vocabulary_size, dtype=np.int32)))


def _with_specials_hidden(backend: Backend) -> Backend:
    """The special tokens are also pieces of the vocabulary. A cut after their first character hides them."""
    tokenizer = backend.tokenizer
    specials = [token.content for token in tokenizer.get_added_tokens_decoder().values() if token.special]
    openings = "|".join(f"{re.escape(special[0])}(?={re.escape(special[1:])})" for special in specials)
    cut = pre_tokenizers.Split(tokenizers.Regex(openings), "merged_with_previous")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([tokenizer.pre_tokenizer, cut])
    return backend
