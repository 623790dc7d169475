"""The network: which kind of move ends a fixation, how long it lasts, and where the move lands.

A move that leaves the word meets the words in its direction one by one, and lands on each or flies on. So
nothing that lies beyond a word can change whether it is skipped, and texts may have any length.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from cogjax.model.layers import Dense, Weights, binder
from cogjax.readers.gaze import (
    GAZE_INPUTS,
    TARGET_INPUTS,
    Gaze,
    Words,
    gaze_inputs,
    target_inputs,
    word_inputs,
)
from cogjax.readers.texts import FACTS
from cogjax.readers.traits import HABITS

REGRESS, REFIXATE, ADVANCE = range(3)  # a kind of move is its direction plus 1
TARGETS = 2  # words scored at once; a longer move takes further steps
_HIDDEN, _TARGET_HIDDEN = 64, 32
_TYPICAL_DURATION = 210.0
_IMPOSSIBLE = -1e4


class Choices(NamedTuple):
    kind_logits: Float[Array, "steps 3"]
    mean_duration: Float[Array, "steps 3"]  # by the kind of move that ends the fixation
    log_deviation: Float[Array, "steps 3"]  # the standard deviation of the duration's logarithm
    plan: Float[Array, "steps hidden"]  # what the landing needs to know of the fixation


class Network(nnx.Module):
    def __init__(self, measures: int) -> None:
        per_word = len(FACTS) + measures + len(HABITS)
        dense = functools.partial(Dense, precision="float32", inputs_first=True)
        self.fixation = dense(per_word + GAZE_INPUTS, _HIDDEN)
        self.hidden = dense(_HIDDEN, _HIDDEN)
        self.choices = dense(_HIDDEN, 9)
        self.plan = dense(_HIDDEN, _TARGET_HIDDEN)
        self.target = dense(per_word + TARGET_INPUTS, _TARGET_HIDDEN)
        self.landing = dense(_TARGET_HIDDEN, 1)

    def choose(self, words: Words, gaze: Gaze, traits: Float[Array, "steps traits"]) -> Choices:
        inputs = jnp.concatenate([word_inputs(words, gaze, gaze.word, traits), gaze_inputs(words, gaze)], -1)
        hidden = jax.nn.relu(self.fixation(inputs))
        hidden = hidden + jax.nn.relu(self.hidden(hidden))
        kind, mean, deviation = jnp.split(self.choices(hidden), 3, axis=-1)
        cannot_regress = (gaze.word <= gaze.first)[:, None] & (jnp.arange(3) == REGRESS)[None]
        # Unbounded, a rare state would give absurd times.
        return Choices(
            jnp.where(cannot_regress, _IMPOSSIBLE, kind),
            _TYPICAL_DURATION * jnp.exp(2 * jnp.tanh(mean / 4)),
            0.15 + 0.5 * jax.nn.sigmoid(deviation),
            self.plan(hidden),
        )

    def landing_logits(
        self, words: Words, gaze: Gaze, traits: Array, plan: Array, targets: Int[Array, "targets steps"]
    ) -> Float[Array, "targets steps"]:
        """The log odds of landing on each target, for a move that has come that far."""

        def inputs_of(target: Array) -> Array:
            parts = [word_inputs(words, gaze, target, traits), target_inputs(words, gaze, target)]
            return jnp.concatenate(parts, -1)

        inputs = jax.vmap(inputs_of)(targets)
        hidden = self.target(inputs.reshape(targets.size, -1)).reshape(*targets.shape, -1)
        hidden = jax.nn.relu(hidden + plan[None])
        return self.landing(hidden.reshape(targets.size, -1)).reshape(targets.shape)


def targets_of(gaze: Gaze, direction: Array, passed: Array) -> Int[Array, "targets steps"]:
    """The next words of a move that has already flown over `passed` words."""
    return gaze.word[None] + direction[None] * (passed[None] + 1 + jnp.arange(TARGETS)[:, None])


def must_land(gaze: Gaze, targets: Array) -> Bool[Array, "targets steps"]:
    """A regression stops at the first word, and no trial is without a fixation."""
    at_start = (targets == gaze.first[None]) & (targets < gaze.word[None])
    return at_start | ((targets == gaze.last[None]) & gaze.is_starting[None])


@functools.cache
def network_binder(measures: int) -> Callable[[Weights], Network]:
    return binder(Network(measures))
