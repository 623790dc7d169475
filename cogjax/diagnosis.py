"""`cogjax doctor`: what this installation has, and what it lacks."""

from huggingface_hub import try_to_load_from_cache

from cogjax.corpora.sources import data_folder, sources
from cogjax.model import runtime
from cogjax.model.devices import unused_accelerator
from cogjax.runs.folder import library_versions
from cogjax_schemas.names import DEFAULT_MODEL


def doctor() -> dict[str, str]:
    """Facts about the devices, versions, data and caches. Downloads nothing."""
    present = sum((data_folder() / name).exists() for name in sources())
    weights = try_to_load_from_cache(DEFAULT_MODEL, "model.safetensors")
    return {
        "Devices": runtime.describe_devices(),
        "Number format": f"{runtime.inference_precision()} if frozen, else {runtime.resolve_precision()}",
        "Unused accelerator": unused_accelerator() or "none found",
        "Versions": ", ".join(f"{name} {version}" for name, version in library_versions().items()),
        "Data": f"{present} of {len(sources())} files in {data_folder()}; the rest download on first use",
        "Model": weights if isinstance(weights, str) else f"{DEFAULT_MODEL} downloads on first use (1.1 GB)",
        "Compilation cache": runtime.compilation_cache()
        or "off; the command line and fine-tuning turn it on",
    }
