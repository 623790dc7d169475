"""The estimators in a run's folders, and the extraction of their inputs."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cogjax.estimators.base import ENCODER, LITE, Estimator
from cogjax.estimators.fine_tuned import FineTuned
from cogjax.estimators.ridge.model import WordCosts
from cogjax.fine_tuning.recipe import FineTuningRecipe
from cogjax.inputs.extraction import Extractor, WordInputs
from cogjax.inputs.facts import Fact
from cogjax.inputs.states import EncoderStates
from cogjax.inputs.surprisal import Surprisal
from cogjax.runs import format_1, format_2
from cogjax.runs.damage import naming_damage
from cogjax.runs.fold import FoldRecord
from cogjax.runs.folder import SHIPPED, Run
from cogjax_schemas.errors import CogjaxError

if TYPE_CHECKING:
    from cogjax.model.pretrained import Pretrained
    from cogjax.readers.model import Readers


def save_estimators(folder: Path, estimators: Mapping[str, Estimator], record: FoldRecord) -> None:
    """The model goes in the folder itself, and each of the others in a folder of its name."""
    for name, estimator in estimators.items():
        estimator.save(folder if name == ENCODER else folder / name)
    record.save(folder)


def stored_readers(run: Run) -> "Readers":
    """A run without simulated readers of its own gives its predictions to the shipped ones."""
    from cogjax.readers.model import FILE, Readers

    return Readers.load(run.path if (run.path / FILE).exists() else SHIPPED)


class StoredModels:
    """Those in some folders of a run. Together they predict the mean of their costs."""

    def __init__(
        self, run: Run, folders: Sequence[Path], precision: str | None = None, *, cached: bool = False
    ) -> None:
        """`cached` keeps what the networks compute on disk, which suits corpora that are read again."""
        self.run, self.settings, self._cached = run, run.settings(), cached
        self.precision = precision or self.settings.precision
        self.records = [FoldRecord.load(folder) for folder in folders]
        self.estimators = list(map(self._open, folders, self.records))  # for each folder, by name

    @functools.cached_property
    def pretrained(self) -> "Pretrained":
        return self.run.pretrained()

    @functools.cached_property
    def encoder(self) -> EncoderStates:
        return EncoderStates(self.pretrained, self.settings.recipe.depth, self.precision, self._cached)

    def first(self, name: str = ENCODER) -> Estimator:
        """The others of that name have the same inputs and measures."""
        if name not in self.estimators[0]:
            raise CogjaxError(f"{self.run.path} has no {name} model. Drop --{name}, or use another recipe.")
        return self.estimators[0][name]

    def check_facts(self, name: str, *, in_context: bool, with_lm: bool) -> None:
        facts, where = self.first(name).facts, self.run.path
        if in_context and Fact.CONTEXT not in facts:
            raise CogjaxError(f"{where} reads each sentence alone. Drop --in-context, or use another recipe.")
        if with_lm and Fact.SURPRISAL not in facts:
            raise CogjaxError(f"{where} has not learned from surprisal. Drop --lm, or drop --run.")

    def costs(
        self, name: str, sentences: pl.DataFrame, language_model: Surprisal | None, facts: Iterable[Fact]
    ) -> Iterator[tuple[WordInputs, np.ndarray]]:
        """The sentences' words a part at a time, with their costs by the models of that name."""
        extractor = Extractor(self.first(name).inputs, None if name == LITE else self.encoder, language_model)
        for words in extractor.extract(sentences, in_context=Fact.CONTEXT in facts):
            yield words, np.mean([own[name].costs(words, facts) for own in self.estimators], axis=0)

    def _open(self, folder: Path, record: FoldRecord) -> Mapping[str, Estimator]:
        if isinstance(self.settings.recipe, FineTuningRecipe):
            return {ENCODER: FineTuned.load(folder, record.scale, self.pretrained, self.precision)}
        if format_1.is_its_model(folder):
            return format_1.word_costs(folder)
        with naming_damage(folder / "model.json"):
            if format_2.is_its_model(folder):
                return format_2.word_costs(folder)
        models = {}
        for name in self.settings.recipe.designs():
            own = folder if name == ENCODER else folder / name
            with naming_damage(own / "model.json"):
                models[name] = WordCosts.load(own)
        return models
