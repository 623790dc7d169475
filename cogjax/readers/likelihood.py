"""How likely the recorded moves are under the simulated readers, and under a baseline."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np

from cogjax.readers.model import Readers, word_table
from cogjax.readers.network import network_binder
from cogjax.readers.recordings import Recording
from cogjax.readers.steps import move_losses, steps_of

_FARTHEST_MOVE = 200  # words; the baseline counts longer moves as this long
_STEPS_AT_ONCE = 32_768


def move_log_likelihood(readers: Readers, recording: Recording) -> float:
    """In nats per move, for the population's average reader. A trial's start and end are moves too."""
    words = jax.device_put(word_table(recording.texts, readers.means(recording.texts) - readers.typical))
    network, steps = (
        network_binder(len(readers.typical))(jax.device_put(readers.weights)),
        steps_of(recording),
    )
    traits = jnp.tile(readers.population.mean.astype(np.float32), (_STEPS_AT_ONCE, 1))
    losses = jax.jit(
        lambda part: move_losses(network, words, part, traits, network.choose(words, part.gaze, traits))
    )
    total = 0.0
    for start in range(0, len(steps.trial), _STEPS_AT_ONCE):
        rows = np.arange(start, start + _STEPS_AT_ONCE)
        part = jax.tree.map(lambda column, rows=rows: column.take(rows, mode="clip"), steps)
        total += np.asarray(losses(part), float)[rows < len(steps.trial)].sum()
    return -total / np.count_nonzero(steps.passed == 0)


def distance_log_likelihood(trained_on: Sequence[Recording], recording: Recording) -> float:
    """The same, for a baseline that knows how often moves span each number of words, and where texts end."""
    bins = 2 * _FARTHEST_MOVE + 1
    shares = np.zeros((2, bins))  # a trial's first move has a distribution of its own
    for other in trained_on:
        is_first, move, _, _ = _moves(other)
        counts = np.bincount(is_first * bins + move, minlength=2 * bins).reshape(2, bins) + 0.5 / bins
        shares += counts / counts.sum(1, keepdims=True)
    at_least = np.cumsum(shares[:, ::-1], 1)[:, ::-1]
    is_first, move, to_start, past_end = _moves(recording)
    chosen = np.where(move == past_end, at_least[is_first, move], shares[is_first, move])
    return float(np.log(chosen / at_least[is_first, to_start]).mean())


def _moves(recording: Recording) -> tuple[np.ndarray, ...]:
    """Whether a move opens its trial; and the bins of its span, and of those to the text's two ends."""
    steps = steps_of(recording)
    moves = jax.tree.map(lambda column: column[steps.passed == 0], steps)
    spans = np.array([moves.target, moves.gaze.first, moves.gaze.last + 1]) - moves.gaze.word
    return moves.gaze.is_starting.astype(int), *(spans.clip(-_FARTHEST_MOVE, _FARTHEST_MOVE) + _FARTHEST_MOVE)
