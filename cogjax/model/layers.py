"""Dense and normalization layers. Parameters start as bare shapes, and `binder` fills them by name."""

import functools
from collections.abc import Callable
from typing import TypeVar

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from cogjax.model.activations import standardize

Weights = dict[str, Array]
Module = TypeVar("Module", bound=nnx.Module)


def parameter(*shape: int) -> nnx.Param:
    return nnx.Param(jax.ShapeDtypeStruct(shape, jnp.float32))


def parameter_name(path: tuple) -> str:
    """From the path of its array in a module."""
    return jax.tree_util.keystr(path[:-1], simple=True, separator=".")


def shapes(module: nnx.Module) -> dict[str, tuple[int, ...]]:
    """The name and shape of each parameter."""
    return {parameter_name(path): leaf.shape for path, leaf in jax.tree.leaves_with_path(module)}


def binder(module: Module) -> Callable[[Weights], Module]:
    """A function that makes copies of the module holding the given weights."""
    names, structure = list(shapes(module)), jax.tree.structure(module)
    return lambda weights: jax.tree.unflatten(structure, [weights[name] for name in names])


def as_multiplied(weights: Weights, precision: str) -> Weights:
    """The weights with each `Dense` matrix in the format of the products. Inference needs no more."""
    return {
        name: tensor.astype(precision) if name.endswith(".weight") and tensor.ndim == 2 else tensor
        for name, tensor in jax.device_put(weights).items()
    }


class Dense(nnx.Module):
    """A linear layer with float32 weights and results, whose products run in `precision`.

    The weight is (outputs, inputs), or the reverse with `inputs_first`. A layer that trains puts its short
    side first, so that the weight's gradient needs only the smaller of its two operands transposed.
    """

    def __init__(
        self, inputs: int, outputs: int, precision: str, *, inputs_first: bool = False, bias: bool = True
    ) -> None:
        self.weight = parameter(inputs, outputs) if inputs_first else parameter(outputs, inputs)
        self.bias = parameter(outputs) if bias else None
        self.precision = precision
        self.axes = "io" if inputs_first else "oi"

    def __call__(self, x: Float[Array, "tokens inputs"]) -> Float[Array, "tokens outputs"]:
        product = _product(self.precision, self.axes, x, self.weight[...])
        return product if self.bias is None else product + self.bias[...][None]


class LayerNorm(nnx.Module):
    def __init__(self, size: int, epsilon: float) -> None:
        self.weight = parameter(size)
        self.bias = parameter(size)
        self.epsilon = epsilon

    def __call__(self, x: Float[Array, "tokens size"]) -> Float[Array, "tokens size"]:
        return standardize(x, self.epsilon) * self.weight[...][None] + self.bias[...][None]


class RMSNorm(nnx.Module):
    def __init__(self, size: int, epsilon: float) -> None:
        self.weight = parameter(size)
        self.epsilon = epsilon

    def __call__(self, x: Float[Array, "... size"]) -> Float[Array, "... size"]:
        scale = jax.lax.rsqrt(jnp.square(x).mean(-1, keepdims=True) + self.epsilon)
        return x * scale * jnp.broadcast_to(self.weight[...], x.shape)


def einsum(formula: str, left: Array, right: Array) -> Array:
    """A product in the operands' own format, summed in float32."""
    exactness = "highest" if left.dtype == jnp.float32 else None
    return jnp.einsum(formula, left, right, preferred_element_type=jnp.float32, precision=exactness)


# Automatic differentiation would multiply float32 gradients with bfloat16 operands, which is a float32
# product. Writing the backward pass out keeps all three products on the fast kernels.
@functools.partial(jax.custom_vjp, nondiff_argnums=(0, 1))
def _product(precision: str, axes: str, x: Array, weight: Array) -> Array:
    return _product_forward(precision, axes, x, weight)[0]


def _product_forward(precision: str, axes: str, x: Array, weight: Array) -> tuple[Array, tuple[Array, Array]]:
    x, weight = x.astype(precision), weight.astype(precision)
    return einsum(f"ti,{axes}->to", x, weight), (x, weight)


def _product_backward(
    precision: str, axes: str, saved: tuple[Array, Array], gradient: Array
) -> tuple[Array, Array]:
    x, weight = saved
    gradient = gradient.astype(precision)
    short, long = (x, gradient) if axes == "io" else (gradient, x)
    return einsum(f"to,{axes}->ti", gradient, weight), einsum("st,tl->sl", _transpose(short), long)


def _transpose(x: Array) -> Array:
    if jax.default_backend() != "cpu":
        return x.T
    # XLA's CPU kernels are five times slower with a transposed left operand. A barrier between two
    # reshapes makes it copy the operand instead of folding the transpose into the product.
    return jax.lax.optimization_barrier(x.T.reshape(x.shape[1], -1, 8)).reshape(x.shape[::-1])


_product.defvjp(_product_forward, _product_backward)
