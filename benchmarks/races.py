"""cogjax beside its peers, taking turns so that all meet the same noise."""

import argparse
import contextlib
import sys
import time
from collections.abc import Iterator, Sequence

import inputs
import numpy as np
import polars as pl
from table import Row, race
from workers import Worker, time_command

import cogjax
from cogjax.model.pretrained import Pretrained
from cogjax.model.runtime import resolve_precision
from cogjax_schemas.names import DEFAULT_MODEL

_STEPS, _STEP_SENTENCES = 6, 32
_FLOPS_PER_SUBWORD = 6 * 12 * 12 * 768**2  # 2 forward and 4 backward, for 12 layers of 12 square matrices
_PEER_BATCHES = (16, 32, 64)
_PAPER_LAYERS = 12
_LANGUAGE_MODEL = "openai-community/gpt2"


def step(options: argparse.Namespace) -> Iterator[Row]:
    """The peer gets its batches grouped by length, and cogjax the same sentences shuffled."""
    texts = cogjax.load_corpus("geco").sentences["text"].to_list()
    by_length = sorted((ids.tolist() for ids in Pretrained(DEFAULT_MODEL).tokenizer(texts)), key=len)
    steps = max(1, round(_STEPS * options.scale))
    starts = [(2 * number + 1) * len(by_length) // (2 * steps) for number in range(steps)]
    grouped = [by_length[start : start + _STEP_SENTENCES] for start in starts]
    sentences = [ids for batch in grouped for ids in batch]
    order = np.random.default_rng(0).permutation(len(sentences)).reshape(steps, -1)
    shuffled = [[sentences[index] for index in batch] for batch in order]
    with (
        Worker(sys.executable, "ours.py", "step") as ours,
        Worker(sys.executable, "ours.py", "products") as limit,
        Worker(options.peer_python, "peers.py", "step", _PAPER_LAYERS, resolve_precision()) as peer,
    ):
        turns = [
            [(ours, [own]), (limit, _FLOPS_PER_SUBWORD * sum(len(ids) + 1 for ids in own)), (peer, [theirs])]
            for own, theirs in zip(shuffled, grouped, strict=True)
        ]
        seconds = [[worker.time(request) for worker, request in turn] for turn in turns * 2]
    ours_s, limit_s, peer_s = np.mean(seconds[steps:], axis=0)
    work = f"Training step, {_STEP_SENTENCES} sentences"
    yield race(work, ours_s, peer.description, peer_s, 2.8)
    yield race(work, ours_s, limit.description, limit_s)._replace(
        result=f"{limit_s / ours_s:.0%}", target="85%"
    )


def predict(options: argparse.Namespace) -> Iterator[Row]:
    layers, precision = cogjax.load().predictor.layers, resolve_precision()  # type: ignore[union-attr]
    short, long = inputs.by_length()
    with contextlib.ExitStack() as stack:
        setups = [(sys.executable, "sentence"), (sys.executable, "word"), (options.other_python, "word")]
        entries = [
            (stack.enter_context(Worker(python, "ours.py", "predict")), {"level": level})
            for python, level in setups
            if python
        ]
        pytorch, onnx, equal = (
            stack.enter_context(Worker(options.peer_python, "peers.py", name, DEFAULT_MODEL, *settings))
            for name, *settings in [
                ("pytorch", _PAPER_LAYERS, precision),
                ("onnx_runtime", _PAPER_LAYERS),
                ("pytorch", layers, precision),
            ]
        )
        for kind, sentences, count in (("short", short, 400), ("long", long, 160)):
            count = round(count * options.scale)
            own_s, peer_s = _take_turns(entries, [pytorch, onnx, equal], sentences, count)
            for (worker, settings), seconds in zip(entries, own_s, strict=True):
                work = f"`predict` per {settings['level']}, {count} {kind} sentences ({worker.description})"
                target = 2.5 if "Python 3.11" in worker.description else 4
                for peer in (pytorch, onnx):
                    yield race(work, seconds, peer.description, peer_s[peer], target)
                if settings["level"] == "word":
                    yield race(work, seconds, equal.description, peer_s[equal])


def predict_command(options: argparse.Namespace) -> Iterator[Row]:
    """Both start a new process and load their model."""
    sentences = inputs.pud().select("text", "language").head(round(3000 * options.scale))
    sentences.write_csv(path := options.scratch / "pud.csv")
    time_command("predict", path)  # compiles
    start = time.perf_counter()
    settings = DEFAULT_MODEL, _PAPER_LAYERS, resolve_precision()
    with Worker(options.peer_python, "peers.py", "pytorch", *settings) as peer:
        loading_s = time.perf_counter() - start
        peer_s = loading_s + peer.time({"texts": sentences["text"].to_list(), "batch": 32})
    for level in ("sentence", "word"):
        usage = time_command("predict", path, "--level", level, "--out", options.scratch / f"{level}.csv")
        work = f"`cogjax predict` per {level}, {sentences.height:,} sentences, new process"
        yield race(work, usage.seconds, peer.description, peer_s, 2.5 if sys.version_info < (3, 12) else 4)


def surprisal(options: argparse.Namespace) -> Iterator[Row]:
    count = round(200 * options.scale)
    with (
        Worker(sys.executable, "ours.py", "predict") as ours,
        Worker(options.peer_python, "peers.py", "surprisal", _LANGUAGE_MODEL, resolve_precision()) as peer,
    ):
        settings = {"level": "word", "lite": True, "lm": _LANGUAGE_MODEL}
        (ours_s,), peer_s = _take_turns([(ours, settings)], [peer], inputs.english(), count)
    yield race(f"GPT-2's surprisal, {count} sentences", ours_s, peer.description, peer_s[peer], 1.5)


def _take_turns(
    ours: Sequence[tuple[Worker, dict]], peers: Sequence[Worker], sentences: pl.DataFrame, count: int
) -> tuple[list[float], dict[Worker, float]]:
    """Seconds for `count` sentences: cogjax's median over three rounds, and each peer's best.

    Each round has fresh sentences, and the peers try another batch size. cogjax first gets them without
    their language, so that it compiles but remembers no word frequencies.
    """
    spare = sentences.tail(20)
    for worker, options in ours:  # loads the word lists
        worker.time({"texts": list(spare["text"]), "languages": list(spare["language"]), "options": options})
    own_s, peer_s = [], []
    for number, batch in enumerate(_PEER_BATCHES):
        chosen = sentences.slice(number * count, count)
        request = {"texts": list(chosen["text"]), "languages": list(chosen["language"]), "batch": batch}
        for worker, options in ours:
            worker.time(request | {"options": options, "languages": [None] * count})
        own_s.append([worker.time(request | {"options": options}) for worker, options in ours])
        for peer in peers:
            if "PyTorch" in peer.description:  # it prepares a kernel for each new shape
                peer.time(request)
        peer_s.append([peer.time(request) for peer in peers])
    return list(np.median(own_s, axis=0)), dict(zip(peers, np.min(peer_s, axis=0), strict=True))
