"""Labelled words and sentences, reduced to the sums of products that a regression needs.

Sums are kept apart per corpus and group of texts, so a model that leaves some out only adds up the others.
Memory depends on the number of groups, and not on the number of words.
"""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.estimators.recipes import RidgeRecipe
from cogjax.estimators.ridge.model import Facts, Sample
from cogjax.inputs.extraction import WordInputs
from cogjax.inputs.facts import Fact
from cogjax_schemas.measures import Level, Measure, in_order

WORD_WEIGHT = 10.0  # of a word's squared error, against a sentence's
PARTLY_KNOWN = (Fact.FREQUENCY, Fact.SURPRISAL)  # the commoner first. A corpus always has its context.


class Group(NamedTuple):
    """Texts that are held out together."""

    corpus: str
    number: int


class Rows(NamedTuple):
    """The words or sentences of one group that have the same measures and facts."""

    group: Group
    level: Level
    measures: tuple[Measure, ...]
    facts: Facts


class LabelSums(NamedTuple):
    products: np.ndarray  # (columns, measures): weighted, of the columns with the labels
    labels: np.ndarray  # (measures,)
    columns: np.ndarray  # (columns,): unweighted, to tell what any slopes would predict in total


@dataclasses.dataclass(eq=False)
class Block:
    """The sums over some rows. Columns are the inputs, then the states."""

    rows: Rows
    gram: np.ndarray
    samples: dict[Sample, LabelSums]

    def add(self, gram: np.ndarray, samples: Mapping[Sample, LabelSums]) -> None:
        self.gram += gram
        for sample, new in samples.items():
            old = self.samples.get(sample)
            self.samples[sample] = LabelSums(*map(np.add, old, new)) if old else new


@dataclasses.dataclass
class Sums:
    inputs: tuple[str, ...]
    blocks: dict[Rows, Block] = dataclasses.field(default_factory=dict)
    # For standardizing: the count, sum and sum of squares of each column over a group's words.
    moments: dict[Group, np.ndarray] = dataclasses.field(default_factory=dict)

    def add(
        self, corpus: Corpus, parts: Iterable[WordInputs], groups: np.ndarray, recipe: RidgeRecipe
    ) -> None:
        """`groups` has a number for each sentence. The recipe says which labels count, and how much."""
        sentence_labels = _Labels(corpus, Level.SENTENCE, recipe)
        word_labels = _Labels(corpus, Level.WORD, recipe) if recipe.learns_words else None
        for part in parts:
            columns = np.hstack([part.columns(self.inputs), part.states])
            sentence_groups = groups[part.sentence_rows]
            word_groups = part.per_word(sentence_groups)
            for number in np.unique(word_groups):
                own, group = columns[word_groups == number], Group(corpus.name, int(number))
                moments = np.stack([np.full(own.shape[1], len(own)), own.sum(0), np.square(own).sum(0)])
                self.moments[group] = self.moments.get(group, 0) + moments
            known = np.column_stack([part.known[fact] for fact in PARTLY_KNOWN])
            all_words_known = np.logical_and.reduceat(known, part.starts)
            # A sentence's sum cannot tell a word's surprisal from that of the word before it.
            all_words_known[:, PARTLY_KNOWN.index(Fact.SURPRISAL)] = False
            sums = part.per_sentence(columns)
            self._add_rows(sentence_labels, part.sentence_rows, sums, sentence_groups, all_words_known)
            if word_labels:
                self._add_rows(word_labels, part.word_rows, columns, word_groups, known)

    def regrouped(self, numbers: Mapping[Group, int]) -> "Sums":
        """Just these groups, with those of a corpus that get the same new number added up."""
        sums = Sums(self.inputs)
        for group, number in numbers.items():
            new_group = Group(group.corpus, number)
            sums.moments[new_group] = sums.moments.get(new_group, 0) + self.moments[group]
        for rows, block in self.blocks.items():
            if rows.group in numbers:
                new_rows = rows._replace(group=Group(rows.group.corpus, numbers[rows.group]))
                sums._block(new_rows, len(block.gram)).add(block.gram, block.samples)
        return sums

    def corpora(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(rows.group.corpus for rows in self.blocks))

    def measures(self) -> list[Measure]:
        return in_order(measure for rows in self.blocks for measure in rows.measures)

    def means_and_variances(self) -> tuple[np.ndarray, np.ndarray]:
        count, sums, squares = np.sum(list(self.moments.values()), axis=0)
        return sums / count, np.maximum(squares / count - (sums / count) ** 2, 0)

    def _block(self, rows: Rows, size: int) -> Block:
        if rows not in self.blocks:
            self.blocks[rows] = Block(rows, np.zeros((size, size)), {})
        return self.blocks[rows]

    def _add_rows(
        self,
        labels: "_Labels",
        places: np.ndarray,
        columns: np.ndarray,
        groups: np.ndarray,
        known: np.ndarray,
    ) -> None:
        """`places` are the rows' own among the labels, and `known` has a column for each of PARTLY_KNOWN."""
        kinds = np.column_stack([groups, known])
        for number, *has_facts in np.unique(kinds, axis=0):
            of_this_kind = (groups == number) & (known == np.array([has_facts])).all(1)
            facts = frozenset(fact for fact, has in zip(PARTLY_KNOWN, has_facts, strict=True) if has)
            for measures, values in labels.by_measures.items():
                chosen = of_this_kind & ~np.isnan(values[places, 0])
                if chosen.any():
                    rows = Rows(Group(labels.corpus, int(number)), labels.level, measures, facts)
                    block = self._block(rows, columns.shape[1])
                    block.add(*labels.sums(measures, places[chosen], columns[chosen]))


class _Labels:
    """A corpus's labels at one level. Measures that are missing in the same rows can share their sums."""

    def __init__(self, corpus: Corpus, level: Level, recipe: RidgeRecipe) -> None:
        self.corpus, self.level, table = corpus.name, level, corpus.table(level)
        self._languages = table["language"].to_numpy().astype(str)
        alike: dict[bytes, list[Measure]] = {}
        for measure in corpus.measures_at(level):
            alike.setdefault(table[measure.name].is_null().to_numpy().tobytes(), []).append(measure)
        self.by_measures = {tuple(measures): corpus.labels(level, measures) for measures in alike.values()}
        self._weights = np.full(table.height, WORD_WEIGHT if level is Level.WORD else recipe.sentence_weight)
        if recipe.most_words:
            words = corpus.texts.select(pl.col("words").list.len().sum().over("language")).to_series()
            shares = np.minimum(1, recipe.most_words / words.to_numpy())
            self._weights *= shares[corpus.sentence_of_rows(level)]

    def sums(
        self, measures: tuple[Measure, ...], places: np.ndarray, columns: np.ndarray
    ) -> tuple[np.ndarray, dict[Sample, LabelSums]]:
        labels, weights = self.by_measures[measures][places], self._weights[places, None]
        languages, samples = self._languages[places], {}
        for language in np.unique(languages):
            own = languages == language
            samples[Sample(self.corpus, str(language), self.level)] = LabelSums(
                columns[own].T @ (labels[own] * weights[own]), labels[own].sum(0), columns[own].sum(0)
            )
        weighted = columns * np.sqrt(weights)
        return weighted.T @ weighted, samples
