"""How fast simulated readers read, and how much memory `cogjax simulate` takes as readers are added.

python benchmarks/readers.py
"""

import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

import cogjax
from cogjax.model.process import tune_process
from cogjax.prediction.options import Options
from cogjax.readers.texts import Texts

SENTENCES = [
    "The committee postponed its decision until the engineers had inspected the bridge.",
    "After the storm, several fishermen repaired their nets beside the old lighthouse.",
    "My neighbour grows tomatoes and sells them at the market on Saturdays.",
    "Nobody expected that such a small experiment would overturn the prevailing theory.",
]
READINGS = 200_000


def readings_per_second() -> float:
    """The best of three, after compiling. Each sentence has 12 words."""
    model = cogjax.load()
    sentences = pl.DataFrame({"text": SENTENCES, "language": "en"})
    texts, readers = Texts.of(model.predict_words(sentences, Options(lite=True))), model.readers("en")
    seconds = []
    for seed in range(4):
        start = time.perf_counter()
        for _ in readers.read_all(texts, READINGS // len(texts), seed):
            pass
        seconds.append(time.perf_counter() - start)
    return READINGS / min(seconds[1:])


def command(readers: int, folder: Path) -> tuple[float, float]:
    """The seconds and the peak MB of a new process that writes both tables."""
    (folder / "texts.txt").write_text("\n".join(SENTENCES))
    options = ["--lang", "en", "--lite", "--readers", str(readers), "--overwrite"]
    outputs = ["--out", "words.csv", "--fixations", "fixations.csv"]
    start = time.perf_counter()
    arguments = [sys.executable, "-m", "cogjax_cli", "simulate", "texts.txt", *options, *outputs]
    with subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("cogjax simulate failed.")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if platform.system() == "Darwin" else 1e3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:  # first, as a child's peak starts from its parent's
        command(20, Path(scratch))  # fills the cache of compiled programs
        for count in (20, 10_000, 100_000):
            seconds, megabytes = command(count, Path(scratch))
            print(f"cogjax simulate, {count:,} readers of 4 sentences: {seconds:.1f} s, {megabytes:.0f} MB")
    tune_process()
    print(f"{readings_per_second():,.0f} readings a second on {os.cpu_count()} cores")
