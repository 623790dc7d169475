"""Text to subword ids, never truncated."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tokenizers
from tokenizers import pre_tokenizers

from cogjax_schemas.errors import CogjaxError


class TooLongError(CogjaxError):
    """A text has more subwords than the model has positions. `index` says which text."""

    def __init__(self, index: int, text: str, count: int, limit: int) -> None:
        super().__init__(
            f"The text starting {text[:40]!r} has {count} subwords, and the model reads at most {limit}. "
            "Split it into sentences."
        )
        self.index = index


class Tokenizer:
    """The checkpoint's own tokenizer, except that `<pad>` or `</s>` in a text is only text."""

    def __init__(self, path: Path, max_subwords: int) -> None:
        self.max_subwords = max_subwords
        self._backend = backend = tokenizers.Tokenizer.from_file(str(path))
        backend.no_truncation()
        backend.no_padding()
        backend.encode_special_tokens = True
        # The special tokens are also pieces of the vocabulary. A cut after their first character hides them.
        specials = [token.content for token in backend.get_added_tokens_decoder().values() if token.special]
        openings = "|".join(f"{re.escape(special[0])}(?={re.escape(special[1:])})" for special in specials)
        cut = pre_tokenizers.Split(tokenizers.Regex(openings), "merged_with_previous")
        backend.pre_tokenizer = pre_tokenizers.Sequence([backend.pre_tokenizer, cut])

    def __call__(self, texts: Sequence[str]) -> list[np.ndarray]:
        """Each text's ids, between `<s>` and `</s>`."""
        return self._checked_ids(self._backend.encode_batch_fast(list(texts)), texts)

    def by_word(self, texts: Sequence[Sequence[str]]) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Each list of words' ids, and for every id but the first and the last, the index of its word."""
        encodings = self._backend.encode_batch(list(texts), is_pretokenized=True)
        ids = self._checked_ids(encodings, [" ".join(words) for words in texts])
        return ids, [np.array(encoding.word_ids[1:-1], int) for encoding in encodings]

    def _checked_ids(self, encodings: list[tokenizers.Encoding], texts: Sequence[str]) -> list[np.ndarray]:
        for index, encoding in enumerate(encodings):
            if len(encoding) > self.max_subwords:
                raise TooLongError(index, texts[index], len(encoding), self.max_subwords)
        return [np.array(encoding.ids, np.int32) for encoding in encodings]
