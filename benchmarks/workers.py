"""Each contestant runs in a process of its own, so that its memory is its own and turns can alternate."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Worker:
    def __init__(self, python: str, script: str, *arguments: object) -> None:
        command = [python, str(Path(__file__).with_name(script)), *map(str, arguments)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.peak_gb = 0.0

    def time(self, request: Any) -> float:
        time.sleep(0.3)  # the previous contestant's threads spin for a while after its turn
        print(json.dumps(request), file=self._process.stdin, flush=True)
        seconds, self.peak_gb = json.loads(self._process.stdout.readline())
        return seconds

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()


def serve(prepare: Callable[[], Callable[[Any], Any]]) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr  # libraries print
    work = prepare()
    for line in sys.stdin:
        request = json.loads(line)
        start = time.perf_counter()
        work(request)
        seconds = time.perf_counter() - start
        peak_gb = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1e6
        print(json.dumps([seconds, peak_gb]), file=answers, flush=True)


def time_command(*arguments: object) -> dict[str, float]:
    """The wall time and peak memory of one cogjax command in a new process."""
    # A child's peak starts from its parent's size, so GNU time's small process stands in between.
    command = ["time", "--format=%e %M", sys.executable, "-m", "cogjax_cli", *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, kilobytes = done.stderr.split()[-2:]
    return {"s": float(seconds), "gb": int(kilobytes) / 1e6}
