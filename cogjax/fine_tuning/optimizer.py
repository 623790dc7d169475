"""The paper's optimizer, as an optax transformation."""

from typing import Any

import jax
import jax.numpy as jnp
import optax

_FIRST_DECAY, _SECOND_DECAY, _EPSILON = 0.9, 0.999, 1e-6


def paper_adamw(learning_rate: Any, weight_decay: float, clip_norm: float) -> optax.GradientTransformation:
    """Clipping and AdamW *without* bias correction, which `optax.adamw` cannot switch off."""
    return optax.chain(
        _clipped_moments(clip_norm),
        optax.add_decayed_weights(weight_decay),
        optax.scale_by_learning_rate(learning_rate),
    )


def _clipped_moments(clip_norm: float) -> optax.GradientTransformation:
    def init(weights: Any) -> Any:
        return {moment: optax.tree.zeros_like(weights) for moment in ("first", "second")}

    def update(gradients: Any, state: Any, params: Any = None) -> tuple[Any, Any]:
        # One factor fuses into the passes below; optax.clip_by_global_norm writes all gradients once more.
        factor = jnp.minimum(1.0, clip_norm / (optax.tree.norm(gradients) + 1e-6))
        gradients = optax.tree.scale(factor, gradients)
        first = optax.tree.update_moment(gradients, state["first"], _FIRST_DECAY, 1)
        second = optax.tree.update_moment(gradients, state["second"], _SECOND_DECAY, 2)
        updates = jax.tree.map(lambda mean, square: mean / (jnp.sqrt(square) + _EPSILON), first, second)
        return updates, {"first": first, "second": second}

    return optax.GradientTransformation(init, update)
