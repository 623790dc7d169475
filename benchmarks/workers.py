"""Each contestant runs in a process of its own, so that neither's threads and settings touch the other."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple


class Worker:
    def __init__(self, python: str, script: str, *arguments: object) -> None:
        command = [python, str(Path(__file__).with_name(script)), *map(str, arguments)]
        self._messages = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._messages, text=True
        )
        self.description = self._answer()

    def time(self, request: Any) -> float:
        time.sleep(0.2)  # the previous contestant's threads spin for a while after its turn
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return self._answer()

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
        self._messages.close()

    def _answer(self) -> Any:
        assert self._process.stdout
        if not (answer := self._process.stdout.readline()):
            self._messages.seek(0)
            sys.exit(self._messages.read() or "A contestant was killed.")
        return json.loads(answer)


class Contestant(NamedTuple):
    description: str
    work: Callable[[Any], Any]


def serve(contestants: dict[str, Callable[..., Contestant]]) -> None:
    """The other end of a `Worker`. The arguments are a contestant's name and settings."""
    answers, sys.stdout = sys.stdout, sys.stderr  # libraries print
    description, work = contestants[sys.argv[1]](*sys.argv[2:])
    print(json.dumps(description), file=answers, flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        start = time.perf_counter()
        work(request)
        print(time.perf_counter() - start, file=answers, flush=True)


class Usage(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def time_command(*arguments: object, text: str = "") -> Usage:
    """The wall time and peak memory of one cogjax command in a new process, with `text` as its input."""
    # A child's peak starts from its parent's size, so GNU time's small process stands in between.
    command = ["time", "--format=%e %M", sys.executable, "-m", "cogjax_cli", *map(str, arguments)]
    done = subprocess.run(command, input=text, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, kilobytes = done.stderr.split()[-2:]
    return Usage(float(seconds), int(kilobytes) / 1e6)
