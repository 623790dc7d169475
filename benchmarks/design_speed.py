"""Times `contrast` and `power` in new processes, and `power` beside lme4. Needs a quiet machine and GNU time.

The peer is the loop that simr runs for each experiment: simulate from a fitted model, refit it, and test.
"""

import argparse

import table
from power_tests import TWO_CONDITIONS, experiments_of, run_lme4
from table import Row
from workers import time_command

from cogjax.model.process import tune_process
from cogjax_schemas.power import EXPERIMENTS, READERS

_ROUNDS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", help="an R that has lmerTest")
    rscript = parser.parse_args().rscript
    tune_process()
    print(table.heading("Work", "cogjax", "Peer", "Result"), flush=True)
    items, counts = [TWO_CONDITIONS, "--baseline", "predictable", "--lang", "en"], READERS.split(",")
    time_command("contrast", *items)  # fills the cache of compiled programs
    print(
        table.line(
            Row("`cogjax contrast`, 24 items in two conditions", str(time_command("contrast", *items)))
        )
    )
    work = f"`cogjax power`, {EXPERIMENTS:,} experiments at each of {len(counts)} numbers of readers"
    print(table.line(Row(f"{work}, six measures", str(time_command("power", *items)))))
    usage = time_command("power", *items, "--effect", "total_duration=30")
    row = Row(f"{work}, one measure", str(usage))
    if rscript:
        middle = int(counts[len(counts) // 2])
        experiment = experiments_of(TWO_CONDITIONS, ["total_duration=30"], middle, 1, lite=True, skips="zero")
        peer_s = run_lme4(rscript, *experiment, str(_ROUNDS)).item()
        ratio = peer_s / (usage.seconds / EXPERIMENTS / len(counts))
        row = row._replace(peer=f"lme4, {middle} readers: {peer_s:.2f} s each", result=f"{ratio:.0f}x")
    print(table.line(row))


if __name__ == "__main__":
    main()
