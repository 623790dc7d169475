"""A trained fold on disk, and what its numbers mean."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np

from cogjax.files.atomic import read_json, write_json
from cogjax.files.tensors import read_tensors, write_tensors


@dataclasses.dataclass(frozen=True)
class FoldRecord:
    """The content of fold.json, whose presence marks the fold as finished."""

    measures: list[str]
    means: list[float]  # of the training labels, per measure
    deviations: list[float]
    longest_subwords: int
    history: dict[str, Any]

    def save(self, folder: Path, weights: dict[str, Any], vocabulary: np.ndarray) -> None:
        write_tensors(folder / "weights.safetensors", weights | {"vocabulary": vocabulary})
        write_json(folder / "fold.json", dataclasses.asdict(self))

    @staticmethod
    def load(folder: Path) -> "FoldRecord":
        return FoldRecord(**read_json(folder / "fold.json"))


def load_weights(folder: Path) -> tuple[dict[str, Any], np.ndarray]:
    """The weights, and the subword ids of the rows of their subword table."""
    weights, _ = read_tensors(folder / "weights.safetensors")
    return weights, weights.pop("vocabulary")
