"""The lines of a text file, in the encodings that editors, spreadsheets and Data Viewer write."""

import functools
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from cogjax.files import limits
from cogjax_schemas.errors import CogjaxError

# Guessing among all single-byte encodings would turn short texts into another script without a warning.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
_SAMPLE_BYTES = 1 << 22


def read_lines(path: Path) -> Iterator[str]:
    """Each line with its ending, which is always a line feed. Only one line is in memory at a time."""
    limits.check_file(path)
    unreadable = CogjaxError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    with path.open("rb") as raw:
        sample = raw.read(_SAMPLE_BYTES)
        if raw.read(1):
            end = sample.rfind(b"\n")
            sample = sample[: end + end % 2]  # between two characters, in UTF-8 and UTF-16 alike
        raw.seek(0)
        blocks = iter(functools.partial(raw.read, _SAMPLE_BYTES), b"")
        limits.check_rows(path, sum(block.count(b"\n") for block in blocks) - 1)
    match = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise unreadable
    with path.open(encoding="utf-8-sig" if match.encoding in ("ascii", "utf_8") else match.encoding) as file:
        lines = iter(functools.partial(file.readline, limits.MAX_LINE_CHARACTERS + 1), "")
        try:
            for number, line in enumerate(lines, start=1):
                if "\0" in line:
                    raise unreadable
                if len(line) > limits.MAX_LINE_CHARACTERS:
                    raise CogjaxError(
                        f"{path}, line {number} has more than {limits.MAX_LINE_CHARACTERS:,} characters, "
                        "which is the limit. Put one sentence or paragraph on each line."
                    )
                yield line
        except UnicodeError:
            raise unreadable from None
