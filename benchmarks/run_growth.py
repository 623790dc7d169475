"""The commands that work on a run, at ten times their input.

They use a sliver of XLM-R. The real encoder's time is linear in the text, and would hide everything else.
"""

import argparse
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import inputs
from commands import tenfold
from safetensors.numpy import load_file, save_file
from table import Row
from workers import Usage, time_command

from cogjax.corpora.sources import fetch
from cogjax.model.pretrained import Pretrained
from cogjax_schemas.names import DEFAULT_MODEL


def run_growth(options: argparse.Namespace) -> Iterator[Row]:
    model, words = _sliver(options.scratch / "sliver"), round(50_000 * options.scale)
    usual, larger = (_commands(options.scratch / f"x{times}", model, times * words) for times in (1, 10))
    for name in usual:
        yield tenfold(f"`cogjax {name}`, {words:,} words", usual[name], larger[name])


def _commands(folder: Path, model: Path, words: int) -> dict[str, Usage]:
    folder.mkdir()
    report, corpus, trees = folder / "report.csv", folder / "corpus.csv", folder / "trees.conllu"
    inputs.report(inputs.drawn(words, ["fi"]), readers=4).write_csv(report)  # English would run GPT-2
    treebank = fetch("pud/en_pud-ud-test.conllu").read_text("utf-8").strip().split("\n\n")
    trees.write_text("".join(treebank[n % len(treebank)] + "\n\n" for n in range(words // 20)), "utf-8")
    run, training = ["--run", folder / "run"], ["--corpus", corpus, "--model", model]
    commands = {
        "data import": [report, "--lang", "fi", "--out", corpus],
        "features": [trees, "--lang", "en"],
        "train": [*training, "--folds", 2, "--epochs", 1, *run],
        "train --recipe words": [*training, "--run", folder / "words"],
        "baselines": run,
        "probe": ["--langs", f"en={trees}", *run],
        "scramble": ["--shuffles", 1, *run],
        "report": run,
        "calibrate": [corpus, "--run", folder / "words"],
    }
    return {name: time_command(*name.split(), *arguments) for name, arguments in commands.items()}


def _sliver(folder: Path, size: int = 48) -> Path:
    source = Pretrained(DEFAULT_MODEL).folder
    folder.mkdir()
    shutil.copy(source / "tokenizer.json", folder)
    changes = {
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "hidden_size": size,
        "intermediate_size": size,
    }
    (folder / "config.json").write_text(
        json.dumps(json.loads((source / "config.json").read_text()) | changes)
    )
    tensors = {
        name: tensor[tuple(slice(size if length in (768, 3072) else None) for length in tensor.shape)].copy()
        for name, tensor in load_file(source / "model.safetensors").items()
        if "embeddings" in name or "layer.0." in name
    }
    save_file(tensors, folder / "model.safetensors")
    return folder
