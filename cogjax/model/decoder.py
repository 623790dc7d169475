"""A causal transformer, over rows that each hold several texts. Its config says which architecture it is."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Literal

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float

from cogjax.model.activations import exact_gelu
from cogjax.model.attention import PerHead, attention_weights, split_heads, weighted_values
from cogjax.model.layers import Dense, LayerNorm, RMSNorm, parameter
from cogjax.model.packing import Packed
from cogjax.model.rotary import Rotary, Rotation, rotation_at

_tanh_gelu = functools.partial(jax.nn.gelu, approximate=True)
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "gelu_new": _tanh_gelu,
    "gelu_fast": _tanh_gelu,
    "gelu_pytorch_tanh": _tanh_gelu,
    "gelu": exact_gelu,
    "relu": jax.nn.relu,
    "silu": jax.nn.silu,
    "swish": jax.nn.silu,
}
_QUERIES_AT_ONCE = 128


@dataclasses.dataclass(frozen=True)
class DecoderConfig:
    subwords: int
    positions: int
    size: int
    inner_size: int
    heads: int
    key_heads: int  # fewer than `heads` where groups of queries share their keys and values
    head_size: int
    attention_scales: tuple[float, ...]  # for each layer
    attention_spans: tuple[int, ...]  # for each layer, how many places a query sees, its own included
    activation: str
    epsilon: float
    # How the matrices of queries, keys and values are stored.
    projections: Literal["separate", "side by side", "by head"]
    rotary: Rotary | None = None  # without it, positions are learned
    rms_norm: bool = False
    query_key_norm: bool = False
    gated: bool = False
    parallel_residual: bool = False
    projection_bias: bool = True
    output_bias: bool = True
    feed_forward_bias: bool = True
    inputs_first: bool = False  # see `Dense`

    def dense(self, inputs: int, outputs: int, precision: str, bias: bool) -> Dense:
        return Dense(inputs, outputs, precision, inputs_first=self.inputs_first, bias=bias)

    def norm(self) -> LayerNorm | RMSNorm:
        return (RMSNorm if self.rms_norm else LayerNorm)(self.size, self.epsilon)


class Attention(nnx.Module):
    def __init__(self, config: DecoderConfig, precision: str) -> None:
        self.config, self.precision = config, precision
        projection = functools.partial(
            config.dense, config.size, precision=precision, bias=config.projection_bias
        )
        query_size, key_size = config.heads * config.head_size, config.key_heads * config.head_size
        if config.projections == "separate":
            self.query, self.key, self.value = (
                projection(query_size),
                projection(key_size),
                projection(key_size),
            )
        else:
            self.query_key_value = projection(3 * query_size)
        if config.query_key_norm:
            self.query_norm = RMSNorm(config.head_size, config.epsilon)
            self.key_norm = RMSNorm(config.head_size, config.epsilon)
        self.output = config.dense(query_size, config.size, precision, config.output_bias)

    def __call__(
        self,
        x: Float[Array, "tokens size"],
        visible: Bool[Array, "rows query key"],
        rotation: Rotation | None,
        scale: float,
    ) -> Array:
        config, (rows, width, _) = self.config, visible.shape
        query, key, value = self._project(x, rows)
        if config.query_key_norm:
            query, key = self.query_norm(query), self.key_norm(key)
        if rotation:
            query, key = rotation.turn(query), rotation.turn(key)
        key, value = (jnp.repeat(part, config.heads // config.key_heads, axis=1) for part in (key, value))
        # Queries go in blocks, each with only the keys up to its end: half the work in a long row.
        blocks = []
        for start in range(0, width, _QUERIES_AT_ONCE):
            own, so_far = slice(start, start + _QUERIES_AT_ONCE), slice(start + _QUERIES_AT_ONCE)
            weights = attention_weights(
                query[:, :, own], key[:, :, so_far], visible[:, own, so_far], scale, self.precision
            )
            blocks.append(weighted_values(weights, value[:, :, so_far], self.precision))
        return self.output(jnp.concatenate(blocks, axis=1).reshape(len(x), -1))

    def _project(self, x: Float[Array, "tokens size"], rows: int) -> tuple[PerHead, ...]:
        """Queries, keys and values."""

        def per_head(projected: Array, size: int) -> PerHead:
            return projected.reshape(rows, len(x) // rows, -1, size).swapaxes(1, 2)

        config = self.config
        if config.projections == "separate":
            return tuple(per_head(part(x), config.head_size) for part in (self.query, self.key, self.value))
        if config.projections == "by head":
            return tuple(jnp.split(per_head(self.query_key_value(x), 3 * config.head_size), 3, axis=-1))
        return split_heads(self.query_key_value(x), rows, config.heads)


class FeedForward(nnx.Module):
    def __init__(self, config: DecoderConfig, precision: str) -> None:
        dense = functools.partial(config.dense, precision=precision, bias=config.feed_forward_bias)
        self.activation = config.activation
        self.gate = dense(config.size, config.inner_size) if config.gated else None
        self.expand = dense(config.size, config.inner_size)
        self.contract = dense(config.inner_size, config.size)

    def __call__(self, x: Float[Array, "tokens size"]) -> Array:
        activate = ACTIVATIONS[self.activation]
        if self.gate is None:
            return self.contract(activate(self.expand(x)))
        return self.contract(activate(self.gate(x)) * self.expand(x))


class Block(nnx.Module):
    def __init__(self, config: DecoderConfig, precision: str) -> None:
        self.parallel_residual = config.parallel_residual
        self.attention_norm, self.attention = config.norm(), Attention(config, precision)
        self.feed_forward_norm, self.feed_forward = config.norm(), FeedForward(config, precision)

    @jax.jit  # on its own, so that all blocks share one compiled program
    def __call__(
        self,
        x: Float[Array, "tokens size"],
        packed: Packed,
        rotation: Rotation | None,
        scale: float,
        span: int,
    ) -> Array:
        same_text = packed.sentences[:, :, None] == packed.sentences[:, None, :]
        distance = packed.positions[:, :, None] - packed.positions[:, None, :]
        visible = same_text & (distance >= 0) & (distance < span)
        attended = x + self.attention(self.attention_norm(x), visible, rotation, scale)
        return attended + self.feed_forward(self.feed_forward_norm(x if self.parallel_residual else attended))


class Positions(nnx.Module):
    """Looks up each subword, and adds its position's vector where those are learned."""

    def __init__(self, config: DecoderConfig) -> None:
        self.weight = None if config.rotary else parameter(config.positions, config.size)

    @jax.jit
    def __call__(self, subword_table: Float[Array, "subwords size"], packed: Packed) -> Array:
        x = subword_table[packed.ids.ravel()]
        return x if self.weight is None else x + self.weight[...][packed.positions.ravel() - 1]


class Decoder(nnx.Module):
    """It has no subword table: callers bring the rows they need, and ids that index those."""

    def __init__(self, config: DecoderConfig, precision: str) -> None:
        self.config = config
        self.positions = Positions(config)
        self.stack = nnx.Sequential(*(Block(config, precision) for _ in config.attention_scales))
        self.final_norm = config.norm()

    def __call__(self, subword_table: Float[Array, "subwords size"], packed: Packed) -> Array:
        """The state from which each place predicts the next subword."""
        config = self.config
        x = self.positions(subword_table, packed)
        rotation = rotation_at(config.rotary, packed.positions) if config.rotary else None
        for block, scale, span in zip(
            self.stack.layers, config.attention_scales, config.attention_spans, strict=True
        ):
            x = block(x, packed, rotation, scale, span)
        return _apply(self.final_norm, x)


@jax.jit
def _apply(norm: LayerNorm | RMSNorm, x: Array) -> Array:
    return norm(x)
