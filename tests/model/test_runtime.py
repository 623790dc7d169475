"""The process, the number formats and the advice, on mocked hardware."""

import os
import platform
import shutil
import subprocess
import sys
from types import SimpleNamespace

import jax
import pytest

from cogjax import CogjaxError
from cogjax.model import devices, runtime


def output_of(script, **environment):
    # Other tests may have tuned this process, whose children would inherit that.
    plain = {name: value for name, value in os.environ.items() if not name.startswith(("JAX_", "XLA_"))}
    command = [sys.executable, "-c", script]
    return subprocess.run(
        command, env=plain | environment, capture_output=True, text=True, check=True
    ).stdout.split()


@pytest.mark.slow
def test_importing_the_model_leaves_the_process_alone():
    script = """
import os, sys
import cogjax.model.process, cogjax.model.spans
print("jax" in sys.modules)
import cogjax.model.surprisal, cogjax.model.word_states, cogjax.fine_tuning.schedule
print(os.environ.get("XLA_FLAGS"), cogjax.model.runtime.compilation_cache())
"""
    assert output_of(script) == ["False", "None", "None"]


@pytest.mark.slow
@pytest.mark.parametrize("first", ["", "import jax"])
def test_tuning_works_before_and_after_importing_jax_and_only_once(first):
    script = f"""
{first}
import os
from cogjax.model.process import tune_process
tune_process()
tune_process()
import jax
print(os.environ["XLA_FLAGS"], os.path.basename(jax.config.values["jax_compilation_cache_dir"]))
"""
    found = output_of(script, XLA_FLAGS="--xla_cpu_enable_fast_math=false")
    assert found == ["--xla_cpu_enable_fast_math=false", "--xla_cpu_prefer_vector_width=512", "compiled"]


@pytest.mark.slow
@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Only glibc's allocator is tuned")
def test_tuning_leaves_a_limited_address_space_free():
    script = """
import mmap, resource
from cogjax.model.process import tune_process
resource.setrlimit(resource.RLIMIT_AS, (4_000_000 * 1024,) * 2)
tune_process()
print(len(mmap.mmap(-1, 2 << 30, mmap.MAP_PRIVATE, mmap.PROT_READ)) >> 30)
"""
    assert output_of(script) == ["2"]


@pytest.mark.parametrize(
    ("capability", "expected"),
    [
        ("7.5", "float32"),
        ("8.0", "bfloat16"),
        ("12.0", "bfloat16"),
        ("gfx906", "float32"),
        ("gfx1030", "float32"),
        ("gfx90a", "bfloat16"),
        ("gfx942", "bfloat16"),
        (None, "bfloat16"),
    ],
)
def test_an_accelerator_gets_bfloat16_if_it_has_it(monkeypatch, capability, expected):
    device = SimpleNamespace(compute_capability=capability) if capability else SimpleNamespace()
    monkeypatch.setattr(runtime, "on_cpu", lambda: False)
    monkeypatch.setattr(jax, "local_devices", lambda: [device])
    assert (runtime.resolve_precision(), runtime.inference_precision()) == (expected, expected)


@pytest.mark.parametrize(
    ("flags", "version", "expected"),
    [
        ("AuthenticAMD avx2", (0, 12, 0), "int8"),
        ("AuthenticAMD avx2 avx512_bf16", (0, 12, 0), "int8"),
        ("AuthenticAMD avx2 avx512_bf16", (0, 10, 2), "bfloat16"),
        ("AuthenticAMD avx2", (0, 10, 2), "float32"),
        ("GenuineIntel avx2", (0, 12, 0), "float32"),
    ],
)
def test_a_cpu_gets_int8_only_where_it_is_known_to_be_fastest(monkeypatch, flags, version, expected):
    monkeypatch.setattr(runtime, "on_cpu", lambda: True)
    monkeypatch.setattr(runtime, "_cpu_flags", lambda: set(flags.split()))
    monkeypatch.setattr(jax, "__version_info__", version)
    assert runtime.inference_precision() == expected


def test_a_format_that_does_not_apply_is_refused():
    with pytest.raises(CogjaxError, match="only for a frozen encoder"):
        runtime.resolve_precision("int8")
    with pytest.raises(CogjaxError, match="auto, int8, bfloat16 or float32"):
        runtime.inference_precision("int4")


@pytest.mark.parametrize(
    ("system", "remedy"), [("linux", "[cuda] extra, and close"), ("win32", "under WSL 2")]
)
def test_an_unused_gpu_is_reported_with_its_remedy(monkeypatch, system, remedy):
    monkeypatch.setattr(devices, "on_cpu", lambda: True)
    monkeypatch.setattr(devices, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(
        subprocess, "run", lambda *_, **__: subprocess.CompletedProcess([], 0, b"GPU 0: H100")
    )
    for name in ("JAX_PLATFORMS", "CUDA_VISIBLE_DEVICES"):
        monkeypatch.delenv(name, raising=False)
    assert remedy in devices.unused_accelerator()
