"""Messages and progress bars. They go to standard error, which leaves standard output to results."""

import sys
from typing import Any

from tqdm import tqdm


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def progress_bar(description: str, **options: Any) -> tqdm:
    # Redrawing is rare when the output is a log file or a notebook cell.
    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(desc=description, mininterval=interval, maxinterval=30, dynamic_ncols=True, **options)
