"""Recorded fixations as a simulated reader's steps, and how likely the network finds them."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from cogjax.readers.gaze import Gaze, Words
from cogjax.readers.network import TARGETS, Choices, Network, must_land, targets_of
from cogjax.readers.recordings import Recording
from cogjax.readers.sampling import LONGEST_MS, SHORTEST_MS

# Analyses drop shorter fixations. On the log scale they lie so far out that they would widen both tails.
_SHORTEST_USUAL_MS = 80


class Steps(NamedTuple):
    gaze: Gaze
    target: Array  # the next word fixated; past the text's last at the end of a trial
    passed: Array  # words that the move flew over in earlier steps
    duration: Array
    trial: Array

    @property
    def fixates(self) -> Array:
        """Whether the step holds a fixation, besides its part of a move."""
        return (self.passed == 0) & ~self.gaze.is_starting

    @property
    def direction(self) -> Array:
        return jnp.sign(self.target - self.gaze.word)


def steps_of(recording: Recording, first_row: int = 0) -> Steps:
    """NumPy arrays. `first_row` is where the recording's words start in the word table."""
    paths = recording.paths
    # Each trial gains a first entry, just before its text, from which its first move starts.
    opens = np.flatnonzero(np.diff(paths.trial, prepend=-1))
    trial = np.insert(paths.trial, opens, paths.trial[opens])
    duration = np.insert(paths.duration, opens, 0).clip(SHORTEST_MS, LONGEST_MS).astype(np.float32)
    first = (first_row + recording.texts.starts[recording.text][trial]).astype(np.int32)
    last = (first + paths.word_counts[trial] - 1).astype(np.int32)
    word = first + np.insert(paths.word.astype(np.int32), opens, -1)
    target = np.where(np.diff(trial, append=-1) == 0, np.roll(word, -1), last + 1)

    stretches = np.maximum(1, -(-np.abs(target - word) // TARGETS))
    move = np.repeat(np.arange(len(word)), stretches)
    passed = TARGETS * (np.arange(len(move)) - (np.cumsum(stretches) - stretches)[move])
    gaze = jax.device_get(_replay(first, last, word))
    moves = {"gaze": gaze, "target": target, "duration": duration, "trial": trial.astype(np.int32)}
    return Steps(**jax.tree.map(lambda column: column[move], moves), passed=passed.astype(np.int32))


@jax.jit
def _replay(first: Array, last: Array, word: Array) -> Gaze:
    def follow(gaze: Gaze, entry: tuple[Array, Array, Array]) -> tuple[Gaze, Gaze]:
        first, last, word = entry
        gaze = jax.lax.cond(word < first, lambda: Gaze.before(first, last), lambda: gaze.moved_to(word))
        return gaze, gaze

    return jax.lax.scan(follow, Gaze.before(first[0], last[0]), (first, last, word))[1]


def move_losses(
    network: Network, words: Words, steps: Steps, traits: Array, choices: Choices
) -> Float[Array, " steps"]:
    """The negative log-likelihood of each step's part of its move."""
    gaze, direction = steps.gaze, steps.direction
    kind = jnp.take_along_axis(jax.nn.log_softmax(choices.kind_logits), direction[:, None] + 1, 1)[:, 0]
    targets = targets_of(gaze, direction, steps.passed)
    odds = network.landing_logits(words, gaze, traits, choices.plan, targets)
    is_met = (direction[None] != 0) & ((steps.target[None] - targets) * direction[None] >= 0)
    is_chosen = is_met & (targets <= gaze.last[None]) & ~must_land(gaze, targets)
    landing = jax.nn.log_sigmoid(jnp.where(targets == steps.target[None], odds, -odds))
    return -jnp.where(steps.fixates, kind, 0) - jnp.where(is_chosen, landing, 0).sum(0)


def duration_losses(steps: Steps, choices: Choices) -> Float[Array, " steps"]:
    """A gamma deviance for the mean, which stays unbiased where durations are not quite log-normal."""
    kind = steps.direction[:, None] + 1
    mean = jnp.take_along_axis(choices.mean_duration, kind, 1)[:, 0]
    deviation = jnp.take_along_axis(choices.log_deviation, kind, 1)[:, 0]
    ratio = steps.duration / mean
    for_mean = (ratio - jnp.log(ratio) - 1) / jax.lax.stop_gradient(deviation) ** 2
    residual = jax.lax.stop_gradient(jnp.log(ratio) + deviation**2 / 2)
    for_deviation = jnp.log(deviation) + (residual / deviation) ** 2 / 2
    is_usual = steps.duration >= _SHORTEST_USUAL_MS
    return jnp.where(steps.fixates, for_mean + for_deviation * is_usual, 0)
