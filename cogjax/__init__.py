"""Predict how people read a sentence, in any language.

Each command of the CLI is one call here. Names load on first use, because JAX and Pandera are slow to import.
"""

import importlib
from typing import TYPE_CHECKING, Any

from cogjax_schemas.errors import CogjaxError as CogjaxError

if TYPE_CHECKING:
    from cogjax.benchmarking.command import benchmark as benchmark
    from cogjax.benchmarking.outside import export_benchmark_words as export_benchmark_words
    from cogjax.contrasts.command import contrast as contrast
    from cogjax.corpora.loading import export_corpus as export_corpus
    from cogjax.corpora.loading import load_corpus as load_corpus
    from cogjax.corpora.sources import fetch_all as fetch_all
    from cogjax.corpora.storage import import_corpus as import_corpus
    from cogjax.diagnosis import doctor as doctor
    from cogjax.experiments.calibrating import calibrate as calibrate
    from cogjax.experiments.feature_baselines import baselines as baselines
    from cogjax.experiments.probing import probe as probe
    from cogjax.experiments.scrambling import scramble as scramble
    from cogjax.experiments.training import train as train
    from cogjax.experiments.transfer import evaluate as evaluate
    from cogjax.export.hugging_face import export_model as export_model
    from cogjax.features.extraction import extract_features as extract_features
    from cogjax.prediction.model import load as load
    from cogjax.report.page import write_report as write_report
    from cogjax.report.text_page import write_page as write_page
    from cogjax.workflows import demo as demo
    from cogjax.workflows import reproduce as reproduce
    from cogjax.workflows import write_sample as write_sample

_HOMES = {
    "baselines": "experiments.feature_baselines",
    "benchmark": "benchmarking.command",
    "calibrate": "experiments.calibrating",
    "contrast": "contrasts.command",
    "demo": "workflows",
    "doctor": "diagnosis",
    "evaluate": "experiments.transfer",
    "export_benchmark_words": "benchmarking.outside",
    "export_corpus": "corpora.loading",
    "export_model": "export.hugging_face",
    "extract_features": "features.extraction",
    "fetch_all": "corpora.sources",
    "import_corpus": "corpora.storage",
    "load": "prediction.model",
    "load_corpus": "corpora.loading",
    "probe": "experiments.probing",
    "reproduce": "workflows",
    "scramble": "experiments.scrambling",
    "train": "experiments.training",
    "write_page": "report.text_page",
    "write_report": "report.page",
    "write_sample": "workflows",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cogjax' has no attribute {name!r}")
    return getattr(importlib.import_module(f"cogjax.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return ["CogjaxError", *_HOMES]
