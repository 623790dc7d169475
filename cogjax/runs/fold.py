"""A trained model in a run folder, and what its numbers mean."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np

from cogjax.estimators.ridge.model import WordModel
from cogjax.files.atomic import read_json, write_json
from cogjax.runs import format_1
from cogjax_schemas.measures import Measure

WEIGHTS = "weights.safetensors"


@dataclasses.dataclass(frozen=True)
class FoldRecord:
    """The content of fold.json. It is written last, and marks the model as finished."""

    measures: list[Measure]  # of the training sentences
    means: list[float]  # of their labels
    deviations: list[float]
    longest_subwords: int
    history: dict[str, Any] = dataclasses.field(default_factory=dict)

    @staticmethod
    def of(measures: list[Measure], labels: np.ndarray, longest_subwords: int) -> "FoldRecord":
        """For a model that trains on these labels. Measures without any are left out."""
        filled = ~np.isnan(labels).all(0)
        measures, labels = [m for m, has in zip(measures, filled, strict=True) if has], labels[:, filled]
        deviations = [deviation or 1.0 for deviation in np.nanstd(labels, 0).tolist()]
        return FoldRecord(measures, np.nanmean(labels, 0).tolist(), deviations, longest_subwords)

    def save(self, folder: Path) -> None:
        write_json(folder / "fold.json", vars(self) | {"measures": [m.to_json() for m in self.measures]})

    @staticmethod
    def load(folder: Path) -> "FoldRecord":
        stored = format_1.record(folder) if format_1.is_its_model(folder) else read_json(folder / "fold.json")
        return FoldRecord(**stored | {"measures": list(map(Measure.from_json, stored["measures"]))})


def load_word_model(folder: Path) -> WordModel:
    return format_1.word_model(folder) if format_1.is_its_model(folder) else WordModel.load(folder)
