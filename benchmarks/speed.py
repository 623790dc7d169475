"""Times cogjax on a quiet Linux machine, and updates results/speed.json. Needs GNU time."""

import argparse
import json
import os
import re
import sys
from pathlib import Path

import commands
import races

from cogjax.runs.folder import library_versions

PARTS = {
    part.__name__: part
    for part in (races.training_step, races.predict, races.agreement, commands.usual_size, commands.growth)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", required=True, help="a finished `cogjax reproduce`")
    parser.add_argument("--torch-python", default=sys.executable, help="a Python that has the peers")
    parser.add_argument("--other-python", help="a second Python that has cogjax, to compare versions")
    parser.add_argument("--peers", default="A,B,C,C-compiled", help="for the training step")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    path = Path(__file__).with_name("results") / "speed.json"
    results = json.loads(path.read_text()) if path.exists() else {}
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    results["machine"] = {
        "processor": processor and processor[1],
        "cores": os.cpu_count(),
        **library_versions(),
    }
    for name in options.only:
        results[name] = json.loads(
            json.dumps(PARTS[name](options)), parse_float=lambda text: round(float(text), 4)
        )
        print(name, json.dumps(results[name], indent=2), flush=True)
        path.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
