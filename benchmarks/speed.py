"""Times cogjax beside its peers, and prints a Markdown table. Needs a quiet Linux machine and GNU time."""

import argparse
import sys
import tempfile
from pathlib import Path

import commands
import races
import table
from run_growth import run_growth

USUAL = (
    *(races.predict, races.predict_command, races.surprisal, races.step),
    *(commands.start, commands.lite, commands.growth),
)
FURTHER = (commands.features, commands.contrast, commands.calibrate, commands.train, commands.benchmark)
PARTS = {part.__name__: part for part in (*USUAL, *FURTHER, run_growth)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [part.__name__ for part in USUAL]
    parser.add_argument("--only", nargs="+", choices=PARTS, default=usual, help=f"default: {' '.join(usual)}")
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has the peers")
    parser.add_argument("--other-python", help="a second Python that has cogjax, for more `predict` rows")
    parser.add_argument("--scale", type=float, default=1.0, help="shrinks the inputs, to try the script")
    options = parser.parse_args()
    print(*table.heading(), sep="\n", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        for name in options.only:
            for row in PARTS[name](options):
                print(table.line(row), flush=True)


if __name__ == "__main__":
    main()
