"""Where a reader is in a trial, and what the network is told about it.

Recorded and simulated fixations pass through the same `Gaze.moved_to`, so the network meets in simulation
the states that it learned from. Words are rows of one table that holds all texts.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, UInt32

GAZE_INPUTS, TARGET_INPUTS = 17, 11  # the columns of `gaze_inputs` and `target_inputs`
_REMEMBERED = 32  # words up to the farthest one; any before those count as seen


class Words(NamedTuple):
    """A row for each word."""

    facts: Float[Array, "words facts"]
    means: Float[Array, "words measures"]  # predicted, on their linear scales, less their typical values
    start: Int[Array, " words"]  # in columns of print
    width: Int[Array, " words"]
    place: Int[Array, " words"]


class Gaze(NamedTuple):
    """Before a trial's first fixation, `word` and `farthest` are the row before its text."""

    first: Int[Array, "..."]  # the text's first word
    last: Int[Array, "..."]
    word: Int[Array, "..."]
    launch: Int[Array, "..."]  # the word from which it was entered
    farthest: Int[Array, "..."]
    seen: UInt32[Array, "..."]  # bit i says whether the word i before the farthest has been fixated
    is_revisit: Bool[Array, "..."]
    refixations: Int[Array, "..."]  # since the word was entered
    detours: Int[Array, "..."]  # moves between words since the farthest one was reached

    @staticmethod
    def before(first: Array, last: Array) -> "Gaze":
        zero = jnp.zeros_like(first)
        outside = first - 1
        return Gaze(first, last, outside, outside, outside, zero.astype(jnp.uint32), zero > 0, zero, zero)

    @property
    def is_starting(self) -> Array:
        return self.word < self.first

    def has_seen(self, word: Array) -> Array:
        behind = self.farthest - word
        bit = (self.seen >> jnp.clip(behind, 0, _REMEMBERED - 1).astype(jnp.uint32)) & 1
        return (behind >= _REMEMBERED) | ((behind >= 0) & (bit == 1))

    def moved_to(self, word: Array) -> "Gaze":
        stays, farthest = word == self.word, jnp.maximum(self.farthest, word)
        # XLA defines a shift past the last bit as 0.
        seen = self.seen << (farthest - self.farthest).astype(jnp.uint32)
        return self._replace(
            word=word,
            launch=jnp.where(stays, self.launch, self.word),
            farthest=farthest,
            seen=seen | (jnp.uint32(1) << (farthest - word).astype(jnp.uint32)),
            is_revisit=jnp.where(stays, self.is_revisit, self.has_seen(word)),
            refixations=jnp.where(stays, self.refixations + 1, 0),
            detours=jnp.where(word > self.farthest, 0, self.detours + ~stays),
        )


def word_inputs(words: Words, gaze: Gaze, word: Array, traits: Array) -> Array:
    """A word's facts, this reader's means for it, and the reader's habits.

    Frequency and the neighbours' means are left out on purpose. With them, the network could tell a hard word
    from a slow reader, and would follow only two thirds of what the word model predicts.
    """
    word = jnp.clip(word, gaze.first, gaze.last)
    constants, habits = jnp.split(traits, [words.means.shape[1]], axis=-1)
    return jnp.concatenate([words.facts[word], words.means[word] + constants, habits], -1)


def gaze_inputs(words: Words, gaze: Gaze) -> Array:
    came_by, behind = gaze.word - gaze.launch, gaze.farthest - gaze.word
    letters = _log_letters(words, gaze, gaze.launch, gaze.word)
    return _stack(
        gaze.is_starting,
        gaze.detours == 0,
        gaze.detours == 1,
        _log_count(gaze.detours),
        gaze.refixations > 0,
        _log_count(gaze.refixations),
        gaze.is_revisit,
        came_by < 0,
        came_by > 1,
        letters * (came_by > 0),
        letters * (came_by < 0),
        behind == 0,
        behind == 1,
        _log_count(behind),
        gaze.has_seen(gaze.word - 1),
        gaze.has_seen(gaze.word + 1),
        gaze.farthest == gaze.last,
    )


def target_inputs(words: Words, gaze: Gaze, target: Array) -> Array:
    distance = jnp.abs(target - gaze.word)
    is_forward, letters = target > gaze.word, _log_letters(words, gaze, gaze.word, target)
    return _stack(
        is_forward,
        distance == 1,
        distance == 2,
        _log_count(distance),
        letters * is_forward,
        letters * ~is_forward,
        gaze.has_seen(target),
        target == gaze.launch,
        target == gaze.farthest,
        target > gaze.farthest,
        target == gaze.farthest + 1,
    )


def _log_letters(words: Words, gaze: Gaze, origin: Array, target: Array) -> Array:
    """The distance between two words' centres, as 0 for a saccade of the usual size."""
    origin, target = jnp.clip(origin, gaze.first, gaze.last), jnp.clip(target, gaze.first, gaze.last)
    letters = words.start[target] - words.start[origin] + (words.width[target] - words.width[origin]) / 2
    return 2 * jnp.log(jnp.clip(jnp.abs(letters), 2, 100) / 8)


def _log_count(count: Array) -> Array:
    return jnp.log(1.0 + jnp.minimum(count, 30))


def _stack(*columns: Array) -> Array:
    return jnp.stack([column.astype(jnp.float32) for column in jnp.broadcast_arrays(*columns)], -1)
