"""The XLM-R encoder, over rows that each hold several sentences.

Each module is jitted on its own. The twelve layers then share one compiled program, so a new batch shape
costs a tenth of the compile time. Under an outer `jit`, as on accelerators, they are inlined.
"""

import dataclasses

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from cogjax.model.activations import exact_gelu
from cogjax.model.attention import attention_weights, split_heads, weighted_values
from cogjax.model.dropout import Noise
from cogjax.model.layers import Dense, LayerNorm, parameter
from cogjax.model.packing import Packed


@dataclasses.dataclass(frozen=True)
class EncoderConfig:
    """Named as in a checkpoint's config.json. The defaults are those of XLM-R base."""

    vocab_size: int = 250_002
    hidden_size: int = 768
    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    intermediate_size: int = 3072
    max_position_embeddings: int = 514
    type_vocab_size: int = 1
    pad_token_id: int = 1
    layer_norm_eps: float = 1e-5
    hidden_dropout_prob: float = 0.1
    attention_probs_dropout_prob: float = 0.1

    @property
    def max_subwords(self) -> int:
        """Positions count from just after the padding id."""
        return self.max_position_embeddings - self.pad_token_id - 1


class Layer(nnx.Module):
    def __init__(self, config: EncoderConfig, precision: str) -> None:
        size = config.hidden_size
        self.config, self.precision = config, precision
        self.query_key_value = Dense(size, 3 * size, precision, inputs_first=True)
        self.attention_output = Dense(size, size, precision)
        self.attention_norm = LayerNorm(size, config.layer_norm_eps)
        self.expand = Dense(size, config.intermediate_size, precision, inputs_first=True)
        self.contract = Dense(config.intermediate_size, size, precision)
        self.output_norm = LayerNorm(size, config.layer_norm_eps)

    @jax.jit
    def __call__(self, x: Float[Array, "tokens size"], packed: Packed, noise: Noise, number: int) -> Array:
        config, positions, noise = self.config, jnp.asarray(packed.positions), noise.branch(number)
        visible = (packed.sentences[:, :, None] == packed.sentences[:, None, :]) & (positions > 0)[:, None, :]
        query, key, value = split_heads(self.query_key_value(x), len(positions), config.num_attention_heads)
        weights = attention_weights(query, key, visible, query.shape[-1] ** -0.5, self.precision)
        weights = noise.branch(0).drop_attention(weights, positions, config.attention_probs_dropout_prob)
        attended = self.attention_output(weighted_values(weights, value, self.precision).reshape(x.shape))
        x = self.attention_norm(x + noise.branch(1).drop(attended, config.hidden_dropout_prob))
        transformed = self.contract(exact_gelu(self.expand(x)))
        return self.output_norm(x + noise.branch(2).drop(transformed, config.hidden_dropout_prob))


class Embeddings(nnx.Module):
    def __init__(self, config: EncoderConfig) -> None:
        self.config = config
        self.positions = parameter(config.max_position_embeddings, config.hidden_size)
        self.types = parameter(config.type_vocab_size, config.hidden_size)
        self.norm = LayerNorm(config.hidden_size, config.layer_norm_eps)

    @jax.jit
    def __call__(self, subword_table: Float[Array, "subwords size"], packed: Packed, noise: Noise) -> Array:
        positions = packed.positions.ravel() + self.config.pad_token_id
        x = subword_table[packed.ids.ravel()] + self.positions[...][positions]
        # As in PyTorch, the padding rows of both tables get no gradient.
        x = jnp.where(packed.positions.reshape(-1, 1) > 0, x, jax.lax.stop_gradient(x))
        return noise.branch(0).drop(self.norm(x + self.types[...][:1]), self.config.hidden_dropout_prob)


class Encoder(nnx.Module):
    """XLM-R without its subword table: callers bring the few rows they need, and ids that index those."""

    def __init__(self, config: EncoderConfig, precision: str) -> None:
        self.embeddings = Embeddings(config)
        self.stack = nnx.Sequential(*(Layer(config, precision) for _ in range(config.num_hidden_layers)))

    def __call__(
        self, subword_table: Float[Array, "subwords size"], packed: Packed, noise: Noise
    ) -> list[Float[Array, "tokens size"]]:
        """The embeddings and each layer's output."""
        outputs = [self.embeddings(subword_table, packed, noise)]
        for number, layer in enumerate(self.stack.layers, start=1):
            outputs.append(layer(outputs[-1], packed, noise, number))
        return outputs
