"""Times each command at two sizes, ten times apart. Needs a quiet Linux machine and GNU time.

The commands that train use a sliver of XLM-R. The real encoder's time is linear in the text, and would hide
everything else.
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import inputs
import table
from safetensors.numpy import load_file, save_file
from workers import time_command

from cogjax.corpora.sources import fetch
from cogjax.model.pretrained import Pretrained
from cogjax_schemas.names import DEFAULT_MODEL


class Job(NamedTuple):
    command: str
    size: str
    arguments: list[object]


def predicting(folder: Path, scale: float) -> Iterator[Job]:
    for command, words, out in (
        ("predict --level word", 2_000, "predicted.csv"),
        ("predict --level word --lite", 50_000, "lite.csv"),
        ("predict --lite", 2_000, "page.html"),
        ("simulate --lite --readers 20", 2_000, "trials.csv"),
    ):
        inputs.drawn(words := round(words * scale), ["en"]).write_csv(path := folder / "texts.csv")
        yield Job(command, f"{words:,} words to {Path(out).suffix}", [path, "--out", folder / out])


def designing(folder: Path, scale: float) -> Iterator[Job]:
    inputs.items(items := round(8 * scale)).write_csv(path := folder / "items.csv")
    for command in ("contrast --lite", "power --lite --readers 20,40"):
        yield Job(command, f"{items} items", [path, "--baseline", "fourth", "--lang", "en"])


def training(folder: Path, scale: float) -> Iterator[Job]:
    words = round(4_000 * scale)
    report, corpus, trees = folder / "report.csv", folder / "corpus.csv", folder / "trees.conllu"
    inputs.report(inputs.drawn(words, ["fi"]), readers=4).write_csv(report)  # English would run GPT-2
    treebank = fetch("pud/en_pud-ud-test.conllu").read_text("utf-8").strip().split("\n\n")
    trees.write_text("".join(treebank[n % len(treebank)] + "\n\n" for n in range(words // 20)), "utf-8")
    paper_run, words_run = ["--run", folder / "paper"], ["--run", folder / "words"]
    sources = ["--corpus", corpus, "--model", _sliver(folder.parent / "sliver"), "--folds", 2]
    commands = {
        "data import": [report, "--lang", "fi", "--out", corpus],
        "features": [trees, "--lang", "en"],
        "train --epochs 1": [*sources, *paper_run],
        "train --recipe words": [*sources, *words_run],
        "calibrate": [corpus, *words_run],
        "report": words_run,
    }
    for command, arguments in commands.items():
        yield Job(command, f"{words:,} words", arguments)


def paper(folder: Path, scale: float) -> Iterator[Job]:
    """On the run that `training` has made."""
    commands = {
        "baselines": [],
        "probe": ["--langs", f"en={folder / 'trees.conllu'}"],
        "scramble --shuffles 1": [],
    }
    for command, arguments in commands.items():
        yield Job(command, "that run", [*arguments, "--run", folder / "paper"])


def _sliver(folder: Path, size: int = 48) -> Path:
    if folder.exists():
        return folder
    source = Pretrained(DEFAULT_MODEL).folder
    folder.mkdir()
    shutil.copy(source / "tokenizer.json", folder)
    config = json.loads((source / "config.json").read_text())
    wide = config["hidden_size"], config["intermediate_size"]
    config.update(num_hidden_layers=1, num_attention_heads=1, hidden_size=size, intermediate_size=size)
    (folder / "config.json").write_text(json.dumps(config))
    tensors = {
        name: tensor[tuple(slice(size if length in wide else None) for length in tensor.shape)].copy()
        for name, tensor in load_file(source / "model.safetensors").items()
        if "embeddings" in name or "layer.0." in name
    }
    save_file(tensors, folder / "model.safetensors")
    return folder


PARTS = {part.__name__: part for part in (predicting, designing, training, paper)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [name for name in PARTS if name != "paper"]
    parser.add_argument("--only", nargs="+", choices=PARTS, default=usual, help="paper must follow training")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies both sizes")
    options = parser.parse_args()
    print(table.heading("Command", "Input", "Once", "Ten times", "Growth in time", "In memory"), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        (small := Path(scratch, "small")).mkdir()
        (large := Path(scratch, "large")).mkdir()
        for name in options.only:
            part = PARTS[name]
            for jobs in zip(part(small, options.scale), part(large, 10 * options.scale), strict=True):
                # The larger runs first, so that compiling counts against it.
                tenfold, once = (time_command(*job.command.split(), *job.arguments) for job in jobs[::-1])
                growth = (f"{after / before:.1f}x" for before, after in zip(once, tenfold, strict=True))
                print(table.line([f"`{jobs[0].command}`", jobs[0].size, once, tenfold, *growth]), flush=True)


if __name__ == "__main__":
    main()
