"""Dropout from an integer hash.

A mask depends on the step, the sentence and the token's position, and not on where the token was packed.
Any row width and any number of devices therefore drop the same units. The hash also fuses into the
surrounding arithmetic, where `jax.random.bernoulli` would write and read back every mask.
"""

import functools
from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float, UInt32

from cogjax.model.activations import recomputed


def mix(seed: UInt32[Array, "..."], value: Array | int) -> UInt32[Array, "..."]:
    """A well-scattered 32-bit hash of two integers (MurmurHash3's finalizer)."""
    bits = seed + (jnp.asarray(value).astype(jnp.uint32) + 1) * jnp.uint32(0x9E3779B1)
    bits = (bits ^ (bits >> 16)) * jnp.uint32(0x85EBCA6B)
    bits = (bits ^ (bits >> 13)) * jnp.uint32(0xC2B2AE35)
    return bits ^ (bits >> 16)


class Noise(NamedTuple):
    """One seed per token, or None when not training."""

    seeds: UInt32[Array, "..."] | None = None

    def branch(self, number: Array | int) -> "Noise":
        """An independent stream, for one layer or one place in it."""
        return self if self.seeds is None else Noise(mix(self.seeds, number))

    def drop(self, x: Float[Array, "... features"], rate: float) -> Float[Array, "... features"]:
        if self.seeds is None:
            return x
        features = jnp.arange(x.shape[-1]).reshape((1,) * (x.ndim - 1) + (-1,))
        return _keep(x, self.seeds.reshape(*x.shape[:-1], 1), features, rate)

    def drop_attention(
        self, weights: Float[Array, "rows heads query key"], key_positions: Array, rate: float
    ) -> Float[Array, "rows heads query key"]:
        if self.seeds is None:
            return weights
        per_head = mix(self.seeds[:, None, :, None], jnp.arange(weights.shape[1])[None, :, None, None])
        return _keep(weights, per_head, key_positions[:, None, None, :], rate)


@functools.partial(recomputed, static_argnums=3)
def _keep(x: Array, seeds: UInt32[Array, "..."], places: Array, rate: float) -> Array:
    return jnp.where(mix(seeds, places) >= jnp.uint32(rate * 2**32), x * (1 / (1 - rate)), 0)
