"""Training, prediction and simulated readers on an accelerator, beside PyTorch. Needs no download.

The weights are random, in XLM-R's shape. The sentences are simulated, with GECO's distribution of lengths.
Only the part `readers` needs Polars.
"""

import argparse
import json
import os
import sys
import time
from typing import Any

import numpy as np
from workers import Worker

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # leave the peer some memory

import jax

from cogjax.fine_tuning.batches import Batches, Examples
from cogjax.fine_tuning.recipe import FineTuningRecipe
from cogjax.fine_tuning.rounds import AllAtOnce
from cogjax.fine_tuning.step import Step
from cogjax.model import runtime
from cogjax.model.batching import run_batches
from cogjax.model.dropout import Noise
from cogjax.model.encoder import Encoder, EncoderConfig
from cogjax.model.formats import for_inference
from cogjax.model.layers import shapes
from cogjax.model.packing import padded_mean, plain_mean
from cogjax.model.process import tune_process
from cogjax.model.regressor import Regressor, RegressorConfig

GECO_SUBWORDS, GECO_TRAINING_SENTENCES = 4817, 2910
PEERS = ("eager", "compiled")
SHIPPED_SHARE = 0.25  # of the layers


def time_steps(subwords: list[np.ndarray], layers: int, folds: int, steps: int) -> dict[str, float]:
    random, recipe = np.random.default_rng(0), FineTuningRecipe()
    config = RegressorConfig(EncoderConfig(num_hidden_layers=layers), 4, runtime.resolve_precision())
    step = Step(config, recipe.weight_decay, recipe.clip_norm)
    sizes = shapes(Regressor(config)) | {"subword_table": (GECO_SUBWORDS, 768)}
    weights = {name: 0.02 * random.standard_normal(shape, np.float32) for name, shape in sizes.items()}
    states = [step.initial_state(jax.tree.map(jax.numpy.array, weights)) for _ in range(folds)]
    examples = Examples([padded_mean(ids, 1) for ids in subwords], random.normal(size=(len(subwords), 4)))
    batches = [Batches(examples, np.arange(GECO_SUBWORDS), recipe, [fold]) for fold in range(folds)]
    runner, seconds = AllAtOnce(step, steps), []
    for first in range(0, 4 * steps, steps):
        start = time.perf_counter()
        states = runner(states, [[fold.at(first + n) for n in range(steps)] for fold in batches], int)
        seconds.append(time.perf_counter() - start)
    return {
        "step_s": np.median(seconds[1:]) / steps / folds,
        "compile_s": seconds[0] - np.median(seconds[1:]),
    }


def training(options: argparse.Namespace) -> dict[str, Any]:
    subwords, precision = simulated_sentences(GECO_TRAINING_SENTENCES), runtime.resolve_precision()
    ours = time_steps(subwords, options.layers, options.folds, options.steps)
    results = {"precision": precision, "cogjax": ours}
    by_length = sorted((ids.tolist() for ids in subwords[: 32 * options.steps]), key=len)
    grouped = [by_length[start : start + 32] for start in range(0, len(by_length), 32)]
    for name in options.peers:
        with Worker(options.peer_python, "peers.py", "step", options.layers, precision, name) as peer:
            first, *later = (peer.time(grouped) for _ in range(4))
        step_s = np.median(later) / options.steps
        results[name] = {
            "step_s": step_s,
            "warm_up_s": first - np.median(later),
            "ratio": step_s / ours["step_s"],
        }
    return results


def prediction(options: argparse.Namespace) -> dict[str, Any]:
    """The shipped model's encoder, from ids to states on the host. All else in `predict` runs on the CPU."""
    subwords, random = simulated_sentences(options.sentences), np.random.default_rng(0)
    layers, precision = max(1, round(SHIPPED_SHARE * options.layers)), runtime.inference_precision()
    encoder = Encoder(EncoderConfig(num_hidden_layers=layers), precision)
    sizes, table = shapes(encoder), random.standard_normal((GECO_SUBWORDS, 768), np.float32)
    encoder = for_inference(encoder, lambda name: 0.02 * random.standard_normal(sizes[name], np.float32))
    sentences, seconds = [plain_mean(ids) for ids in subwords], []
    for _ in range(4):
        start = time.perf_counter()
        for _ in run_batches(
            lambda rows, packed: encoder(rows, packed, Noise())[-1], sentences, table.__getitem__
        ):
            pass
        seconds.append(time.perf_counter() - start)
    ours_s = np.median(seconds[1:])
    results = {"precision": precision, "cogjax": {"seconds": ours_s, "compile_s": seconds[0] - ours_s}}
    for depth in sorted({options.layers, layers}) if options.peers else ():
        with Worker(options.peer_python, "peers.py", "encode", depth, runtime.resolve_precision()) as peer:
            _, *later = (peer.time([ids.tolist() for ids in subwords]) for _ in range(4))
        results[peer.description] = {"seconds": np.median(later), "ratio": np.median(later) / ours_s}
    return results


def readers(options: argparse.Namespace) -> dict[str, Any]:
    from readers import readings_per_second

    return {"readings_per_s": readings_per_second()}


def simulated_sentences(count: int) -> list[np.ndarray]:
    random = np.random.default_rng(0)
    lengths = np.minimum(7 + random.gamma(2.0, 7.07, count).round(), 80).astype(int)
    return [random.integers(4, GECO_SUBWORDS, length) for length in lengths]


PARTS = {part.__name__: part for part in (training, prediction, readers)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--peer-python", default=sys.executable, help="a Python with torch and transformers")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    for name, default in {"layers": 12, "folds": 5, "steps": 40, "sentences": 20_000}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    tune_process()
    results = {name: PARTS[name](options) for name in options.only}
    print(json.dumps({"device": runtime.describe_devices(), **results}, indent=2))


if __name__ == "__main__":
    main()
