"""Running a regressor over any number of sentences."""

from collections.abc import Callable, Sequence

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from cogjax.model.batching import run_batches
from cogjax.model.dropout import Noise
from cogjax.model.formats import for_inference
from cogjax.model.layers import Weights
from cogjax.model.packing import Packed, Tokens
from cogjax.model.pretrained import Pretrained
from cogjax.model.regressor import Regressor, RegressorConfig, initial_weights, pool


class Network:
    """A regressor with its weights. Subwords outside `vocabulary` take their pretrained vectors."""

    def __init__(
        self, config: RegressorConfig, pretrained: Pretrained, weights: Weights, vocabulary: np.ndarray
    ) -> None:
        self.config, self.pretrained = config, pretrained
        self._vocabulary = vocabulary
        self._trained_vectors = np.asarray(weights["subword_table"])
        self._unseen_scale = np.asarray(weights["unseen_subword_scale"])
        self._model = for_inference(Regressor(config), weights.__getitem__)

    def predict(self, sentences: Sequence[Tokens]) -> np.ndarray:
        """Standardized predictions, of shape (sentences, outputs)."""
        return self._per_sentence(self._model, sentences)

    def embed(self, sentences: Sequence[Tokens]) -> np.ndarray:
        """Vectors of shape (sentences, layers + 2, size).

        First come the plain means over each sentence's subwords, from the embeddings (0) to the last layer.
        The final one is the last layer pooled as the sentences' own shares say.
        """

        def pool_layers(table: Array, packed: Packed, count: int) -> Array:
            layers = self._model.encoder(table, packed, Noise())
            plain = packed._replace(shares=packed.positions > 0)
            lengths = jnp.maximum(pool(jnp.ones((packed.ids.size, 1)), plain, count), 1)
            means = [pool(hidden, plain, count) / lengths for hidden in layers]
            return jnp.stack([*means, pool(layers[-1], packed, count)], axis=1)

        return self._per_sentence(pool_layers, sentences)

    def subword_vectors(self, ids: np.ndarray) -> np.ndarray:
        distinct, inverse = np.unique(ids, return_inverse=True)
        vectors = self.pretrained.subword_vectors(distinct) * self._unseen_scale
        _, wanted, trained = np.intersect1d(
            distinct, self._vocabulary, assume_unique=True, return_indices=True
        )
        vectors[wanted] = self._trained_vectors[trained]
        return vectors[inverse.ravel()]

    def _per_sentence(
        self, function: Callable[[Array, Packed, int], Array], sentences: Sequence[Tokens]
    ) -> np.ndarray:
        def per_batch(table: Array, packed: Packed) -> Array:
            # Every sentence has at least <s> and </s>, which bounds their number.
            return function(table, packed, packed.ids.size // 2)

        order, parts = [], []
        for indices, _, values in run_batches(per_batch, sentences, self.subword_vectors):
            order += indices
            parts.append(values[: len(indices)].copy())
        return np.concatenate(parts)[np.argsort(order)]


def frozen_network(pretrained: Pretrained, precision: str) -> Network:
    """The pretrained encoder, for `embed`."""
    config = RegressorConfig(pretrained.config, 1, precision)
    vocabulary = np.array([pretrained.config.pad_token_id])
    weights = initial_weights(config, pretrained, vocabulary, np.random.default_rng(0))
    return Network(config, pretrained, weights, vocabulary)
