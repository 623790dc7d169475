"""Runs the commands of docs/jobs.md, and prints the output that the page quotes."""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

_ROOT = Path(__file__).parents[1]
_COLUMNS = ["IA_LABEL", "IA_DWELL_TIME", "predicted_total_duration", "low_total_duration"]
_COLUMNS += ["high_total_duration", "word_length", "word_frequency", "surprisal"]


def main() -> None:
    page = (_ROOT / "docs/jobs.md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        for inputs in ("docs/examples", "benchmarks/items"):
            shutil.copytree(_ROOT / inputs, Path(folder, inputs))
        for command in re.findall(r"^cogjax (.*)", page, re.MULTILINE):
            print(f"\ncogjax {command}", flush=True)
            subprocess.run(
                [sys.executable, "-m", "cogjax_cli", *shlex.split(command)], cwd=folder, check=True
            )
        covariates = pl.read_csv(Path(folder, "covariates.csv")).select(_COLUMNS).head(5)
        print(f"\n{covariates.write_csv()}")
        html = Path(folder, "article.html").read_text(encoding="utf-8")
    for part in re.findall(r"Predicted reading time:.*?</p>|<table>(?:.*?</tr>){1,4}", html, re.DOTALL):
        cells = re.sub(r"</t[dh]>(?=<t)", " | ", re.sub(r",\s+", ", ", part))
        print(re.sub(r"<[^>]+>", "", cells).strip(), end="\n\n")


if __name__ == "__main__":
    main()
