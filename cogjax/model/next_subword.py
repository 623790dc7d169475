"""From a decoder's states to probabilities, a slice of the vocabulary at a time."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from cogjax.model.batching import on_all_devices, shared_among_devices
from cogjax.model.layers import einsum

_SUBWORDS_AT_ONCE = 1024
_ROW_STEP = 128  # rows are padded to a multiple, as each number of them is compiled


class LogProbabilities(NamedTuple):
    target: np.ndarray  # (places,)
    groups: np.ndarray  # (places, groups): that the next subword is any of a group's


class NextSubword:
    """`table` has each subword's output vector, and `groups` (subwords, groups) says which it belongs to.

    `table` is changed in place, since it can take gigabytes.
    """

    def __init__(self, table: np.ndarray, groups: np.ndarray, precision: str) -> None:
        # Adding to all logits changes no probability. GPT-2's lie near -100, where rounding costs most.
        table -= table.mean(0, dtype=np.float64).astype(np.float32)
        with_all = np.column_stack([np.ones(len(table)), groups]).astype(np.float32)
        self._table, self._groups = on_all_devices(
            (_in_slices(table).astype(precision, copy=False), _in_slices(with_all))
        )

    def __call__(self, states: np.ndarray, targets: np.ndarray) -> LogProbabilities:
        padding = -len(states) % (_ROW_STEP * jax.local_device_count())
        padded = np.pad(states, [(0, padding), (0, 0)]), np.pad(targets, (0, padding))
        results = _log_probabilities(self._table, self._groups, *shared_among_devices(padded))
        return LogProbabilities(*(np.asarray(result)[: len(states)] for result in results))


def _in_slices(rows: np.ndarray) -> np.ndarray:
    """The rows that fill up the last slice are zeros, and so belong to no group."""
    padded = np.pad(rows, [(0, -len(rows) % _SUBWORDS_AT_ONCE), (0, 0)])
    return padded.reshape(-1, _SUBWORDS_AT_ONCE, rows.shape[1])


@jax.jit
def _log_probabilities(
    table: Float[Array, "slices subwords size"],
    groups: Float[Array, "slices subwords groups"],
    states: Float[Array, "places size"],
    targets: Array,
) -> tuple[Array, Array]:
    states = states.astype(table.dtype)

    def log_masses(vectors_and_groups: tuple[Array, Array]) -> Array:
        vectors, members = vectors_and_groups
        logits = einsum("pd,sd->ps", states, vectors)
        top = logits.max(-1, keepdims=True)
        return top + jnp.log(einsum("ps,sg->pg", jnp.exp(logits - top), members))

    masses = jax.nn.logsumexp(jax.lax.map(log_masses, (table, groups)), axis=0)
    target_vectors = table.reshape(-1, table.shape[-1])[targets]
    target_logits = (states.astype(jnp.float32) * target_vectors.astype(jnp.float32)).sum(-1)
    return target_logits - masses[:, 0], masses[:, 1:] - masses[:, :1]
