"""What a corpus's name says about it. Nothing outside `corpora` looks into a name."""

from collections.abc import Sequence

from cogjax_schemas.names import SIMULATED

PAPER_TRAINING, PAPER_TEST = "geco", "meco"  # the corpora of Pouw, Hollenstein and Beinborn (2023)


def is_simulated(name: str) -> bool:
    return name.startswith(SIMULATED)


def mirrors_paper(trained_on: Sequence[str], scored_on: Sequence[str]) -> bool:
    """Whether a run's scores can stand beside the paper's."""
    return list(trained_on) == [PAPER_TRAINING] and PAPER_TEST in scored_on
