"""Word costs that are linear in named inputs, and in the states of a frozen encoder."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cogjax.estimators.base import Estimator
from cogjax.files.atomic import read_json, write_json
from cogjax.files.tensors import read_tensors, write_tensors
from cogjax.inputs.extraction import WordInputs
from cogjax.inputs.facts import Fact
from cogjax_schemas.measures import Level, Measure

Facts = frozenset[Fact]


class Sample(NamedTuple):
    """Labels from one group of readers. A word report and a sentence report may differ in scale."""

    corpus: str
    language: str
    level: Level


class Slopes(NamedTuple):
    inputs: np.ndarray  # (inputs, measures), 0 for the inputs whose facts are not known
    states: np.ndarray  # (size, measures), with size 0 for a model without the encoder


def subsets(facts: Iterable[Fact]) -> Iterator[Facts]:
    ordered = sorted(facts)
    for count in range(len(ordered) + 1):
        yield from map(frozenset, itertools.combinations(ordered, count))


def variant_name(design: str, facts: Iterable[Fact]) -> str:
    """Such as `encoder+context`, as stored files name a model with some facts."""
    return "+".join([design, *sorted(facts)])


@dataclasses.dataclass
class WordCosts(Estimator):
    """It has slopes for every set of facts, and a word gets those for the facts known about it."""

    inputs: tuple[str, ...]
    measures: list[Measure]
    word_measures: list[Measure]
    slopes: dict[Facts, Slopes]  # for readers of average speed
    penalties: dict[str, float] = dataclasses.field(default_factory=dict)  # on the states, by `Measure.key`
    # How the training readers differ: what each corpus adds to the inputs' slopes, and each sample's speed.
    corpus_slopes: dict[str, dict[Facts, np.ndarray]] = dataclasses.field(default_factory=dict)
    speeds: dict[Sample, np.ndarray] = dataclasses.field(default_factory=dict)

    def costs(self, words: WordInputs, facts: Iterable[Fact] = Fact) -> np.ndarray:
        usable, inputs = self.facts & set(facts), words.columns(self.inputs)
        costs = np.zeros((len(inputs), len(self.measures)))
        for known in subsets(usable):
            matching = np.ones(len(costs), bool)
            for fact in usable:
                matching &= words.known[fact] == (fact in known)
            if not matching.any():
                continue
            rows = slice(None) if matching.all() else matching  # a slice copies nothing
            slopes = self.slopes[known]
            costs[rows] = inputs[rows] @ slopes.inputs
            if len(slopes.states):
                costs[rows] += words.states[rows] @ slopes.states
        return costs

    def for_corpus(self, corpus: str, level: Level) -> "WordCosts":
        """With that corpus's own slopes, at its mean speed over languages."""
        other_level = Level.WORD if level is Level.SENTENCE else Level.SENTENCE
        speeds = self._speed(corpus, level)
        speeds = np.where(np.isnan(speeds), self._speed(corpus, other_level), speeds)
        scale = np.nan_to_num(speeds, nan=1.0)[None].astype(np.float32)
        added = self.corpus_slopes.get(corpus, {})
        slopes = {
            facts: Slopes((shared.inputs + added.get(facts, 0)) * scale, shared.states * scale)
            for facts, shared in self.slopes.items()
        }
        return dataclasses.replace(self.for_new_readers(), slopes=slopes)

    def for_new_readers(self) -> "WordCosts":
        return dataclasses.replace(self, corpus_slopes={}, speeds={})

    @property
    def tells_readers_apart(self) -> bool:
        return len(self.speeds) > 1

    def _speed(self, corpus: str, level: Level) -> np.ndarray:
        """NaN for the measures that the corpus lacks at that level."""
        found = [
            own for sample, own in self.speeds.items() if (sample.corpus, sample.level) == (corpus, level)
        ]
        return (
            np.ma.masked_invalid(found).mean(0).filled(np.nan)
            if found
            else np.full(len(self.measures), np.nan)
        )

    def save(self, folder: Path) -> None:
        tensors = {f"speeds/{number}": speeds for number, speeds in enumerate(self.speeds.values())}
        for facts, slopes in self.slopes.items():
            name = variant_name("slopes", facts)
            tensors |= {f"{name}/inputs": slopes.inputs, f"{name}/states": slopes.states}
            tensors |= {f"{name}/corpus/{corpus}": own[facts] for corpus, own in self.corpus_slopes.items()}
        write_tensors(folder / "weights.safetensors", tensors)
        description = {
            "inputs": self.inputs,
            "measures": [measure.to_json() for measure in self.measures],
            "word_measures": [measure.to_json() for measure in self.word_measures],
            "facts": [sorted(facts) for facts in self.slopes],
            "penalties": self.penalties,
            "corpora": list(self.corpus_slopes),
            "samples": list(self.speeds),
        }
        write_json(folder / "model.json", description)

    @staticmethod
    def load(folder: Path) -> "WordCosts":
        return WordCosts.of(read_json(folder / "model.json"), read_tensors(folder / "weights.safetensors")[0])

    @staticmethod
    def of(description: dict, tensors: dict[str, np.ndarray]) -> "WordCosts":
        """From the content of the files that `save` writes."""
        names = {frozenset(map(Fact, facts)): variant_name("slopes", facts) for facts in description["facts"]}
        return WordCosts(
            inputs=tuple(description["inputs"]),
            measures=list(map(Measure.from_json, description["measures"])),
            word_measures=list(map(Measure.from_json, description["word_measures"])),
            slopes={
                facts: Slopes(tensors[f"{name}/inputs"], tensors[f"{name}/states"])
                for facts, name in names.items()
            },
            penalties=description["penalties"],
            corpus_slopes={
                corpus: {facts: tensors[f"{name}/corpus/{corpus}"] for facts, name in names.items()}
                for corpus in description["corpora"]
            },
            speeds={
                Sample(corpus, language, Level(level)): tensors[f"speeds/{number}"]
                for number, (corpus, language, level) in enumerate(description["samples"])
            },
        )
