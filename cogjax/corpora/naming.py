"""What a corpus's name says about it. Nothing outside `corpora` looks into a name."""

import re
from pathlib import Path

from cogjax_schemas.names import SIMULATED


def corpus_name(path: Path, *, simulated: bool = False) -> str:
    """A corpus is named after its file. The name goes everywhere, so it flags simulated data."""
    name = re.sub(r"\W+", "_", path.stem)
    return f"{SIMULATED}_{name}" if simulated and not is_simulated(name) else name


def is_simulated(name: str) -> bool:
    return name.startswith(SIMULATED)
