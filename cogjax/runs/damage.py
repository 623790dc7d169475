"""A stored file that parses, and does not hold what cogjax wrote."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from cogjax_schemas.errors import CogjaxError


@contextlib.contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    """Around the code that turns a file's content into objects, and does nothing else."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise CogjaxError(
            f"{path} is damaged: it does not hold what cogjax wrote ({error!r}). Restore it from a copy."
        ) from None
