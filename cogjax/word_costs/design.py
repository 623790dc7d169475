"""The design matrix: each word's inputs, then the sum of its subwords' vectors."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from cogjax.model.inference import frozen_network
from cogjax.model.packing import plain_mean
from cogjax.model.pretrained import Pretrained
from cogjax.training.recipes import Recipe
from cogjax.word_costs.inputs import variants, word_inputs
from cogjax_schemas.names import WORD_PATTERN

_SENTENCES_AT_ONCE = 1000  # bounds the word vectors in memory


class Designer:
    def __init__(self, pretrained: Pretrained, recipe: Recipe, precision: str) -> None:
        self._network = frozen_network(pretrained, precision, recipe.depth)
        self._groups, self.vector_size = recipe.inputs, pretrained.config.hidden_size
        self.variants = variants(recipe.inputs, self.vector_size)

    def parts(self, sentences: pl.DataFrame, by_word: bool) -> Iterator[np.ndarray]:
        """The rows of all words or all sentences, in order. A text's sentences must be in reading order."""
        for rows, starts in self.word_parts(sentences):
            yield rows if by_word else np.add.reduceat(rows, starts)

    def word_parts(self, sentences: pl.DataFrame) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Rows for the words of some sentences, and where each sentence starts among them."""
        table = sentences.select(
            "language",
            "text_id",
            text_order=sentences.get_column("text_order", default=None),
            sentence=pl.int_range(pl.len()),
            word=pl.col("text").str.extract_all(WORD_PATTERN),
        ).cast({"text_order": pl.Float64})
        starts = np.cumsum([0, *table["word"].list.len()])
        ids, owners = self._network.pretrained.tokenizer.by_word(table["word"].to_list())
        owners = [owner + start for owner, start in zip(owners, starts, strict=False)]
        subwords = np.bincount(np.concatenate(owners), minlength=starts[-1])
        inputs = word_inputs(table.explode("word").with_columns(subwords=subwords), self._groups)
        for first in range(0, len(ids), _SENTENCES_AT_ONCE):
            last = min(first + _SENTENCES_AT_ONCE, len(ids))
            vectors = np.zeros((starts[last] - starts[first], self.vector_size), np.float32)
            for index, states in self._network.subword_states(list(map(plain_mean, ids[first:last]))):
                # A word of invisible characters has no subwords, and keeps its zeros.
                words, openings = np.unique(owners[first + index], return_index=True)
                vectors[words - starts[first]] = np.add.reduceat(states[1:-1], openings)
            rows = np.hstack([inputs[starts[first] : starts[last]], vectors], dtype=np.float32)
            yield rows, starts[first:last] - starts[first]
