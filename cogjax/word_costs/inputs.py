"""What is known about a word besides its vector. Recipes choose among these groups by name."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

_TEXT = ("language", "text_id")
_STEM_LETTERS = 5
_TYPICAL_LOG_ORDER = math.lgamma(13) / 12  # over MECO's twelve texts; an unknown order counts as this

_word = pl.col("word")
_size = _word.str.len_chars().cast(float)
_in_sentence, _in_text = pl.int_range(pl.len()).over("sentence"), pl.int_range(pl.len()).over(_TEXT)
_share = 1 / pl.len().over("sentence")  # sums to 1 over a sentence, as an intercept would
_ends_sentence = _in_sentence == pl.len().over("sentence") - 1
_stem = _word.str.to_lowercase().str.replace_all(r"\W", "").str.head(_STEM_LETTERS)
_is_new = _stem.is_first_distinct().over(_TEXT)
_earlier_sentences = pl.col("sentence").rle_id().over(_TEXT)
_first, _last = _earlier_sentences == 0, pl.col("sentence") == pl.col("sentence").last().over(_TEXT)
_progress = _earlier_sentences / (pl.col("sentence").n_unique().over(_TEXT) - 1).clip(1)

GROUPS: dict[str, list[pl.Expr]] = {
    "length": [_share, pl.lit(1), _size, pl.col("subwords")],
    "shape": [
        _in_sentence == 0,
        _ends_sentence,
        _size * _ends_sentence,
        _size * _in_sentence * _share,
        _size.log(),
        _word.str.count_matches(r"\W"),
        _word.str.count_matches(r"\d"),
        _size * (_word.str.contains(r"^\W*\p{Lu}") & (_in_sentence > 0)),
        _size.shift(1, fill_value=0).over("sentence"),
        _size.shift(-1, fill_value=0).over("sentence"),
    ],
    "novelty": [_is_new, _size * _is_new, pl.col("subwords") * _is_new],
    "place": [_size * _first, _size * _last, _size * _progress],
    "edges": [_share * _first, _share * _last],
    "opening": [_in_text == 0, _size / (1 + _in_text), _size * _in_text.log1p()],
    "order": [_size * (pl.col("text_order").log() - _TYPICAL_LOG_ORDER).fill_null(0)],
}
_WITHOUT_CONTEXT = ("length", "shape")


def word_inputs(words: pl.DataFrame, groups: Sequence[str]) -> np.ndarray:
    """Shape (words, inputs), for words in reading order with their sentence's index, text and subwords."""
    columns = [column for group in groups for column in GROUPS[group]]
    return words.select(
        column.cast(float).alias(str(place)) for place, column in enumerate(columns)
    ).to_numpy()


def variants(groups: Sequence[str], vector_size: int) -> dict[str, np.ndarray]:
    """The models that a recipe fits, each as a mask over the inputs followed by the vector."""
    group_of = np.array([group for group in groups for _ in GROUPS[group]] + ["vector"] * vector_size)
    return {
        "encoder": np.ones(len(group_of), bool),
        "encoder_alone": np.isin(group_of, [*_WITHOUT_CONTEXT, "vector"]),
        "length": group_of == "length",
    }
