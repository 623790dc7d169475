"""The Markdown tables that the speed scripts print."""

import os
import platform
import re
from collections.abc import Iterable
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


def race(work: str, ours_s: float, peer: str, peer_s: float) -> Row:
    return Row(work, f"{ours_s:.2f} s", f"{peer}: {peer_s:.2f} s", f"{peer_s / ours_s:.1f}x")


def line(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def heading(*titles: str) -> str:
    cpu = dict(re.findall(r"(.*?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    name = cpu.get("model name", platform.machine())
    if cpu.get("vendor_id") == "AuthenticAMD" and cpu["cpu family"] in _AMD_FAMILIES:
        name += f" ({_AMD_FAMILIES[cpu['cpu family']]})"
    machine = f"{name}, {len(os.sched_getaffinity(0))} cores"
    software = f"Python {platform.python_version()}, JAX {version('jax')}"
    return f"{machine}, {software}.\n\n{line(titles)}\n{'|---' * len(titles)}|"
