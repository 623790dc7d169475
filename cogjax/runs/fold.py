"""The record that marks a model's folder as finished."""

import dataclasses
from pathlib import Path
from typing import Any

from cogjax.estimators.fine_tuned import LabelScale
from cogjax.files.atomic import read_json, write_json
from cogjax.runs import format_1
from cogjax.runs.damage import naming_damage
from cogjax_schemas.measures import Measure


@dataclasses.dataclass(frozen=True)
class FoldRecord:
    """The content of fold.json, which is written last."""

    scale: LabelScale  # of the training sentences
    longest_subwords: int
    history: dict[str, Any] = dataclasses.field(default_factory=dict)

    def save(self, folder: Path) -> None:
        scale = vars(self.scale) | {"measures": [measure.to_json() for measure in self.scale.measures]}
        rest = {"longest_subwords": self.longest_subwords, "history": self.history}
        write_json(folder / "fold.json", scale | rest)

    @staticmethod
    def load(folder: Path) -> "FoldRecord":
        with naming_damage(folder / "fold.json"):
            is_format_1 = format_1.is_its_model(folder)
            stored = format_1.record(folder) if is_format_1 else read_json(folder / "fold.json")
            measures = list(map(Measure.from_json, stored["measures"]))
            scale = LabelScale(measures, stored["means"], stored["deviations"])
            return FoldRecord(scale, stored["longest_subwords"], stored["history"])
