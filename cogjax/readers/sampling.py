"""Running the network over many trials at once.

Each lane reads one trial after another, so that none waits for a slow reader. Every random number is a hash
of the trial's key and of how far it has come. A trial therefore depends on no other, and two texts with one
key fall into step again at each new word.
"""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, UInt32

from cogjax.model.dropout import mix
from cogjax.readers.gaze import Gaze, Words
from cogjax.readers.network import ADVANCE, REFIXATE, REGRESS, TARGETS, Network, must_land, targets_of

TRIALS = 16_384  # in one queue
SHORTEST_MS, LONGEST_MS = 40, 2000
_STEPS = 32  # between two visits to the host
_FEW_LANES, _MANY_LANES = 64, 512
# After so many refixations or detours without a new word, a reader moves on. So every trial ends.
_PATIENCE = 100
_REFIXATION, _REGRESSION, _DURATION, _NEW_WORD, _OLD_WORD, _TRAITS = range(6)  # what a random number is for


class Queue(NamedTuple):
    """The trials to read, padded to `TRIALS`."""

    first: Int[Array, " trials"]
    last: Int[Array, " trials"]
    key: UInt32[Array, " trials"]
    traits: Float[Array, "trials traits"]
    length: Int[Array, ""]


class Fixations(NamedTuple):
    """Arrays of JAX within a run, and of NumPy after it."""

    trial: Any  # -1 for a step without a fixation
    number: Any  # within the trial
    word: Any
    duration: Any
    expected_duration: Any


class _Lanes(NamedTuple):
    trial: Array
    fixations: Array  # so far in the trial
    gaze: Gaze
    direction: Array  # of a move that is still in flight, or else 0
    passed: Array  # words that it has flown over


@jax.jit
def keys_and_deviates(seed: Array, reader: Array, stream: Array, traits: Array) -> tuple[Array, Array]:
    """Each trial's key, and for each of `traits` a standard normal value that only its reader decides."""
    person = mix(mix(seed, 0), reader)
    deviates = _normal(mix(mix(person, _TRAITS)[:, None], traits[None]))
    return mix(mix(person, 0), stream), deviates


def sample(network: Network, words: Words, queue: Queue, spread: float) -> Fixations:
    """The fixations of all trials as NumPy arrays, in order. `spread` scales the deviation of durations."""
    trials = int(queue.length)
    trial = np.arange(_FEW_LANES if trials <= 2 * _FEW_LANES else _MANY_LANES, dtype=np.int32)
    queue, waiting = jax.device_put(queue), np.int32(len(trial))
    lanes, parts = _begin(queue, trial), []
    while np.min(np.asarray(lanes.trial)) < trials:
        lanes, waiting, steps = _run(network, words, queue, np.float32(spread), lanes, waiting)
        parts.append(jax.device_get(steps))
    steps = Fixations(*(np.concatenate(column).ravel() for column in zip(*parts, strict=True)))
    kept = np.flatnonzero(steps.trial >= 0)
    trial = steps.trial[kept]
    counts = np.bincount(trial, minlength=trials)
    order = np.empty_like(kept)
    order[(np.cumsum(counts) - counts)[trial] + steps.number[kept]] = kept
    return Fixations(*(column[order] for column in steps))


@jax.jit
def _begin(queue: Queue, trial: Array) -> _Lanes:
    zero = jnp.zeros_like(trial)
    return _Lanes(trial, zero, Gaze.before(queue.first[trial], queue.last[trial]), zero + 1, zero)


@jax.jit
def _run(
    network: Network, words: Words, queue: Queue, spread: Array, lanes: _Lanes, waiting: Array
) -> tuple[_Lanes, Array, Fixations]:
    """`waiting` is the next trial of the queue."""

    def step(carry: tuple[_Lanes, Array], _: None) -> tuple[tuple[_Lanes, Array], Fixations]:
        lanes, waiting = carry
        lanes, fixations, ended = _step(network, words, queue, spread, lanes)
        fresh = _begin(queue, jnp.minimum(waiting + jnp.cumsum(ended) - 1, queue.length))
        lanes = jax.tree.map(functools.partial(jnp.where, ended), fresh, lanes)
        return (lanes, waiting + ended.sum()), fixations

    (lanes, waiting), fixations = jax.lax.scan(step, (lanes, waiting), length=_STEPS)
    return lanes, waiting, fixations


def _step(
    network: Network, words: Words, queue: Queue, spread: Array, lanes: _Lanes
) -> tuple[_Lanes, Fixations, Array]:
    """One fixation and the move that ends it, or one more stretch of a long move."""
    gaze, key, traits = lanes.gaze, queue.key[lanes.trial], queue.traits[lanes.trial]
    choices = network.choose(words, gaze, traits)
    visit_key = mix(mix(key, words.place[jnp.maximum(gaze.farthest, gaze.first)]), gaze.detours)

    kind = _kind(choices.kind_logits, gaze, visit_key)
    mean = jnp.take_along_axis(choices.mean_duration, kind[:, None], 1)[:, 0]
    deviation = spread * jnp.take_along_axis(choices.log_deviation, kind[:, None], 1)[:, 0]
    noise = _normal(mix(mix(visit_key, _DURATION), gaze.refixations))
    duration = jnp.clip(mean * jnp.exp(deviation * noise - deviation**2 / 2), SHORTEST_MS, LONGEST_MS)
    fixates = lanes.direction == 0
    trial = jnp.where(fixates & (lanes.trial < queue.length), lanes.trial, -1)
    fixations = Fixations(trial, lanes.fixations, gaze.word - gaze.first, jnp.round(duration), mean)

    direction = jnp.where(fixates, kind - 1, lanes.direction)
    targets = targets_of(gaze, direction, lanes.passed)
    odds = network.landing_logits(words, gaze, traits, choices.plan, targets)
    # A word beyond the farthest is met only once, so its number need not depend on the way there.
    is_new = targets > gaze.farthest[None]
    landing_key = jnp.where(is_new, mix(~key, _NEW_WORD)[None], mix(visit_key, _OLD_WORD)[None])
    lands = _uniform(mix(landing_key, words.place[targets])) < jax.nn.sigmoid(odds)
    stops = lands | must_land(gaze, targets) | (targets > gaze.last[None])
    arrives = (direction == 0) | stops.any(0)
    target = gaze.word + direction * (lanes.passed + 1 + stops.argmax(0))

    lanes = _Lanes(
        lanes.trial,
        lanes.fixations + fixates,
        jax.tree.map(functools.partial(jnp.where, arrives), gaze.moved_to(target), gaze),
        jnp.where(arrives, 0, direction),
        jnp.where(arrives, 0, lanes.passed + TARGETS),
    )
    return lanes, fixations, arrives & (target > gaze.last)


def _kind(logits: Array, gaze: Gaze, visit_key: Array) -> Array:
    """Two draws, so that one more refixation in one condition does not change which way it then goes."""
    refixates = (
        _uniform(mix(mix(visit_key, _REFIXATION), gaze.refixations)) < jax.nn.softmax(logits)[:, REFIXATE]
    )
    regresses = _uniform(mix(visit_key, _REGRESSION)) < jax.nn.sigmoid(
        logits[:, REGRESS] - logits[:, ADVANCE]
    )
    leaving = jnp.where(regresses & (gaze.detours < _PATIENCE), REGRESS, ADVANCE)
    return jnp.where(refixates & (gaze.refixations < _PATIENCE), REFIXATE, leaving)


def _uniform(bits: Array) -> Array:
    """Strictly between 0 and 1: 23 bits and a half are exact in float32."""
    return ((bits >> 9).astype(jnp.float32) + 0.5) / 2**23


def _normal(bits: Array) -> Array:
    return np.float32(np.sqrt(2)) * jax.lax.erf_inv(2 * _uniform(bits) - 1)
