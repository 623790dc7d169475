"""Weights in the number format of their products, for inference."""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, ArrayLike, Float, Int8

from cogjax.model.batching import on_all_devices
from cogjax.model.layers import Dense, Module, parameter_name


def for_inference(module: Module, tensor: Callable[[str], ArrayLike]) -> Module:
    """A copy on each local device, with each `Dense` matrix converted once and not in every product.

    `tensor` gives a parameter by its name. They are read one by one, so that all reuse the same memory.
    """

    def converted(path: tuple, part: Dense | jax.ShapeDtypeStruct) -> nnx.Module | Array:
        if not isinstance(part, Dense):
            return on_all_devices(tensor(parameter_name(path)))
        part = jax.tree.map_with_path(lambda rest, leaf: converted(path + rest, leaf), part)
        if part.precision == "int8":
            # The layers that store their inputs first are those that read the states between sublayers.
            return PeakedInt8Dense(part) if part.axes == "io" else Int8Dense(part)
        part.weight = nnx.Param(part.weight[...].astype(part.precision))
        return part

    return jax.tree.map_with_path(converted, module, is_leaf=lambda part: isinstance(part, Dense))


class Int8Dense(nnx.Module):
    """A linear layer with 8-bit products. Each token and each output has its own scale."""

    def __init__(self, dense: Dense) -> None:
        assert dense.bias is not None  # only the encoder runs in 8 bits
        weight, scale = _quantize(dense.weight[...], axis=dense.axes.index("i"))
        self.weight, self.scale, self.bias = nnx.Param(weight), nnx.Param(scale), dense.bias
        self.axes = dense.axes

    def __call__(self, x: Float[Array, "tokens inputs"]) -> Float[Array, "tokens outputs"]:
        x, token_scale = _quantize(x, axis=1)
        product = jnp.einsum(f"ti,{self.axes}->to", x, self.weight[...], preferred_element_type=jnp.int32)
        return product * token_scale * self.scale[...].reshape(1, -1) + self.bias[...][None]


class PeakedInt8Dense(nnx.Module):
    """Multiplies each token's largest input apart, and only the rest in 8 bits.

    Between XLM-R's sublayers, most tokens have one activation of up to forty times the usual size. In one
    scale with it, the others would have few levels, and the encoder's error would be over twice as large.
    """

    def __init__(self, dense: Dense) -> None:
        self.rounded = Int8Dense(dense)
        self.weight = nnx.Param(dense.weight[...].astype(jnp.bfloat16))

    def __call__(self, x: Float[Array, "tokens inputs"]) -> Float[Array, "tokens outputs"]:
        peak = _place_of_largest(jnp.abs(x))
        rest = jnp.where(jnp.arange(x.shape[1])[None] == peak, 0, x)
        return self.rounded(rest) + jnp.take_along_axis(x, peak, axis=1) * self.weight[...][peak[:, 0]]


def _place_of_largest(x: Float[Array, "tokens inputs"]) -> Array:
    """Two plain maxima are vectorized on a CPU, and `argmax` is not."""
    places = jnp.arange(x.shape[1], dtype=jnp.float32)[None]
    return jnp.where(x == x.max(1, keepdims=True), places, 0).max(1, keepdims=True).astype(jnp.int32)


@functools.partial(jax.jit, static_argnames="axis")
def _quantize(x: Array, axis: int) -> tuple[Int8[Array, "..."], Array]:
    """Integers from -127 to 127, and the factors that bring them back to `x`."""
    scale = jnp.maximum(jnp.abs(x).max(axis, keepdims=True), 1e-30) / 127
    return jnp.round(x * (1 / scale)).astype(jnp.int8), scale
