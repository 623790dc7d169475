"""The steps of multi-head attention over packed rows, for the encoder and the decoder alike."""

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from cogjax.model.activations import masked_softmax

PerHead = Float[Array, "rows heads places size"]


def split_heads(projected: Float[Array, "tokens features"], rows: int, heads: int) -> tuple[Array, ...]:
    """Queries, keys and values, from a projection that holds them side by side."""
    per_head = projected.reshape(rows, len(projected) // rows, 3, heads, -1)
    return jnp.unstack(per_head.transpose(2, 0, 3, 1, 4))


def attention_weights(
    query: PerHead, key: PerHead, visible: Bool[Array, "rows query key"], scale: Array | float, precision: str
) -> Float[Array, "rows heads query key"]:
    logits = jnp.einsum("rhqd,rhkd->rhqk", query, key, precision=_exactness(precision)) * scale
    return masked_softmax(logits, visible[:, None])


def weighted_values(
    weights: Float[Array, "rows heads query key"], value: PerHead, precision: str
) -> Float[Array, "rows query heads size"]:
    return jnp.einsum("rhqk,rhkd->rhqd", weights, value, precision=_exactness(precision)).swapaxes(1, 2)


def _exactness(precision: str) -> str | None:
    return "highest" if precision == "float32" else None
