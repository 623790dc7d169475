"""The table that speed.py prints."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

# Virtual machines call every generation just "AMD EPYC".
_AMD_FAMILIES = {"25": "Zen 3 or 4", "26": "Zen 5"}


class Row(NamedTuple):
    work: str
    cogjax: str
    peer: str = ""
    result: str = ""
    target: str = ""


def race(work: str, ours_s: float, peer: str, peer_s: float, target: float | None = None) -> Row:
    goal = f"{target:g}x" if target else ""
    return Row(work, f"{ours_s:.2f} s", f"{peer}: {peer_s:.2f} s", f"{peer_s / ours_s:.1f}x", goal)


def line(row: Row) -> str:
    return f"| {' | '.join(row)} |"


def heading() -> list[str]:
    cpu = dict(re.findall(r"(.*?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    name = cpu.get("model name", platform.machine())
    if cpu.get("vendor_id") == "AuthenticAMD" and cpu["cpu family"] in _AMD_FAMILIES:
        name += f" ({_AMD_FAMILIES[cpu['cpu family']]})"
    machine = f"{name}, {len(os.sched_getaffinity(0))} cores"
    return [
        f"{machine}, Python {platform.python_version()}, JAX {version('jax')}.",
        "",
        line(Row("Work", "cogjax", "Peer", "Result", "Target")),
        "|---" * len(Row._fields) + "|",
    ]
