"""Training on several hosts. All of them compute the same states, and only the first one writes."""

import os
import threading

import jax
import numpy as np
import requests
from jax.experimental import multihost_utils

from cogjax_schemas.errors import CogjaxError

_METADATA_SECONDS = 10
_joined = threading.Event()  # a connection that the caller made is the caller's to end


def connect() -> None:
    """Join the other hosts, if there are any. Must come before JAX's first use."""
    if jax.distributed.is_initialized() or not ("JAX_COORDINATOR_ADDRESS" in os.environ or _in_tpu_pod()):
        return
    try:
        count, index = (os.environ.get(name) for name in ("JAX_NUM_PROCESSES", "JAX_PROCESS_ID"))
        jax.distributed.initialize(
            num_processes=int(count) if count else None,
            process_id=int(index) if index else None,
            local_device_ids=[] if _wants_all_devices() else None,
        )
    except (ValueError, RuntimeError) as error:
        raise CogjaxError(
            f"Could not join the other hosts: {error} Check JAX_COORDINATOR_ADDRESS, JAX_NUM_PROCESSES and "
            "JAX_PROCESS_ID, and start each training in a new process."
        ) from None
    # Only the first host writes this cache. It would then skip compilations in which the others wait for it.
    jax.config.update("jax_enable_compilation_cache", False)
    _joined.set()


def disconnect() -> None:
    """Part from the hosts that `connect` joined. All call this before the first goes on alone.

    A host that simply exits waits five minutes for the rest, and JAX then kills those that are still at work.
    """
    if _joined.is_set():
        multihost_utils.sync_global_devices("cogjax disconnects")
        jax.distributed.shutdown()
        _joined.clear()


def is_writer() -> bool:
    return jax.process_index() == 0


def writers_value(value: float) -> float:
    """Hosts may round differently, and must still stop at the same step."""
    return float(multihost_utils.broadcast_one_to_all(np.float32(value)))


def check_agreement(*numbers: int) -> None:
    gathered = np.reshape(multihost_utils.process_allgather(np.array(numbers, np.int32)), (-1, len(numbers)))
    if (gathered != gathered[0]).any():
        raise CogjaxError("The hosts see different states of the run. Put --run on a disk that they share.")


def _in_tpu_pod() -> bool:
    """Looks where JAX does: Kubernetes lists the hosts in the environment, and a TPU VM in its metadata."""
    environment = os.environ
    hosts = environment.get("TPU_PROCESS_ADDRESSES") or environment.get("TPU_WORKER_HOSTNAMES")
    # Importing JAX sets the first where it finds a TPU, and the second where it does not.
    on_tpu_vm = "TPU_ML_PLATFORM" in environment and "TPU_SKIP_MDS_QUERY" not in environment
    if on_tpu_vm and not hosts:
        hosts = _instance_attribute("worker-network-endpoints")
    has_several_slices = environment.get("MEGASCALE_NUM_SLICES", "1") != "1"
    return "," in (hosts or "") or has_several_slices


def _instance_attribute(name: str) -> str | None:
    server = os.environ.get("GCE_METADATA_IP", "metadata.google.internal")
    url = f"http://{server}/computeMetadata/v1/instance/attributes/{name}"
    try:
        answer = requests.get(url, headers={"Metadata-Flavor": "Google"}, timeout=_METADATA_SECONDS)
    except requests.RequestException as error:
        raise CogjaxError(
            f"Could not ask this TPU VM whether it is part of a pod ({type(error).__name__}). "
            "If it is not, set TPU_SKIP_MDS_QUERY=1."
        ) from None
    return answer.text if answer.ok else None


def _wants_all_devices() -> bool:
    """Under Slurm and Open MPI, JAX gives a process one GPU, even if it is the only one on its host.

    An empty list of devices keeps it from choosing.
    """
    environment = os.environ
    tasks, nodes = environment.get("SLURM_NTASKS"), environment.get("SLURM_STEP_NUM_NODES")
    alone_in_slurm = tasks is not None and tasks == nodes
    alone_in_mpi = environment.get("OMPI_COMM_WORLD_LOCAL_SIZE") == "1"
    return (alone_in_slurm or alone_in_mpi) and "JAX_LOCAL_DEVICE_IDS" not in environment
