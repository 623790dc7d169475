"""GPT-2, over rows that each hold several texts. Parts are named as in its checkpoints."""

import dataclasses
import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from cogjax.model.activations import exact_gelu
from cogjax.model.attention import attention_weights, split_heads, weighted_values
from cogjax.model.layers import Dense, LayerNorm, parameter
from cogjax.model.packing import Packed

_tanh_gelu = functools.partial(jax.nn.gelu, approximate=True)
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "gelu_new": _tanh_gelu,
    "gelu_fast": _tanh_gelu,
    "gelu_pytorch_tanh": _tanh_gelu,
    "gelu": exact_gelu,
    "relu": jax.nn.relu,
    "silu": jax.nn.silu,
}
_QUERIES_AT_ONCE = 128


@dataclasses.dataclass(frozen=True)
class DecoderConfig:
    """Named as in a checkpoint's config.json. The defaults are those of GPT-2 small."""

    vocab_size: int = 50_257
    n_embd: int = 768
    n_layer: int = 12
    n_head: int = 12
    n_inner: int | None = None
    n_positions: int = 1024
    activation_function: str = "gelu_new"
    layer_norm_epsilon: float = 1e-5
    scale_attn_weights: bool = True
    scale_attn_by_inverse_layer_idx: bool = False
    tie_word_embeddings: bool = True


class CausalAttention(nnx.Module):
    def __init__(self, config: DecoderConfig, precision: str) -> None:
        self.config, self.precision = config, precision
        self.c_attn = Dense(config.n_embd, 3 * config.n_embd, precision, inputs_first=True)
        self.c_proj = Dense(config.n_embd, config.n_embd, precision, inputs_first=True)

    def __call__(self, x: Float[Array, "tokens size"], packed: Packed, number: int) -> Array:
        config, (rows, width) = self.config, packed.sentences.shape
        query, key, value = split_heads(self.c_attn(x), rows, config.n_head)
        scale = query.shape[-1] ** -0.5 if config.scale_attn_weights else 1.0
        if config.scale_attn_by_inverse_layer_idx:
            scale /= number
        visible = jnp.tril(packed.sentences[:, :, None] == packed.sentences[:, None, :])
        # Queries go in blocks, each with only the keys up to its end: half the work in a long row.
        blocks = []
        for start in range(0, width, _QUERIES_AT_ONCE):
            own, so_far = slice(start, start + _QUERIES_AT_ONCE), slice(start + _QUERIES_AT_ONCE)
            weights = attention_weights(
                query[:, :, own], key[:, :, so_far], visible[:, own, so_far], scale, self.precision
            )
            blocks.append(weighted_values(weights, value[:, :, so_far], self.precision))
        return self.c_proj(jnp.concatenate(blocks, axis=1).reshape(x.shape))


class FeedForward(nnx.Module):
    def __init__(self, config: DecoderConfig, precision: str) -> None:
        inner = config.n_inner or 4 * config.n_embd
        self.activation = config.activation_function
        self.c_fc = Dense(config.n_embd, inner, precision, inputs_first=True)
        self.c_proj = Dense(inner, config.n_embd, precision, inputs_first=True)

    def __call__(self, x: Float[Array, "tokens size"]) -> Array:
        return self.c_proj(ACTIVATIONS[self.activation](self.c_fc(x)))


class Block(nnx.Module):
    def __init__(self, config: DecoderConfig, precision: str) -> None:
        self.ln_1 = LayerNorm(config.n_embd, config.layer_norm_epsilon)
        self.attn = CausalAttention(config, precision)
        self.ln_2 = LayerNorm(config.n_embd, config.layer_norm_epsilon)
        self.mlp = FeedForward(config, precision)

    @jax.jit  # on its own, so that all blocks share one compiled program
    def __call__(self, x: Float[Array, "tokens size"], packed: Packed, number: int) -> Array:
        x = x + self.attn(self.ln_1(x), packed, number)
        return x + self.mlp(self.ln_2(x))


class Positions(nnx.Module):
    def __init__(self, config: DecoderConfig) -> None:
        self.weight = parameter(config.n_positions, config.n_embd)

    @jax.jit
    def __call__(self, subword_table: Float[Array, "subwords size"], packed: Packed) -> Array:
        return subword_table[packed.ids.ravel()] + self.weight[...][packed.positions.ravel() - 1]


class Decoder(nnx.Module):
    """GPT-2 without its subword table: callers bring the rows they need, and ids that index those."""

    def __init__(self, config: DecoderConfig, precision: str) -> None:
        self.wpe = Positions(config)
        self.h = nnx.Sequential(*(Block(config, precision) for _ in range(config.n_layer)))
        self.ln_f = LayerNorm(config.n_embd, config.layer_norm_epsilon)

    def __call__(self, subword_table: Float[Array, "subwords size"], packed: Packed) -> Array:
        """The state from which each place predicts the next subword."""
        x = self.wpe(subword_table, packed)
        for number, block in enumerate(self.h.layers, start=1):
            x = block(x, packed, number)
        return _normalize(self.ln_f, x)


_normalize = jax.jit(LayerNorm.__call__)
