"""cogjax beside its peers, taking turns so that both meet the same noise."""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
from workers import Worker, time_command

import cogjax
from cogjax.corpora.sources import fetch
from cogjax.features.trees import read_trees
from cogjax.model.pretrained import Pretrained
from cogjax_schemas.names import DEFAULT_MODEL

_BATCH, _STEPS = 32, 16


def _take_turns(ours: Worker, peer: Worker, mine: list, theirs: list) -> dict[str, float]:
    seconds = np.mean([(ours.time(a), peer.time(b)) for a, b in zip(mine, theirs, strict=False)], axis=0)
    times = {"cogjax_s": seconds[0], "peer_s": seconds[1], "ratio": seconds[1] / seconds[0]}
    return times | {"cogjax_gb": ours.peak_gb, "peer_gb": peer.peak_gb}


def training_step(options: argparse.Namespace) -> dict:
    texts = cogjax.load_corpus("geco").sentences["text"].to_list()
    subwords = [ids.tolist() for ids in Pretrained(DEFAULT_MODEL).tokenizer(texts)]
    order = np.random.default_rng(0).permutation(len(subwords))[: _STEPS * _BATCH].reshape(_STEPS, _BATCH)
    shuffled = [[[subwords[index] for index in batch]] for batch in order]
    by_length = sorted((ids for (batch,) in shuffled for ids in batch), key=len)  # the very same sentences
    grouped = [[by_length[start : start + _BATCH]] for start in range(0, len(by_length), _BATCH)]
    results = {}
    with (
        tempfile.TemporaryDirectory() as cache,
        mock.patch.dict(os.environ, JAX_COMPILATION_CACHE_DIR=cache),
        Worker(sys.executable, "ours.py", "step", "auto") as ours,
    ):
        results["cogjax_compile_s"] = sum(map(ours.time, shuffled)) - sum(map(ours.time, shuffled))
        for name in options.peers.split(","):
            # A pads everything to one shape, so its long steps are all alike.
            batches = shuffled[:2] if name == "A" else grouped if name.startswith("C") else shuffled
            with Worker(options.torch_python, "peers.py", "step", name, DEFAULT_MODEL) as peer:
                first_pass = sum(map(peer.time, batches))
                results[name] = _take_turns(ours, peer, shuffled, batches)
                results[name]["peer_warm_up_s"] = first_pass - len(batches) * results[name]["peer_s"]
        # With the roles swapped, a ratio above 1 says that the default beats the other set-up.
        others = {"float32": (sys.executable, "float32"), "other_python": (options.other_python, "auto")}
        for name, (python, precision) in others.items():
            if python:
                with Worker(python, "ours.py", "step", precision) as other:
                    sum(map(other.time, shuffled[:6]))
                    results[f"cogjax_{name}"] = _take_turns(ours, other, shuffled[:6], shuffled[:6])
    return results


def predict(options: argparse.Namespace) -> dict:
    """Seconds per 2,000 short English sentences, and per 400 long ones in five scripts."""
    random = np.random.default_rng(0)
    short = random.choice(cogjax.load_corpus("geco").sentences["text"], (5, 2000)).tolist()
    treebanks = [read_trees(fetch(f"pud/{code}_pud-ud-test.conllu")) for code in ("ko", "zh")]
    pool = [
        *cogjax.load_corpus("meco").sentences["text"],
        *(tree.text for trees in treebanks for tree in trees[:200]),
    ]
    long = random.choice(pool, (2, 400)).tolist()
    results = {}
    for name, variant, precision in [
        ("sentence_transformers", "eager", "auto"),
        ("sentence_transformers", "compiled", "auto"),
        ("onnx_runtime", "float32", "float32"),
    ]:
        with (
            Worker(sys.executable, "ours.py", "predict", options.run, precision) as ours,
            Worker(options.torch_python, "peers.py", name, variant, DEFAULT_MODEL) as peer,
        ):
            trials = [{"texts": short[0][:512], "batch": size} for size in (32, 64, 128)]
            for worker in (ours, peer):
                worker.time(trials[0])
                worker.time(trials[0] | {"texts": long[0][:100]})
            batch = min(trials, key=peer.time)["batch"]
            for label, parts in {"short": short if variant == "eager" else short[:1], "long": long}.items():
                requests = [{"texts": texts, "batch": batch} for texts in parts]
                results[f"{name}_{variant}_{label}"] = _take_turns(ours, peer, requests, requests) | {
                    "peer_batch": batch
                }
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "sentences.txt").write_text("\n".join(sum(short, [])), encoding="utf-8")
        results["command_10000"] = time_command("predict", path, "--run", options.run, "--fold", 0)
    return results


def agreement(options: argparse.Namespace) -> dict:
    """How far the fast path's predictions are from float32's, in deviations of each measure."""
    results = {}
    for name in ("geco", "meco"):
        corpus = cogjax.load_corpus(name)
        sentences = corpus.sentences.sample(500, seed=0)
        fast, exact = (
            cogjax.load(options.run, 0, precision)
            .predict(sentences)
            .select(f"predicted_{m}" for m in corpus.measures)
            for precision in ("auto", "float32")
        )
        errors = abs(fast.to_numpy() - exact.to_numpy()) / corpus.labels().std(0)
        results[name] = {"mean": errors.mean(), "largest": errors.max()}
    return results
