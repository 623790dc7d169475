"""Running a regressor over any number of sentences."""

from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from cogjax.model import runtime
from cogjax.model.dropout import Noise
from cogjax.model.layers import Weights, is_product_operand
from cogjax.model.packing import Packed, Tokens, fill_batches
from cogjax.model.pretrained import Pretrained
from cogjax.model.regressor import RegressorConfig, pool, regressor_binder


class Network:
    """A regressor with its weights. Subwords outside `vocabulary` take their pretrained vectors."""

    def __init__(
        self, config: RegressorConfig, pretrained: Pretrained, weights: Weights, vocabulary: np.ndarray
    ) -> None:
        self.pretrained = pretrained
        self._vocabulary = vocabulary
        self._trained_vectors = np.asarray(weights["subword_table"])
        self._unseen_scale = np.asarray(weights["unseen_subword_scale"])
        self._model = regressor_binder(config)(
            {
                name: jnp.asarray(tensor, config.precision if is_product_operand(name, tensor) else None)
                for name, tensor in weights.items()
            }
        )

    def predict(self, sentences: Sequence[Tokens]) -> np.ndarray:
        """Standardized predictions, of shape (sentences, outputs)."""
        return self._map(self._model, sentences)

    def embed(self, sentences: Sequence[Tokens]) -> np.ndarray:
        """Pooled vectors, of shape (sentences, layers + 1, size). Layer 0 is the embeddings."""

        def pool_layers(table: Array, packed: Packed, count: int) -> Array:
            layers = self._model.encoder(table, packed, Noise())
            return jnp.stack([pool(hidden, packed, count) for hidden in layers], axis=1)

        return self._map(pool_layers, sentences)

    def subword_vectors(self, ids: np.ndarray) -> np.ndarray:
        distinct, inverse = np.unique(ids, return_inverse=True)
        vectors = self.pretrained.subword_vectors(distinct) * self._unseen_scale
        _, wanted, trained = np.intersect1d(distinct, self._vocabulary, assume_unique=True, return_indices=True)
        vectors[wanted] = self._trained_vectors[trained]
        return vectors[inverse.ravel()]

    def _map(self, function: Callable[[Array, Packed, int], Array], sentences: Sequence[Tokens]) -> np.ndarray:
        order, parts = [], []
        for indices, packed in fill_batches(sentences, 1024 if runtime.on_cpu() else 16384):
            table = jnp.asarray(self.subword_vectors(packed.ids))
            packed = packed._replace(ids=np.arange(packed.ids.size, dtype=np.int32).reshape(packed.ids.shape))
            # Every sentence has at least <s> and </s>, which bounds their number.
            values = function(table, jax.tree.map(jnp.asarray, packed), packed.ids.size // 2)
            order += indices
            parts.append(np.array(np.asarray(values)[: len(indices)]))
        return np.concatenate(parts)[np.argsort(order)]
