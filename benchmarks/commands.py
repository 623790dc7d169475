"""Whole commands, each in a new process."""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import inputs
from huggingface_hub import constants
from table import Row
from workers import Usage, time_command

from cogjax.corpora.sources import data_folder


def start(options: argparse.Namespace) -> Iterator[Row]:
    """The median of five, after one that fills the caches."""
    for words, target in (([], "2 s"), (["--lite"], "1 s")):
        command = ["predict", "-", "--lang", "en", *words]
        usages = [time_command(*command, text="The old man the boats.\n") for _ in range(6)]
        work = f"`cogjax {' '.join(command)}`, one sentence"
        yield Row(work, str(sorted(usages[1:])[2]), target=target)


def lite(options: argparse.Namespace) -> Iterator[Row]:
    count = round(1_000_000 * options.scale)
    for kind, languages, level in (
        ("English", ["en"], "sentence"),
        ("English", ["en"], "word"),
        ("five languages", inputs.LANGUAGES, "word"),
    ):
        inputs.drawn(count, languages).write_csv(path := options.scratch / "lite.csv")
        usage = _predict(path, "--lite", "--level", level)
        work = f"`cogjax predict --lite` per {level}, {count:,} words, {kind}"
        yield Row(work, str(usage), result=f"{count / usage.seconds:,.0f} words/s", target="100,000 words/s")


def growth(options: argparse.Namespace) -> Iterator[Row]:
    for words, count in (([], 20_000), (["--lite"], 200_000)):
        count, usages = round(count * options.scale), []
        for size in (count, 10 * count):
            inputs.drawn(size, ["en"]).write_csv(path := options.scratch / "growth.csv")
            usages.append(_predict(path, "--level", "word", *words))
        yield tenfold(f"`cogjax {' '.join(['predict', *words])}`, {count:,} words", *usages)


def features(options: argparse.Namespace) -> Iterator[Row]:
    """Of `predict`, besides those that have targets."""
    folder, count = options.scratch, round(200 * options.scale)
    sentences = inputs.english().head(count)
    for readers in (1, 100):
        inputs.report(sentences, readers).write_csv(path := folder / "report.csv")
        usage = _predict(path, "--lang", "en")
        yield Row(f"`cogjax predict`, a word table of {count} sentences, readers: {readers}", str(usage))
    sentences.select("text", "language").write_csv(path := folder / "page.csv")
    usage = time_command("predict", path, "--out", folder / "page.html")
    yield Row(f"`cogjax predict --out page.html`, {count} sentences", str(usage))


def contrast(options: argparse.Namespace) -> Iterator[Row]:
    for count in (24, 240):
        inputs.items(count).write_csv(path := options.scratch / "items.csv")
        usage = time_command("contrast", path, "--baseline", "fourth", "--lang", "en")
        yield Row(f"`cogjax contrast`, {count} items in two conditions", str(usage))


def calibrate(options: argparse.Namespace) -> Iterator[Row]:
    report, corpus = options.scratch / "readers.csv", options.scratch / "recorded.csv"
    count = round(200 * options.scale)
    inputs.report(inputs.english().head(count), 100).write_csv(report)
    usage = time_command("data", "import", report, "--lang", "en", "--out", corpus)
    yield Row(f"`cogjax data import`, {count} sentences, 100 simulated readers", str(usage))
    usage = time_command("calibrate", corpus, "--out", options.scratch / "calibrated")
    yield Row("`cogjax calibrate` on those", str(usage))


def train(options: argparse.Namespace) -> Iterator[Row]:
    with _empty_cache(options.scratch / "train-cache"):
        for states in ("computed", "cached"):
            usage = time_command("train", "--recipe", "words", "--run", options.scratch / states)
            yield Row(f"`cogjax train --recipe words`, five folds, states {states}", str(usage))


def benchmark(options: argparse.Namespace) -> Iterator[Row]:
    with _empty_cache(options.scratch / "benchmark-cache"):
        usage = time_command("benchmark", "--out", options.scratch / "benchmark")
    yield Row("`cogjax benchmark`, nothing cached", str(usage), target="600 s")


def tenfold(work: str, usual: Usage, larger: Usage) -> Row:
    ratio = f"{larger.seconds / usual.seconds:.1f}x the time"
    return Row(f"Ten times {work}", str(larger), f"Once: {usual}", ratio, "at most 11x")


def _predict(path: Path, *words: str) -> Usage:
    return time_command("predict", path, *words, "--out", path.with_name("predicted.csv"), "--overwrite")


def _empty_cache(folder: Path) -> mock._patch_dict:
    """For cogjax alone. What was downloaded stays where it is."""
    kept = {"HF_HUB_CACHE": constants.HF_HUB_CACHE, "COGJAX_DATA": str(data_folder())}
    return mock.patch.dict(os.environ, kept, XDG_CACHE_HOME=str(folder))
