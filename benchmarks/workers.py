"""Each contestant runs in a process of its own, so that its memory is its own and turns can alternate."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Worker:
    def __init__(self, python: str, script: str, *arguments: str) -> None:
        command = [python, str(Path(__file__).with_name(script)), *arguments]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.peak_gb = 0.0

    def time(self, request: Any) -> float:
        time.sleep(0.3)  # the previous contestant's threads spin for a while after its turn
        print(json.dumps(request), file=self._process.stdin, flush=True)
        seconds, self.peak_gb = json.loads(self._process.stdout.readline())
        return seconds

    def close(self) -> None:
        self._process.communicate()


def serve(work: Callable[[Any], Any]) -> None:
    for line in sys.stdin:
        request = json.loads(line)
        start = time.perf_counter()
        work(request)
        seconds = time.perf_counter() - start
        print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6]), flush=True)
