"""A fitted model of word costs. It knows its inputs and measures, and nothing of runs or folds."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cogjax.estimators.consistency import consistent, within_bounds
from cogjax.files.atomic import read_json, write_json
from cogjax.files.tensors import read_tensors, write_tensors
from cogjax.inputs.facts import Fact
from cogjax.inputs.named import needs
from cogjax.inputs.reading import Part
from cogjax_schemas.measures import Level, Measure

# The designs that one fit yields: the model, the same without its encoder, and two baselines.
ENCODER, LITE, LENGTH, TEXTBOOK = "encoder", "lite", "length", "textbook"


class Sample(NamedTuple):
    """Labels from one group of readers. A word report and a sentence report may differ in scale."""

    corpus: str
    language: str
    level: Level


class Slopes(NamedTuple):
    inputs: np.ndarray  # (inputs, measures), 0 for the inputs that the variant does without
    states: np.ndarray  # (size, measures), with size 0 if it does without the encoder


class Prediction(NamedTuple):
    words: np.ndarray  # (words, measures), meaningful only for the model's `word_measures`
    sentences: np.ndarray  # (sentences, measures), meaningful only for measures that add up


def variant_name(design: str, facts: Iterable[Fact]) -> str:
    return "+".join([design, *sorted(facts)])


def usable_facts(inputs: Iterable[str]) -> frozenset[Fact]:
    return frozenset().union(*map(needs, inputs))


def subsets(facts: Iterable[Fact]) -> Iterator[frozenset[Fact]]:
    ordered = sorted(facts)
    for count in range(len(ordered) + 1):
        yield from map(frozenset, itertools.combinations(ordered, count))


@dataclasses.dataclass(frozen=True)
class WordModel:
    """A word's cost is linear in its inputs and states, and a sentence's is the sum over its words.

    Each design has slopes for every set of facts, and a word gets those for the facts known about it.
    """

    inputs: tuple[str, ...]
    measures: list[Measure]
    word_measures: list[Measure]  # those learned from single words
    designs: dict[str, tuple[str, ...]]  # the inputs of each
    slopes: dict[str, Slopes]  # per variant, for readers of average speed
    penalties: dict[str, float] = dataclasses.field(default_factory=dict)  # on the states, as chosen
    # How the training readers differ from that: per corpus and variant, and per sample.
    departures: dict[str, dict[str, np.ndarray]] = dataclasses.field(default_factory=dict)
    speeds: dict[Sample, np.ndarray] = dataclasses.field(default_factory=dict)

    def predict(self, part: Part, design: str = ENCODER, facts: Iterable[Fact] = Fact) -> Prediction:
        """`facts` are those that it may use."""
        return self.finished(self.costs(part, design, facts), part.starts)

    def costs(self, part: Part, design: str, facts: Iterable[Fact]) -> np.ndarray:
        """Shape (words, measures), before any bound is applied."""
        usable = usable_facts(self.designs[design]) & set(facts)
        costs = np.zeros((len(part.inputs), len(self.measures)))
        for known in subsets(usable):
            words = np.ones(len(costs), bool)
            for fact in usable:
                words &= part.known[fact] == (fact in known)
            if not words.any():
                continue
            rows = slice(None) if words.all() else words  # a slice copies nothing
            slopes = self.slopes[variant_name(design, known)]
            costs[rows] = part.inputs[rows] @ slopes.inputs
            if len(slopes.states):
                costs[rows] += part.states[rows] @ slopes.states
        return costs

    def finished(self, costs: np.ndarray, starts: np.ndarray) -> Prediction:
        """Costs that were learned only as sums say nothing about one word, so only their sum is bounded."""
        words, learned = costs.copy(), [self.measures.index(measure) for measure in self.word_measures]
        words[:, learned] = consistent(costs[:, learned], self.word_measures)
        return Prediction(words, within_bounds(np.add.reduceat(words, starts), self.measures))

    def for_readers(self, corpus: str, level: Level) -> "WordModel":
        """The model of one training corpus, with its own slopes, and its mean speed over languages."""
        own = Level.SENTENCE if level is Level.SENTENCE else Level.WORD
        other = Level.WORD if own is Level.SENTENCE else Level.SENTENCE
        speeds = np.ones(len(self.measures))
        for choice in (other, own):
            found = [
                v for sample, v in self.speeds.items() if (sample.corpus, sample.level) == (corpus, choice)
            ]
            if found:
                means = np.ma.masked_invalid(found).mean(0)
                speeds = np.where(np.ma.getmaskarray(means), speeds, means)
        departures, scale = self.departures.get(corpus, {}), speeds[None].astype(np.float32)
        slopes = {
            name: Slopes((shared.inputs + departures.get(name, 0)) * scale, shared.states * scale)
            for name, shared in self.slopes.items()
        }
        return dataclasses.replace(self, slopes=slopes, departures={}, speeds={})

    def save(self, folder: Path) -> None:
        tensors: dict[str, np.ndarray] = {}
        for name, slopes in self.slopes.items():
            tensors |= {f"{name}/inputs": slopes.inputs, f"{name}/states": slopes.states}
        for corpus, variants in self.departures.items():
            tensors |= {f"{name}/departure/{corpus}": values for name, values in variants.items()}
        for number, speeds in enumerate(self.speeds.values()):
            tensors[f"speeds/{number}"] = speeds
        write_tensors(folder / "weights.safetensors", tensors)
        description = {
            "inputs": self.inputs,
            "measures": [measure.to_json() for measure in self.measures],
            "word_measures": [measure.to_json() for measure in self.word_measures],
            "designs": self.designs,
            "variants": list(self.slopes),
            "penalties": self.penalties,
            "departures": list(self.departures),
            "samples": list(self.speeds),
        }
        write_json(folder / "model.json", description)

    @staticmethod
    def load(folder: Path) -> "WordModel":
        stored, tensors = read_json(folder / "model.json"), read_tensors(folder / "weights.safetensors")[0]
        variants = stored["variants"]
        return WordModel(
            inputs=tuple(stored["inputs"]),
            measures=list(map(Measure.from_json, stored["measures"])),
            word_measures=list(map(Measure.from_json, stored["word_measures"])),
            designs={design: tuple(inputs) for design, inputs in stored["designs"].items()},
            slopes={name: Slopes(tensors[f"{name}/inputs"], tensors[f"{name}/states"]) for name in variants},
            penalties=stored["penalties"],
            departures={
                corpus: {name: tensors[f"{name}/departure/{corpus}"] for name in variants}
                for corpus in stored["departures"]
            },
            speeds={
                Sample(corpus, language, Level(level)): tensors[f"speeds/{number}"]
                for number, (corpus, language, level) in enumerate(stored["samples"])
            },
        )
