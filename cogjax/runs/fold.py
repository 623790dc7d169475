"""A trained fold on disk, and what its numbers mean."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np

from cogjax.files.atomic import read_json, write_json
from cogjax.files.tensors import read_tensors, write_tensors
from cogjax_schemas.errors import CogjaxError


@dataclasses.dataclass(frozen=True)
class FoldRecord:
    """The content of fold.json, whose presence marks the fold as finished."""

    measures: list[str]
    means: list[float]  # of the training labels, per measure
    deviations: list[float]
    longest_subwords: int
    history: dict[str, Any]
    word_measures: list[str] = dataclasses.field(default_factory=list)  # those it also learned per word

    @staticmethod
    def of(measures: list[str], labels: np.ndarray, subwords: int, fold: int) -> "FoldRecord":
        """The record of a fold that is about to train on these labels."""
        if empty := [name for name, column in zip(measures, labels.T, strict=True) if np.isnan(column).all()]:
            raise CogjaxError(f"No training sentence of fold {fold} has a {empty[0]}. Remove that column.")
        deviations = [deviation or 1.0 for deviation in np.nanstd(labels, 0).tolist()]
        return FoldRecord(measures, np.nanmean(labels, 0).tolist(), deviations, subwords, {})

    def standardized(self, values: np.ndarray) -> np.ndarray:
        return (values - self.means) / self.deviations

    def save(self, folder: Path, tensors: dict[str, Any]) -> None:
        write_tensors(folder / "weights.safetensors", tensors)
        write_json(folder / "fold.json", dataclasses.asdict(self))

    @staticmethod
    def load(folder: Path) -> "FoldRecord":
        return FoldRecord(**read_json(folder / "fold.json"))


def load_tensors(folder: Path) -> dict[str, np.ndarray]:
    return read_tensors(folder / "weights.safetensors")[0]
