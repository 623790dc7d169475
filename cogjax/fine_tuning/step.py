"""One training step, as a pure function of the state and a batch."""

import dataclasses
import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float

from cogjax.fine_tuning.optimizer import paper_adamw
from cogjax.model.layers import Weights
from cogjax.model.packing import Packed
from cogjax.model.regressor import RegressorConfig, regressor_binder


class State(NamedTuple):
    weights: Weights
    optimizer: Any


class Batch(NamedTuple):
    """All that varies from step to step, so that one compiled step serves every fold and schedule."""

    packed: Packed  # ids index the weights' own subword table
    targets: np.ndarray  # (sentences, outputs), standardized; NaN where missing
    seed: Any
    learning_rate: Any


@jax.jit
def summed_mse(predictions: Float[Array, "count outputs"], targets: Float[Array, "count outputs"]) -> Array:
    """The sum over measures of the mean squared error, leaving out missing targets."""
    known = ~jnp.isnan(targets)
    errors = jnp.where(known, predictions - jnp.nan_to_num(targets), 0)
    return (jnp.square(errors).sum(0) / jnp.maximum(known.sum(0), 1)).sum()


@dataclasses.dataclass(frozen=True)
class Step:
    config: RegressorConfig
    weight_decay: float
    clip_norm: float

    def initial_state(self, weights: Weights) -> State:
        return State(weights, paper_adamw(0.0, self.weight_decay, self.clip_norm).init(weights))

    def loss(self, weights: Weights, batch: Batch) -> Array:
        model = regressor_binder(self.config)(weights)
        predictions = model(weights["subword_table"], batch.packed, len(batch.targets), batch.seed)
        return summed_mse(predictions, batch.targets)

    def __call__(self, state: State, batch: Batch) -> State:
        """Consumes `state`: its buffers are reused for the result."""
        batch = jax.tree.map(jnp.asarray, batch)
        return self._update(state, jax.grad(self.loss)(state.weights, batch), batch.learning_rate)

    @functools.partial(jax.jit, static_argnums=0, donate_argnums=1)
    def _update(self, state: State, gradients: Weights, learning_rate: Array) -> State:
        optimizer = paper_adamw(learning_rate, self.weight_decay, self.clip_norm)
        updates, moments = optimizer.update(gradients, state.optimizer, state.weights)
        return State(optax.apply_updates(state.weights, updates), moments)
