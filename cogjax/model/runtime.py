"""What JAX runs on here, and the number formats that suit it."""

from pathlib import Path

import jax

from cogjax_schemas.errors import CogjaxError

PRECISIONS = ("bfloat16", "float32")


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def resolve_precision(precision: str = "auto") -> str:
    """The format of matrix products: bfloat16 where the hardware has it, since emulating it is slower."""
    if precision in PRECISIONS:
        return precision
    if precision == "int8":
        raise CogjaxError("int8 is only for a frozen encoder. Choose auto, bfloat16 or float32.")
    if precision != "auto":
        raise CogjaxError(f"Unknown precision {precision!r}. Choose auto, bfloat16 or float32.")
    return "bfloat16" if _has_bfloat16() else "float32"


def inference_precision(precision: str = "auto") -> str:
    """The format of a frozen encoder's products, for which int8 is a third choice."""
    if precision == "auto":
        return "int8" if _int8_is_fastest() else resolve_precision()
    if precision not in ("int8", *PRECISIONS):
        raise CogjaxError(f"Unknown precision {precision!r}. Choose auto, int8, bfloat16 or float32.")
    return precision


def describe_devices() -> str:
    return f"{jax.device_count()} x {jax.devices()[0].device_kind}"


def compilation_cache() -> str | None:
    return jax.config.values["jax_compilation_cache_dir"]


def _int8_is_fastest() -> bool:
    """Only where that has been measured: on AMD's CPUs, with the kernels that JAX has from 0.12 on."""
    return on_cpu() and jax.__version_info__ >= (0, 12) and {"AuthenticAMD", "avx2"} <= _cpu_flags()


def _has_bfloat16() -> bool:
    if on_cpu():
        return "avx512_bf16" in _cpu_flags()
    # NVIDIA gives a number such as "8.0", ROCm a name such as "gfx90a", and a TPU nothing.
    capability = str(getattr(jax.local_devices()[0], "compute_capability", ""))
    if capability.startswith("gfx"):
        return not capability.startswith(("gfx8", "gfx900", "gfx906", "gfx10"))  # before CDNA and RDNA 3
    major = capability.partition(".")[0]
    return not major.isdecimal() or int(major) >= 8


def _cpu_flags() -> set[str]:
    cpu_info = Path("/proc/cpuinfo")
    return set(cpu_info.read_text().split()) if cpu_info.exists() else set()
