"""Messages and progress bars. They go to standard error, which leaves standard output to results."""

import shutil
import sys
import textwrap
from typing import Any

from tqdm import tqdm

from cogjax_schemas.errors import printable


def wrapped(text: str, width: int) -> str:
    """A path or an option stays in one piece, so that it can be copied."""
    lines = printable(text).split("\n")
    return "\n".join(
        textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False) for line in lines
    )


def as_message(text: str) -> str:
    """For standard error. In a log it stays one line, which can be searched."""
    return wrapped(text, shutil.get_terminal_size().columns) if sys.stderr.isatty() else printable(text)


def say(message: str) -> None:
    tqdm.write(as_message(message), file=sys.stderr)


def progress_bar(description: str, **options: Any) -> tqdm:
    # Redrawing is rare when the output is a log file or a notebook cell.
    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(
        desc=printable(description), mininterval=interval, maxinterval=30, dynamic_ncols=True, **options
    )
