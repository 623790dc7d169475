"""Settings that hold for a whole process. Only the command line and fine-tuning ask for them."""

import atexit
import ctypes
import functools
import gc
import mmap
import os
import platform
import sys

import platformdirs

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8  # from glibc's malloc.h
_HUGE_PAGE_HEAP_BYTES = 3 << 30
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at Python's default, a tenth of the imports' time goes on collecting


@functools.cache
def tune_process() -> None:
    """Cache compiled programs on disk, use wide vectors, keep freed memory, and start and exit quickly.

    Call it before JAX's first computation, after which XLA no longer reads its settings.
    """
    _enable_compilation_cache()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python spends 0.2 s at exit searching JAX's objects for cycles
    flags = os.environ.get("XLA_FLAGS", "")
    if "xla_cpu_prefer_vector_width" not in flags:
        os.environ["XLA_FLAGS"] = f"{flags} --xla_cpu_prefer_vector_width=512".strip()
    if platform.libc_ver()[0] == "glibc":
        _keep_freed_memory()


def _enable_compilation_cache() -> None:
    folder = str(platformdirs.user_cache_path("cogjax") / "compiled")
    jax = sys.modules.get("jax")
    if jax is None:
        # JAX reads these when it is imported, which a command that needs no model never waits for.
        os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", folder)
        os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
    elif not jax.config.values["jax_compilation_cache_dir"]:
        jax.config.update("jax_compilation_cache_dir", folder)
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


def _keep_freed_memory() -> None:
    """Make glibc reuse XLA's buffers, on huge pages, instead of returning them to the kernel.

    Faulting them in again would cost a quarter of every CPU training step.
    """
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_MAX, 0)
    libc.mallopt(_M_TRIM_THRESHOLD, -1)
    libc.mallopt(_M_ARENA_MAX, 1)
    if _address_space_is_limited():
        return
    # The block is never touched, so it costs no memory; freeing it leaves the advice on the heap.
    libc.valloc.restype = ctypes.c_void_p
    size = ctypes.c_size_t(_HUGE_PAGE_HEAP_BYTES)
    block = ctypes.c_void_p(libc.valloc(size))
    libc.madvise(block, size, mmap.MADV_HUGEPAGE)
    libc.free(block)


def _address_space_is_limited() -> bool:
    """`ulimit -v` and `ulimit -d` count untouched memory too, which mapped files and threads then lack."""
    import resource  # Windows has none

    limits = (resource.RLIMIT_AS, resource.RLIMIT_DATA)
    return any(resource.getrlimit(limit)[0] != resource.RLIM_INFINITY for limit in limits)
