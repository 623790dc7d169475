"""Times cogjax beside PyTorch, and prints a Markdown table. Needs a quiet Linux machine and GNU time."""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import inputs
import numpy as np
import table
from table import Row, race
from workers import Worker, time_command

import cogjax
from cogjax.model.pretrained import Pretrained
from cogjax.model.runtime import resolve_precision
from cogjax_schemas.names import DEFAULT_LANGUAGE_MODEL, DEFAULT_MODEL

PAPER_LAYERS, SHIPPED_LAYERS = 12, 3
REAL_MODELS = (DEFAULT_LANGUAGE_MODEL, "EleutherAI/pythia-160m", "HuggingFaceTB/SmolLM2-135M")
RANDOM_ARCHITECTURES = ("mistral", "qwen2", "qwen3")
_STEP_SENTENCES = 32
_WARM_UP_SENTENCES = 100


def predict(options: argparse.Namespace) -> Iterator[Row]:
    """In a new process, where starting and loading count for both sides, and in one that is running."""
    sentences = inputs.pud().select("text", "language")
    timed, spare = sentences.head(round(1600 * options.scale)), sentences.tail(_WARM_UP_SENTENCES)
    timed.write_csv(path := options.scratch / "pud.csv")
    command = "predict", path, "--out", options.scratch / "predicted.csv", "--overwrite"
    time_command(*command)  # fills the cache of compiled programs
    command_s = time_command(*command).seconds
    request = {"sentences": timed.to_dict(as_series=False)}
    with Worker(sys.executable, "ours.py", "predict") as ours:
        ours.time({"sentences": spare.to_dict(as_series=False)})
        call_s = ours.time(request)
    for layers in (PAPER_LAYERS, SHIPPED_LAYERS):
        start = time.perf_counter()
        with Worker(
            options.peer_python, "peers.py", "predict", DEFAULT_MODEL, layers, resolve_precision()
        ) as peer:
            loading_s = time.perf_counter() - start
            peer_s = peer.time(request)
        work = f"{timed.height:,} sentences, {ours.description}"
        yield race(f"`cogjax predict`, {work}", command_s, peer.description, loading_s + peer_s)
        yield race(f"`predict` in Python, {work}", call_s, peer.description, peer_s)


def start(options: argparse.Namespace) -> Iterator[Row]:
    """The median of three, after one that fills the caches."""
    for flags in ([], ["--lite"]):
        command = ["predict", "-", "--lang", "en", *flags]
        _, *usages = (time_command(*command, text="The old man the boats.\n") for _ in range(4))
        yield Row(f"`cogjax {' '.join(command)}`, one sentence", str(sorted(usages)[1]))


def lite(options: argparse.Namespace) -> Iterator[Row]:
    words = round(1_000_000 * options.scale)
    inputs.drawn(words, ["en"]).write_csv(path := options.scratch / "lite.csv")
    for level in ("sentence", "word"):
        usage = time_command("predict", path, "--lite", "--level", level, "--out", path.with_stem(level))
        work = f"`cogjax predict --lite` per {level}, {words:,} English words"
        yield Row(work, str(usage), result=f"{words / usage.seconds:,.0f} words/s")


def surprisal(options: argparse.Namespace) -> Iterator[Row]:
    """Each side first reads the sentences untimed, to load the model and to compile."""
    sentences = inputs.english().select("text", "language").head(round(64 * options.scale))
    with (
        Worker(sys.executable, "ours.py", "predict") as ours,
        Worker(options.peer_python, "peers.py", "surprisal", resolve_precision()) as peer,
    ):
        models = {name: name for name in REAL_MODELS}
        for architecture in RANDOM_ARCHITECTURES:
            folder = models[f"{architecture} with random weights"] = str(options.scratch / architecture)
            peer.time({"create": architecture, "lm": folder, "tokenizer": DEFAULT_LANGUAGE_MODEL})
        for title, name in models.items():
            request = {"sentences": sentences.to_dict(as_series=False), "lm": name}
            _, ours_s = (ours.time(request | {"lite": True}) for _ in range(2))
            _, peer_s = (peer.time(request) for _ in range(2))
            work = f"Surprisal, {sentences.height} sentences, {title}"
            yield race(work, ours_s, peer.description, peer_s)


def step(options: argparse.Namespace) -> Iterator[Row]:
    """The peer gets its batches grouped by length, and cogjax the same sentences shuffled."""
    texts = cogjax.load_corpus("geco").sentences["text"].to_list()
    by_length = sorted((ids.tolist() for ids in Pretrained(DEFAULT_MODEL).tokenizer(texts)), key=len)
    steps = max(1, round(3 * options.scale))
    starts = [(2 * number + 1) * len(by_length) // (2 * steps) for number in range(steps)]
    grouped = [by_length[first : first + _STEP_SENTENCES] for first in starts]
    sentences = [ids for batch in grouped for ids in batch]
    order = np.random.default_rng(0).permutation(len(sentences)).reshape(steps, -1)
    shuffled = [[sentences[index] for index in batch] for batch in order]
    with Worker(sys.executable, "ours.py", "step") as ours:
        ours.time(shuffled)  # compiles
        ours_s = ours.time(shuffled) / steps
    with Worker(options.peer_python, "peers.py", "step", PAPER_LAYERS, resolve_precision()) as peer:
        peer.time(grouped)  # allocates the optimizer's state, and prepares a kernel for each shape
        peer_s = peer.time(grouped) / steps
    yield race(f"Training step, {_STEP_SENTENCES} sentences", ours_s, peer.description, peer_s)


PARTS = {part.__name__: part for part in (predict, start, lite, surprisal, step)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--peer-python", default=sys.executable, help="a Python with torch and transformers")
    parser.add_argument("--scale", type=float, default=1.0, help="shrinks the inputs, to try the script")
    options = parser.parse_args()
    print(table.heading("Work", "cogjax", "Peer", "Result"), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        for name in options.only:
            for row in PARTS[name](options):
                print(table.line(row), flush=True)


if __name__ == "__main__":
    main()
