"""Running text to sentences and words."""

import bisect
import itertools
from collections.abc import Sequence

import numpy as np
import polars as pl
import sentencex

from cogjax_schemas.names import WORD_PATTERN


def tidied(cells: pl.Expr) -> pl.Expr:
    """Text as a reader sees it, however its accents and spaces are encoded. Null if blank."""
    return (
        cells.cast(pl.String)
        .str.normalize("NFC")
        .str.replace_all(r"\s+", " ")
        .str.strip_chars()
        .replace("", None)
    )


def word_counts(sentences: pl.DataFrame) -> np.ndarray:
    return sentences["text"].str.count_matches(WORD_PATTERN).to_numpy().astype(int)


def split_sentences(text: str, language: str | None) -> list[str]:
    # Given no language, the splitter still knows each script's full stop, and uses English abbreviations.
    pieces = sentencex.segment(language or "en", " ".join(text.split()))
    return [piece.strip() for piece in pieces if piece.strip()]


def sentence_numbers(words: Sequence[str], language: str) -> list[int]:
    """For each word, the sentence in which it starts, counting from 1."""

    def ends(pieces: Sequence[str]) -> list[int]:
        return list(itertools.accumulate(len("".join(piece.split())) for piece in pieces))

    boundaries = ends(split_sentences(" ".join(words), language))[:-1]
    return [bisect.bisect_right(boundaries, start) + 1 for start in [0, *ends(words)[:-1]]]
