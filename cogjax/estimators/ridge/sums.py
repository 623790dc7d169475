"""Labelled words and sentences, reduced to the sums that a regression needs.

Sums are kept apart per corpus and group of texts, so a model that leaves some out only adds up the others.
Memory depends on the number of groups, and not on the number of words.
"""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.estimators.recipes import WordRecipe
from cogjax.estimators.ridge.model import Sample
from cogjax.inputs.facts import Fact
from cogjax.inputs.reading import Part
from cogjax_schemas.measures import Level, Measure, in_order

WORD_WEIGHT = 10.0  # of a word's squared error, against a sentence's
_PARTLY_KNOWN = (Fact.FREQUENCY, Fact.SURPRISAL)  # a corpus always has its context


class Group(NamedTuple):
    """Texts that are held out together."""

    corpus: str
    key: int


@dataclasses.dataclass
class Labels:
    """One sample's labels in one cell."""

    products: np.ndarray  # (columns, measures): weighted, of the columns with the labels
    totals: np.ndarray  # (measures,)
    sums: np.ndarray  # (columns,): plain, to tell what any slopes would predict in total


@dataclasses.dataclass(eq=False)
class Cell:
    """Rows of one group that have the same measures and facts. Columns are the inputs, then the states."""

    group: Group
    level: Level
    measures: tuple[Measure, ...]
    facts: frozenset[Fact]
    gram: np.ndarray
    samples: dict[Sample, Labels]


@dataclasses.dataclass
class Evidence:
    inputs: tuple[str, ...]
    cells: dict[tuple, Cell] = dataclasses.field(default_factory=dict)
    # For standardizing: the count, sum and sum of squares of each column over a group's words.
    moments: dict[Group, np.ndarray] = dataclasses.field(default_factory=dict)

    def add(self, corpus: Corpus, parts: Iterable[Part], groups: Sequence[int], recipe: WordRecipe) -> None:
        """`groups` has one key per sentence. The recipe says which labels count, and how much."""
        group_of = np.array(groups)
        levels = [Level.SENTENCE, Level.WORD] if recipe.learns_words else [Level.SENTENCE]
        tables = [_Table(corpus, level, recipe) for level in levels]
        for part in parts:
            columns = np.hstack([part.inputs, part.states])
            word_groups = group_of[part.sentences][part.sentence_of_words()]
            for number in np.unique(word_groups):
                own, group = columns[word_groups == number], Group(corpus.name, int(number))
                moments = np.stack([np.full(own.shape[1], len(own)), own.sum(0), np.square(own).sum(0)])
                self.moments[group] = self.moments.get(group, 0) + moments
            known = np.column_stack([part.known[fact] for fact in _PARTLY_KNOWN])
            for table in tables:
                if table.level is Level.WORD:
                    rows, design, kinds = part.words, columns, np.column_stack([word_groups, known])
                else:
                    rows, design = part.sentences, part.sums(columns)
                    kinds = np.column_stack([group_of[rows], part.sums(~known * 1) == 0])
                for kind in np.unique(kinds, axis=0):
                    facts = frozenset(f for f, has in zip(_PARTLY_KNOWN, kind[1:], strict=True) if has)
                    chosen = np.flatnonzero((kinds == kind).all(1))
                    group = Group(corpus.name, int(kind[0]))
                    self._add_rows(table, rows[chosen], design[chosen], group, facts)

    def groups(self) -> list[Group]:
        return list(self.moments)

    def only(self, groups: Iterable[Group]) -> "Evidence":
        moments = {group: self.moments[group] for group in groups}
        return Evidence(self.inputs, {key: c for key, c in self.cells.items() if c.group in moments}, moments)

    def joined(self, other: "Evidence") -> "Evidence":
        return Evidence(self.inputs, self.cells | other.cells, self.moments | other.moments)

    def corpora(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(cell.group.corpus for cell in self.cells.values()))

    def measures(self) -> list[Measure]:
        return in_order(measure for cell in self.cells.values() for measure in cell.measures)

    def means_and_variances(self) -> tuple[np.ndarray, np.ndarray]:
        count, sums, squares = np.sum(list(self.moments.values()), axis=0)
        return sums / count, np.maximum(squares / count - (sums / count) ** 2, 0)

    def _add_rows(
        self, table: "_Table", rows: np.ndarray, design: np.ndarray, group: Group, facts: frozenset[Fact]
    ) -> None:
        for measures, all_labels in table.labels.items():
            has_label = ~np.isnan(all_labels[rows, 0])
            if not has_label.any():
                continue
            labelled, columns = rows[has_label], design[has_label]
            labels, weights = all_labels[labelled], table.weights[labelled, None]
            key, size = (group, table.level, measures, facts), columns.shape[1]
            cell = self.cells.setdefault(key, Cell(*key, np.zeros((size, size)), {}))
            weighted = columns * np.sqrt(weights)
            cell.gram += weighted.T @ weighted
            languages = table.languages[labelled]
            for language in np.unique(languages):
                own = languages == language
                empty = Labels(np.zeros((size, len(measures))), np.zeros(len(measures)), np.zeros(size))
                sums = cell.samples.setdefault(Sample(group.corpus, str(language), table.level), empty)
                sums.products += columns[own].T @ (labels[own] * weights[own])
                sums.totals += labels[own].sum(0)
                sums.sums += columns[own].sum(0)


class _Table:
    """A corpus's labels at one level. Measures that are missing in the same rows can share their sums."""

    def __init__(self, corpus: Corpus, level: Level, recipe: WordRecipe) -> None:
        self.level, table = level, corpus.table(level)
        self.languages = table["language"].to_numpy().astype(str)
        alike: dict[bytes, list[Measure]] = {}
        for measure in corpus.measures_at(level):
            alike.setdefault(table[measure.name].is_null().to_numpy().tobytes(), []).append(measure)
        self.labels = {tuple(measures): corpus.labels(level, measures) for measures in alike.values()}
        self.weights = np.full(table.height, WORD_WEIGHT if level is Level.WORD else recipe.sentence_weight)
        if recipe.most_words:
            words = corpus.texts.select(pl.col("words").list.len().sum().over("language")).to_series()
            self.weights *= np.minimum(1, recipe.most_words / words.to_numpy())[
                corpus.sentence_of_rows(level)
            ]
