"""No command replaces what it reads."""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from cogjax_schemas.errors import CogjaxError


def protect_inputs(inputs: Iterable[object], outputs: Iterable[str | Path | None]) -> None:
    """Refuses an output that is an input under any name, or that is already there in an input's folder.

    An input is a file, a folder such as a run, or `-` for standard input. Anything else is passed over:
    None, a data frame, or the name of a public corpus. `outputs` are all files that may be replaced.
    """
    read = list(_on_disk(inputs))
    for output in outputs:
        if output is None or not Path(output).is_file():
            continue
        file = Path(output).resolve()
        places = [place.stat() for place in (file, *file.parents)]
        for name, status in read:
            if any(os.path.samestat(status, place) for place in places):
                raise CogjaxError(f"Writing {output} would replace the input {name}. Choose another --out.")


def _on_disk(inputs: Iterable[object]) -> Iterator[tuple[str, os.stat_result]]:
    for source in inputs:
        if isinstance(source, str | Path):
            with contextlib.suppress(OSError, ValueError):
                yield str(source), os.fstat(sys.stdin.fileno()) if str(source) == "-" else Path(source).stat()
