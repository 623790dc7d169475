"""Running a model over any number of sentences, on all of this host's devices."""

import collections
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import Array

from cogjax.model import runtime
from cogjax.model.packing import BLOCK, Packed, Tokens, fill_batches

_CPU_TOKENS, _ACCELERATOR_TOKENS = 512, 16384  # in one device's share of a batch
# For sentences too long to share a block. Older kernels round such rows differently from whole blocks.
_NARROW = 48 if jax.__version_info__ >= (0, 12) else BLOCK


def on_all_devices(arrays: Any) -> Any:
    """A copy on each local device."""
    return jax.device_put(arrays, _layout())


def shared_among_devices(arrays: Any) -> Any:
    """Each local device gets an equal share of the rows."""
    return jax.device_put(arrays, _layout("rows"))


def run_batches(
    function: Callable[[Array, Packed], Any],
    sentences: Sequence[Tokens],
    subword_vectors: Callable[[np.ndarray], np.ndarray],
) -> Iterator[tuple[list[int], Packed, Any]]:
    """For each batch: which sentences it holds, how they are packed, and what `function` made of them.

    `function` gets a table with one subword vector for each place, and a batch whose ids index it.
    Devices share the rows. While they work on one batch, the caller deals with the one before.
    """
    tokens = _CPU_TOKENS if runtime.on_cpu() else _ACCELERATOR_TOKENS
    started: collections.deque = collections.deque()
    for indices, packed in fill_batches(sentences, tokens, jax.local_device_count(), _NARROW):
        places = np.arange(packed.ids.size, dtype=np.int32).reshape(packed.ids.shape)
        inputs = subword_vectors(packed.ids.ravel()), packed._replace(ids=places)
        started.append((indices, packed, function(*shared_among_devices(inputs))))
        if len(started) > 1:
            yield _finished(*started.popleft())
    if started:
        yield _finished(*started.popleft())


def _finished(indices: list[int], packed: Packed, results: Any) -> tuple[list[int], Packed, Any]:
    return indices, packed, jax.device_get(results)


def _layout(*axes: str) -> NamedSharding:
    return NamedSharding(Mesh(np.array(jax.local_devices()), ("rows",)), PartitionSpec(*axes))
