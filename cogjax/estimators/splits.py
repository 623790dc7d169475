"""What a splitter hands to the trainer."""

import dataclasses
from collections.abc import Mapping

import numpy as np

TRAIN, VALIDATION, TEST, UNUSED = "train", "validation", "test", "unused"
FINAL = "final"  # the name of the split that trains on everything


@dataclasses.dataclass(frozen=True, eq=False)
class Split:
    """For each corpus, by its name, arrays with an entry per sentence."""

    name: str
    roles: Mapping[str, np.ndarray]
    tuning_parts: Mapping[str, np.ndarray]  # of the training sentences, left out in turn to choose a penalty
    number: int = 0  # seeds the order of its batches
    tuned_like: "Split | None" = None  # another split whose penalties serve, and that saw none of its tests

    def pooled(self, role: str) -> np.ndarray:
        """Which sentences have that role, with the corpora end to end."""
        return np.concatenate(list(self.roles.values())) == role
