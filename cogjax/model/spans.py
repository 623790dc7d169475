"""Where words are in their texts, and which subwords lie in them. Needs no JAX."""

from typing import NamedTuple

import numpy as np

from cogjax_schemas.errors import CogjaxError


class Spans(NamedTuple):
    """Three integer arrays with one entry per word: the index of its text, and its characters there."""

    text: np.ndarray
    start: np.ndarray
    end: np.ndarray

    def by_text(self, texts: int) -> list[np.ndarray]:
        """For each text, the indices of its words."""
        order = np.argsort(self.text, kind="stable")
        return np.split(order, np.searchsorted(self.text[order], np.arange(1, texts)))


class TooLongError(CogjaxError):
    """A text has more subwords than the model has positions. `index` says which text."""

    def __init__(self, index: int, text: str, count: int, limit: int) -> None:
        super().__init__(
            f"The text starting {text[:40]!r} has {count} subwords, and the model reads at most {limit}. "
            "Split it into sentences."
        )
        self.index = index


def overlapping(words: Spans, subwords: Spans) -> tuple[np.ndarray, np.ndarray]:
    """For each word, the index of the first subword that shares a character with it, and how many do.

    The subwords must be in reading order.
    """
    room = max(words.end.max(initial=0), subwords.end.max(initial=0)) + 1

    def along_all_texts(spans: Spans, offsets: np.ndarray) -> np.ndarray:
        return spans.text.astype(np.int64) * room + offsets

    ends = np.maximum.accumulate(along_all_texts(subwords, subwords.end))
    first = np.searchsorted(ends, along_all_texts(words, words.start), side="right")
    after = np.searchsorted(along_all_texts(subwords, subwords.start), along_all_texts(words, words.end))
    return first, np.maximum(after - first, 0)


def sum_runs(rows: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Sums of `counts` rows from each of `starts`. The runs may be empty, overlap and come in any order."""
    sums = np.zeros((len(starts), *rows.shape[1:]), rows.dtype)
    for step in range(counts.max(initial=0)):
        unfinished = counts > step
        sums[unfinished] += rows[starts[unfinished] + step]
    return sums
