"""How JAX is set up on this machine: number format, compiler options, caches."""

import ctypes
import mmap
import os
import platform
from pathlib import Path

import jax
import platformdirs

from cogjax_schemas.errors import CogjaxError

PRECISIONS = ("bfloat16", "float32")
_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8  # from glibc's malloc.h
_HUGE_PAGE_HEAP_BYTES = 3 << 30


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def resolve_precision(precision: str = "auto") -> str:
    """The format of matrix products: bfloat16 where the hardware has it, since emulating it is slower."""
    if precision in PRECISIONS:
        return precision
    if precision != "auto":
        raise CogjaxError(f"Unknown precision {precision!r}. Choose auto, bfloat16 or float32.")
    if on_cpu():
        cpu_info = Path("/proc/cpuinfo")
        native = cpu_info.exists() and "avx512_bf16" in cpu_info.read_text()
    else:
        native = float(getattr(jax.local_devices()[0], "compute_capability", 8)) >= 8
    return "bfloat16" if native else "float32"


def describe_devices() -> str:
    return f"{jax.device_count()} x {jax.devices()[0].device_kind}"


def compilation_cache() -> str:
    return jax.config.values["jax_compilation_cache_dir"]


def _enable_compilation_cache() -> None:
    if not compilation_cache():
        jax.config.update(
            "jax_compilation_cache_dir", str(platformdirs.user_cache_path("cogjax") / "compiled")
        )
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


def _keep_freed_memory() -> None:
    """Make glibc reuse XLA's buffers, on huge pages, instead of returning them to the kernel.

    Faulting them in again would cost a quarter of every CPU training step.
    """
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_MAX, 0)
    libc.mallopt(_M_TRIM_THRESHOLD, -1)
    libc.mallopt(_M_ARENA_MAX, 1)
    # The block is never touched, so it costs no memory; freeing it leaves the advice on the heap.
    libc.valloc.restype = ctypes.c_void_p
    size = ctypes.c_size_t(_HUGE_PAGE_HEAP_BYTES)
    block = ctypes.c_void_p(libc.valloc(size))
    libc.madvise(block, size, mmap.MADV_HUGEPAGE)
    libc.free(block)


# At import, because none of this has an effect once XLA has started.
_enable_compilation_cache()
if "xla_cpu_prefer_vector_width" not in (_flags := os.environ.get("XLA_FLAGS", "")):
    os.environ["XLA_FLAGS"] = f"{_flags} --xla_cpu_prefer_vector_width=512".strip()
if platform.libc_ver()[0] == "glibc":
    _keep_freed_memory()
