"""Training on several hosts. All of them compute the same states, and only the first one writes."""

import os

import jax
import numpy as np
from jax.experimental import multihost_utils

from cogjax_schemas.errors import CogjaxError


def connect() -> None:
    """Join the other hosts, if the environment names any. Must come before JAX's first use."""
    in_tpu_pod = "," in os.environ.get("TPU_WORKER_HOSTNAMES", "")
    if ("JAX_COORDINATOR_ADDRESS" in os.environ or in_tpu_pod) and not jax.distributed.is_initialized():
        count, index = (os.environ.get(name) for name in ("JAX_NUM_PROCESSES", "JAX_PROCESS_ID"))
        jax.distributed.initialize(
            num_processes=int(count) if count else None, process_id=int(index) if index else None
        )


def is_writer() -> bool:
    return jax.process_index() == 0


def writers_value(value: float) -> float:
    """Hosts may round differently, and must still stop at the same step."""
    return float(multihost_utils.broadcast_one_to_all(np.float32(value)))


def check_agreement(*numbers: int) -> None:
    gathered = np.reshape(multihost_utils.process_allgather(np.array(numbers, np.int32)), (-1, len(numbers)))
    if (gathered != gathered[0]).any():
        raise CogjaxError("The hosts see different states of the run. Put --run on a disk that they share.")
