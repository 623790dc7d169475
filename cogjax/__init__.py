"""Predict how people read a sentence, in any language.

Each command of the CLI is one call here. Names load on first use, because JAX and Pandera are slow to import.
"""

import importlib
from typing import TYPE_CHECKING, Any

from cogjax_schemas.errors import CogjaxError as CogjaxError

if TYPE_CHECKING:
    from cogjax.benchmarking.command import benchmark as benchmark
    from cogjax.benchmarking.outside import export_benchmark_words as export_benchmark_words
    from cogjax.calibration.command import calibrate as calibrate
    from cogjax.corpora.sources import fetch_all as fetch_all
    from cogjax.diagnosis import doctor as doctor
    from cogjax.evaluation.command import evaluate as evaluate
    from cogjax.experiments.command import contrast as contrast
    from cogjax.experiments.power import power as power
    from cogjax.export.hugging_face import export_model as export_model
    from cogjax.importing.loading import export_corpus as export_corpus
    from cogjax.importing.loading import load_corpus as load_corpus
    from cogjax.importing.storage import import_corpus as import_corpus
    from cogjax.paper.features.extraction import extract_features as extract_features
    from cogjax.paper.probing import probe as probe
    from cogjax.paper.report import write_report as write_report
    from cogjax.paper.scrambling import scramble as scramble
    from cogjax.paper.svr import baselines as baselines
    from cogjax.paper.workflows import demo as demo
    from cogjax.paper.workflows import reproduce as reproduce
    from cogjax.paper.workflows import write_sample as write_sample
    from cogjax.prediction.model import load as load
    from cogjax.report.text_page import write_page as write_page
    from cogjax.simulating.command import simulate as simulate
    from cogjax.training.command import train as train

_HOMES = {
    "baselines": "paper.svr",
    "benchmark": "benchmarking.command",
    "calibrate": "calibration.command",
    "contrast": "experiments.command",
    "demo": "paper.workflows",
    "doctor": "diagnosis",
    "evaluate": "evaluation.command",
    "export_benchmark_words": "benchmarking.outside",
    "export_corpus": "importing.loading",
    "export_model": "export.hugging_face",
    "extract_features": "paper.features.extraction",
    "fetch_all": "corpora.sources",
    "import_corpus": "importing.storage",
    "load": "prediction.model",
    "load_corpus": "importing.loading",
    "power": "experiments.power",
    "probe": "paper.probing",
    "reproduce": "paper.workflows",
    "scramble": "paper.scrambling",
    "simulate": "simulating.command",
    "train": "training.command",
    "write_page": "report.text_page",
    "write_report": "paper.report",
    "write_sample": "paper.workflows",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cogjax' has no attribute {name!r}")
    return getattr(importlib.import_module(f"cogjax.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return ["CogjaxError", *_HOMES]
