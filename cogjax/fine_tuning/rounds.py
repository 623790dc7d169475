"""Taking the steps between two validations, in the way that suits the hardware."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import Array

from cogjax.fine_tuning.step import Batch, State, Step
from cogjax.model import runtime
from cogjax.model.packing import widen

Report = Callable[[int], Any]  # told how many steps were just taken
_WIDTH_STEP = 64
# Weights, two moments, their stacked copies, gradients, the best weights, and activations.
_BYTES_PER_PARAMETER = 56
_ASSUMED_MEMORY = 8e9


class StepByStep:
    """For one CPU, where a step takes far longer than its dispatch, and padding is the cost to avoid."""

    def __init__(self, step: Step) -> None:
        self._step = step

    def folds_at_once(self, parameters: int) -> int:
        return 1

    def __call__(self, states: list[State], rounds: Sequence[list[Batch]], report: Report) -> list[State]:
        for batch in rounds[0]:
            states = [jax.block_until_ready(self._step(states[0], batch))]
            report(1)
        return states


class AllAtOnce:
    """For accelerators, where dispatch is the cost: one call takes a whole round for several folds.

    Devices share each batch's rows. Every call has the same shapes unless a wider batch turns up.
    """

    def __init__(self, step: Step, round_length: int) -> None:
        self._step, self._length, self._width = step, round_length, 0
        self._mesh = Mesh(np.array(jax.devices()), ("rows",))

    def folds_at_once(self, parameters: int) -> int:
        memory = (jax.local_devices()[0].memory_stats() or {}).get("bytes_limit", _ASSUMED_MEMORY)
        return max(1, int(memory / (_BYTES_PER_PARAMETER * parameters)))

    def __call__(self, states: list[State], rounds: Sequence[list[Batch]], report: Report) -> list[State]:
        batches, active = self.stack(rounds)
        spread = Batch(
            self._place(batches.packed, None, None, "rows"),
            *self._place((batches.targets, batches.seed, batches.learning_rate)),
        )
        replicated = NamedSharding(self._mesh, PartitionSpec())
        results = take_rounds(self._step, replicated, self._place(states), spread, self._place(active))
        states = jax.block_until_ready(jax.tree.map(lambda array: array.addressable_data(0), results))
        report(int(active.sum()))
        return states

    def stack(self, rounds: Sequence[list[Batch]]) -> tuple[Batch, np.ndarray]:
        """Arrays of shape (steps, folds, ...), and which of those steps are real."""
        real = [batch for batches in rounds for batch in batches]
        widest = max(batch.packed.ids.shape[1] for batch in real)
        self._width = max(self._width, _WIDTH_STEP * math.ceil(widest / _WIDTH_STEP))
        places = [(batches, step) for step in range(self._length) for batches in rounds]
        chosen = [batches[step] if step < len(batches) else real[0] for batches, step in places]
        chosen = [batch._replace(packed=widen(batch.packed, self._width)) for batch in chosen]
        shape = (self._length, len(rounds))
        stacked = jax.tree.map(lambda *arrays: np.reshape(arrays, shape + arrays[0].shape), *chosen)
        return stacked, np.reshape([step < len(batches) for batches, step in places], shape)

    def _place(self, tree: Any, *axes: str | None) -> Any:
        sharding = NamedSharding(self._mesh, PartitionSpec(*axes))
        if jax.process_count() == 1:
            return jax.device_put(tree, sharding)
        # device_put would send every array to every host, to check that they hold the same.
        return jax.tree.map(lambda x: jax.make_array_from_callback(x.shape, sharding, x.__getitem__), tree)


@functools.partial(jax.jit, static_argnums=(0, 1), donate_argnums=2)
def take_rounds(
    step: Step, layout: NamedSharding, states: list[State], batches: Batch, active: Array
) -> list[State]:
    def take(state: State, batch: Batch, real: Array) -> State:
        return jax.tree.map(functools.partial(jnp.where, real), step(state, batch), state)

    stacked = jax.tree.map(lambda *arrays: jnp.stack(arrays), *states)
    stacked, _ = jax.lax.scan(
        lambda state, now: (jax.vmap(take)(state, *now), None), stacked, (batches, active)
    )
    stacked = jax.lax.with_sharding_constraint(stacked, layout)
    return [jax.tree.map(lambda array: array[fold], stacked) for fold in range(len(states))]  # noqa: B023


Runner = StepByStep | AllAtOnce


def choose_runner(step: Step, round_length: int) -> Runner:
    return StepByStep(step) if runtime.on_cpu() and jax.device_count() == 1 else AllAtOnce(step, round_length)
