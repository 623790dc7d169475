"""Whole commands in new processes: at their usual size, and at ten times that."""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from safetensors.numpy import load_file, save_file
from workers import time_command

import cogjax
from cogjax.corpora.corpus import split_words
from cogjax.corpora.sources import fetch
from cogjax.model.pretrained import Pretrained
from cogjax_schemas.names import DEFAULT_MODEL


def usual_size(options: argparse.Namespace) -> dict:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "one.txt").write_text("The old man the boats.\n")
        stale = shutil.ignore_patterns("svr-*", "scrambled*", "permuted-*", "probes", "*.partial")
        run = ["--run", shutil.copytree(options.run, folder / "run", ignore=stale)]
        quick = {
            "help": ["--help"],
            "predict_one_sentence": ["predict", folder / "one.txt", *run],
            "predict_one_sentence_one_fold": ["predict", folder / "one.txt", *run, "--fold", 0],
            "data_export_meco": ["data", "export", "meco", "--out", folder / "meco.csv", "--overwrite"],
        }
        slow = {
            "probe_one_encoder": ["probe", "--run", folder / "probes"],
            "baselines": ["baselines", *run],
            "scramble_one_shuffle": ["scramble", "--shuffles", 1, *run],
            "report": ["report", *run],
        }
        results = {
            name: sorted((time_command(*words) for _ in range(3)), key=lambda r: r["s"])[1]
            for name, words in quick.items()
        }
        return results | {name: time_command(*words) for name, words in slow.items()}


def growth(options: argparse.Namespace) -> dict:
    """With a sliver of XLM-R. The encoder's time is linear in the text, and would hide everything else."""
    results: dict[str, dict] = {}
    with tempfile.TemporaryDirectory() as scratch:
        model = _sliver(Path(scratch) / "model")
        for factor in (1, 10):
            (folder := Path(scratch) / str(factor)).mkdir()
            _write_inputs(folder, factor)
            run, corpus = ["--run", folder / "run"], folder / "corpus.csv"
            commands = {
                "data_import": ["data", "import", folder / "report.tsv", "--lang", "en", "--out", corpus],
                "features": ["features", folder / "trees.conllu", "--lang", "en"],
                "train": ["train", "--corpus", corpus, "--model", model, "--folds", 2, "--epochs", 1, *run],
                "baselines": ["baselines", *run],
                "probe": ["probe", "--langs", f"en={folder / 'trees.conllu'}", *run],
                "scramble": ["scramble", "--shuffles", 1, *run],
                "report": ["report", *run],
                "predict": [
                    "predict",
                    folder / "sentences.txt",
                    "--fold",
                    0,
                    *run,
                    "--out",
                    folder / "out.csv",
                ],
                "calibrate": ["calibrate", corpus, *run],
            }
            for name, words in commands.items():
                results.setdefault(name, {})[f"x{factor}"] = time_command(*words)
    return results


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


def _write_inputs(folder: Path, factor: int) -> None:
    """GECO's size with four simulated readers, PUD's size, and 100,000 sentences, each times `factor`."""
    sentences = cogjax.load_corpus("geco").sentences
    copies = pl.concat(
        sentences.with_columns(
            text_id=pl.format("{}-{}", "text_id", pl.lit(copy)), text=f"N{copy} " + pl.col("text")
        )
        for copy in range(factor)
    )
    words = split_words(copies).join(pl.DataFrame({"reader": range(4)}), how="cross")
    times = np.random.default_rng(0).poisson(0.2 * words["word"].str.len_chars().to_numpy()) * 220
    words.select(
        RECORDING_SESSION_LABEL="reader",
        TRIAL_INDEX=pl.col("text_id").rank("dense"),
        IA_ID=pl.int_range(1, pl.len() + 1).over("reader", "text_id"),
        IA_LABEL="word",
        IA_DWELL_TIME=times,
        IA_FIXATION_COUNT=times // 220,
    ).write_csv(folder / "report.tsv", separator="\t", quote_style="never")
    (folder / "trees.conllu").write_bytes(fetch("pud/en_pud-ud-test.conllu").read_bytes() * factor)
    texts = sentences["text"].sample(100_000 * factor, with_replacement=True, seed=0)
    (folder / "sentences.txt").write_text("\n".join(texts), encoding="utf-8")
