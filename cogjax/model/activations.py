"""Nonlinear functions whose backward passes store as little as possible.

On a CPU, writing and reading back intermediate values costs more than the arithmetic on them. Automatic
differentiation would keep three or four arrays for each of these; they keep one.
"""

import functools
import math

import jax
import jax.numpy as jnp
from jaxtyping import Array

recomputed = functools.partial(jax.checkpoint, prevent_cse=False)


@recomputed
def exact_gelu(x: Array) -> Array:
    return 0.5 * x * (1 + jax.lax.erf(x * math.sqrt(0.5)))


def _standardize_forward(x: Array, epsilon: float) -> tuple[Array, tuple[Array, Array]]:
    # XLM-R has a few very large activations, so the one-pass variance of nnx.LayerNorm would lose digits.
    centred = x - x.mean(-1, keepdims=True)
    scale = jax.lax.rsqrt(jnp.square(centred).mean(-1, keepdims=True) + epsilon)
    result = centred * scale
    return result, (result, scale)


def _standardize_backward(_: float, saved: tuple[Array, Array], gradient: Array) -> tuple[Array]:
    result, scale = saved
    along_result = (gradient * result).mean(-1, keepdims=True)
    return (scale * (gradient - gradient.mean(-1, keepdims=True) - result * along_result),)


@functools.partial(jax.custom_vjp, nondiff_argnums=(1,))
def standardize(x: Array, epsilon: float) -> Array:
    """Zero mean and unit variance along the last axis."""
    return _standardize_forward(x, epsilon)[0]


@jax.custom_vjp
def masked_softmax(logits: Array, visible: Array) -> Array:
    # A finite floor keeps unused places, which see nothing, free of NaN.
    return jax.nn.softmax(jnp.where(visible, logits, -1e9))


def _softmax_forward(logits: Array, visible: Array) -> tuple[Array, Array]:
    weights = masked_softmax(logits, visible)
    return weights, weights


def _softmax_backward(weights: Array, gradient: Array) -> tuple[Array, None]:
    return weights * (gradient - (gradient * weights).sum(-1, keepdims=True)), None


standardize.defvjp(_standardize_forward, _standardize_backward)
masked_softmax.defvjp(_softmax_forward, _softmax_backward)
