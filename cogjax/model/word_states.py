"""What the frozen encoder makes of each word."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Array

from cogjax.model import runtime
from cogjax.model.batching import run_batches
from cogjax.model.dropout import Noise
from cogjax.model.encoder import Encoder
from cogjax.model.formats import for_inference
from cogjax.model.packing import Packed, plain_mean, sentence_starts
from cogjax.model.pretrained import Pretrained
from cogjax.model.spans import Spans, overlapping, sum_runs
from cogjax_schemas.errors import CogjaxError


class WordStates(NamedTuple):
    subwords: np.ndarray  # (words,): how many each word has
    vectors: np.ndarray  # (words, size): the sum of their states
    log_probabilities: np.ndarray  # (words,): the sum of their unigram scores


class WordEncoder:
    """The first `layers` layers of a pretrained encoder. Their weights load on first use."""

    def __init__(self, pretrained: Pretrained, layers: int, precision: str) -> None:
        if not 0 <= layers <= pretrained.config.num_hidden_layers:
            raise CogjaxError(
                f"The model {pretrained.name} has {pretrained.config.num_hidden_layers} layers, "
                f"so layer {layers} cannot be read."
            )
        self.pretrained, self.layers = pretrained, layers
        self.precision = runtime.inference_precision(precision)

    def read(self, texts: Sequence[str], spans: Spans) -> WordStates:
        """Each word's subwords and summed states.

        In unspaced text a subword may reach into two words, and then counts in full for both. A word of
        invisible characters has no subwords, and gets zeros.
        """
        ids, subwords = self.pretrained.tokenizer.with_spans(texts)
        first, counts = overlapping(spans, subwords)
        position = 1 + first - np.searchsorted(subwords.text, spans.text)  # <s> is at 0
        words_of = spans.by_text(len(texts))

        vectors = np.zeros((len(counts), self.pretrained.config.hidden_size), np.float32)
        sentences = [plain_mean(own) for own in ids]
        for indices, packed, states in run_batches(self._states, sentences, self.pretrained.subword_vectors):
            words = np.concatenate([words_of[index] for index in indices])
            text_starts = np.repeat(sentence_starts(packed), [len(words_of[index]) for index in indices])
            vectors[words] = sum_runs(states, text_starts + position[words], counts[words])
        inner_ids = np.concatenate([np.empty(0, int), *(own[1:-1] for own in ids)])
        scores = self.pretrained.tokenizer.log_probabilities(inner_ids)
        return WordStates(counts, vectors, sum_runs(scores, first, counts))

    def _states(self, table: Array, packed: Packed) -> Array:
        return self._encoder(table, packed, Noise())[-1]

    @functools.cached_property
    def _encoder(self) -> Encoder:
        config = dataclasses.replace(self.pretrained.config, num_hidden_layers=self.layers)
        return for_inference(Encoder(config, self.precision), self.pretrained.encoder_tensor)
