"""Noticing an accelerator that JAX does not use."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from cogjax.model.runtime import on_cpu


def unused_accelerator() -> str | None:
    """What is wrong and how to fix it, if this machine has a GPU or TPU and JAX runs on the CPU."""
    if not on_cpu():
        return None
    if (
        shutil.which("nvidia-smi")
        and b"GPU" in subprocess.run(["nvidia-smi", "-L"], capture_output=True).stdout
    ):
        kind, extra = "an NVIDIA GPU", "cuda"
    elif "TPU_ACCELERATOR_TYPE" in os.environ or Path("/dev/accel0").exists():
        kind, extra = "a TPU", "tpu"
    else:
        return None
    if os.environ.get("JAX_PLATFORMS") == "cpu":
        remedy = "Unset JAX_PLATFORMS."
    elif os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        remedy = "Unset CUDA_VISIBLE_DEVICES."
    elif sys.platform == "win32":
        remedy = "JAX has no GPU support on Windows itself. Install cogjax with its [cuda] extra under WSL 2."
    else:
        remedy = f"Install cogjax with its [{extra}] extra, and close other programs that hold the device."
    return f"This machine has {kind}, but JAX is running on the CPU. {remedy}"
