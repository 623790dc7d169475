"""How a population reads otherwise than a model predicts. A run keeps one population per language."""

import dataclasses
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cogjax.calibration.bounds import Bounds, bounds_from_json
from cogjax.estimators.base import ENCODER
from cogjax.estimators.ridge.model import variant_name
from cogjax.files.atomic import read_json, write_json
from cogjax.inputs.facts import Fact
from cogjax.runs import format_1
from cogjax.runs.damage import naming_damage
from cogjax_schemas.measures import Measure

FILE = "calibration.json"


@dataclasses.dataclass(frozen=True)
class Fit:
    """For one way of predicting: cost = speed x (the model's cost + inputs x slopes), by `Measure.key`."""

    speeds: dict[str, float]
    slopes: dict[str, dict[str, float]] = dataclasses.field(default_factory=dict)
    bounds: Bounds = dataclasses.field(default_factory=dict)

    def applied(
        self, costs: np.ndarray, measures: Sequence[Measure], inputs: np.ndarray, names: Sequence[str]
    ) -> np.ndarray:
        speeds = np.array([[self.speeds.get(measure.key, 1.0) for measure in measures]])
        slopes = [[self.slopes.get(measure.key, {}).get(name, 0.0) for measure in measures] for name in names]
        return speeds * (costs + inputs @ np.reshape(slopes, (len(names), len(measures))))


@dataclasses.dataclass(frozen=True)
class Population:
    measures: list[str]  # those that were recorded; other times and counts follow their speed
    fits: dict[str, Fit]  # by variant: with and without the encoder, context and surprisal
    language_model: dict[str, str] | None = None  # its name and revision, if it gave the surprisal
    readers: dict[str, Any] | None = None  # the simulated readers' population, if rows per reader gave one
    is_simulated: bool = False  # whether the recordings were

    def fit_for(self, design: str, facts: Collection[Fact]) -> Fit:
        """The nearest one that it has. Format 1 has one for everything."""
        optional = set(facts) - {Fact.FREQUENCY}
        choices = (variant_name(design, optional), variant_name(design, optional - {Fact.SURPRISAL}), ENCODER)
        return next(self.fits[name] for name in choices if name in self.fits)

    @property
    def has_surprisal(self) -> bool:
        return variant_name(ENCODER, [Fact.SURPRISAL]) in self.fits


@dataclasses.dataclass(frozen=True)
class Calibration:
    populations: dict[str, Population] = dataclasses.field(default_factory=dict)
    models: list[str] | None = None  # the folders of the models that it was fitted to

    def is_for(self, folders: Sequence[Path]) -> bool:
        return self.models in (None, [folder.name for folder in folders])

    def save(self, run: Path) -> None:
        write_json(run / FILE, dataclasses.asdict(self))

    @staticmethod
    def load(run: Path) -> "Calibration":
        if not (run / FILE).exists():
            return Calibration()
        stored = read_json(run / FILE)
        with naming_damage(run / FILE):
            if "populations" not in stored:
                stored = format_1.calibration(stored)
            populations = {language: _population(own) for language, own in stored["populations"].items()}
            return Calibration(populations, stored.get("models"))


def _population(stored: dict[str, Any]) -> Population:
    fits = {
        variant: Fit(**fit | {"bounds": bounds_from_json(fit.get("bounds", {}))})
        for variant, fit in stored["fits"].items()
    }
    return dataclasses.replace(Population(**stored), fits=fits)
