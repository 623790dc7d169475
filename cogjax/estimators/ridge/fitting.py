"""From evidence to a model: the readers' speeds, the penalty, and the slopes of every variant."""

import dataclasses
import functools
import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import threadpoolctl

from cogjax.estimators.ridge.equations import Equations, Problem, Solution, Speeds, products
from cogjax.estimators.ridge.model import (
    ENCODER,
    LENGTH,
    LITE,
    TEXTBOOK,
    Sample,
    Slopes,
    WordModel,
    subsets,
    usable_facts,
    variant_name,
)
from cogjax.estimators.ridge.sums import Cell, Evidence, Group
from cogjax.inputs import named as inputs
from cogjax.inputs.facts import Fact
from cogjax_schemas.measures import Level, Measure

Designs = dict[str, tuple[str, ...]]
Item = TypeVar("Item")
Result = TypeVar("Result")
# The states are one vector, and share one scale. These are multiples of its median variance.
_PENALTIES = 10.0 ** np.arange(3, 8)
_SPEED_ROUNDS = 3
_MOST_FITS_AT_ONCE = min(4, os.cpu_count() or 1)  # each holds its own equations in memory
# NumPy and SciPy each bring a pool of threads, which block each other when they take turns on small matrices.
_on_one_thread = threadpoolctl.threadpool_limits.wrap(limits=1, user_api="blas")


def designs_for(groups: Iterable[str], *, with_words: bool) -> Designs:
    own = inputs.inputs_of(groups)
    designs = {ENCODER: own, LITE: tuple(name for name in own if not inputs.needs_encoder(name))}
    designs[LENGTH] = inputs.LENGTH
    if with_words:
        designs[TEXTBOOK] = inputs.TEXTBOOK
    return designs


def all_inputs(designs: Designs) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for names in designs.values() for name in names))


@_on_one_thread
def choose_penalties(
    evidence: Evidence, designs: Designs, part_of: Mapping[Group, Hashable]
) -> dict[str, float]:
    """For each measure's key, the penalty on the states' slopes that does best when a part is left out."""
    penalties: dict[str, float] = {}
    for fitter in _fitters(evidence):
        best = fitter.best_penalties(designs[ENCODER], _penalty_choices(evidence), part_of)
        penalties |= {
            measure.key: float(value) for measure, value in zip(fitter.problem.measures, best, strict=True)
        }
    return penalties


@_on_one_thread
def fit(evidence: Evidence, designs: Designs, penalties: Mapping[str, float]) -> WordModel:
    """A measure that `penalties` lacks gets the middle one of the choices."""
    cells = list(evidence.cells.values())
    measures = evidence.measures()
    by_word = {measure for cell in cells if cell.level is Level.WORD for measure in cell.measures}
    corpora, count = evidence.corpora(), len(evidence.inputs)
    size, fallback = len(cells[0].gram) - count, float(np.median(_penalty_choices(evidence)))
    variants = {
        variant_name(design, facts): (design, facts)
        for design, names in designs.items()
        for facts in subsets(usable_facts(names))
    }

    def zeros(rows: int) -> np.ndarray:
        return np.zeros((rows, len(measures)), np.float32)

    model = WordModel(
        evidence.inputs,
        measures,
        [measure for measure in measures if measure in by_word],
        designs,
        {
            name: Slopes(zeros(count), zeros(size if of == ENCODER else 0))
            for name, (of, _) in variants.items()
        },
        {measure.key: penalties.get(measure.key, fallback) for measure in measures},
        {corpus: {name: zeros(count) for name in variants} for corpus in corpora},
        {sample: np.full(len(measures), np.nan) for cell in cells for sample in cell.samples},
    )
    for fitter in _fitters(evidence):
        for place, measure in enumerate(fitter.problem.measures):
            column = measures.index(measure)
            for sample, speeds in fitter.problem.speeds.items():
                model.speeds[sample][column] = speeds[place]
            for name, (design, facts) in variants.items():
                penalty = model.penalties[measure.key] if design == ENCODER else None
                solution = fitter.solve(designs[design], facts, penalty)
                model.slopes[name].inputs[:, column] = solution.shared[:, place]
                model.slopes[name].states[:, column] = solution.states[:, place]
                for corpus, departure in zip(corpora, solution.departures, strict=True):
                    model.departures[corpus][name][:, column] = departure[:, place]
    return model


def _penalty_choices(evidence: Evidence) -> np.ndarray:
    return _PENALTIES * np.median(evidence.means_and_variances()[1][len(evidence.inputs) :])


def _lowest_point(choices: np.ndarray, errors: np.ndarray) -> float:
    """Of a parabola through the best choice and its neighbours, on a logarithmic scale."""
    best = errors.argmin()
    if best in (0, len(choices) - 1):
        return choices[best]
    below, above = errors[best - 1] - errors[best], errors[best + 1] - errors[best]
    step = choices[best + 1] / choices[best]
    return choices[best] * step ** ((below - above) / (2 * (below + above)))


def in_parallel(fit_one: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Each fit takes one thread, so several can run side by side."""
    with threadpoolctl.threadpool_limits(1, "blas"), ThreadPoolExecutor(_MOST_FITS_AT_ONCE) as pool:
        yield from pool.map(fit_one, items)


def _fitters(evidence: Evidence) -> Iterator["_Fitter"]:
    means, variances = (moment[: len(evidence.inputs)] for moment in evidence.means_and_variances())
    for cells, measures in _alike(list(evidence.cells.values()), evidence.measures()).items():
        speeds = _speeds(cells, measures, evidence.inputs)
        problem = Problem(tuple(measures), evidence.corpora(), speeds, means, variances)
        yield _Fitter(problem, cells, evidence.inputs)


def _alike(cells: Sequence[Cell], measures: Sequence[Measure]) -> dict[tuple[Cell, ...], list[Measure]]:
    """Measures that have the same rows, and so the same equations.

    A corpus in which a measure is always 0 says nothing about its slopes, and is left out of them.
    """
    alike: dict[tuple[Cell, ...], list[Measure]] = {}
    for measure in measures:
        having = [cell for cell in cells if measure in cell.measures]
        telling = {
            cell.group.corpus
            for cell in having
            if any(labels.totals[cell.measures.index(measure)] > 0 for labels in cell.samples.values())
        }
        if telling:
            alike.setdefault(tuple(c for c in having if c.group.corpus in telling), []).append(measure)
    return alike


def _speeds(cells: Sequence[Cell], measures: Sequence[Measure], names: Sequence[str]) -> Speeds:
    """Each sample's total over what length predicts for it. The mean over corpora is 1."""
    length = [names.index(name) for name in inputs.LENGTH]
    gram = np.sum([cell.gram[np.ix_(length, length)] for cell in cells], axis=0)
    totals: dict[Sample, np.ndarray] = {}
    lengths: dict[Sample, np.ndarray] = {}
    for cell in cells:
        for sample, labels in cell.samples.items():
            totals[sample] = totals.get(sample, 0) + labels.totals[[cell.measures.index(m) for m in measures]]
            lengths[sample] = lengths.get(sample, 0) + labels.sums[length]
    corpora = dict.fromkeys(sample.corpus for sample in totals)
    speeds = dict.fromkeys(totals, np.ones(len(measures)))
    for _ in range(_SPEED_ROUNDS):
        target = np.sum([products(c, s, measures, speeds)[length] for c in cells for s in c.samples], axis=0)
        slopes = np.linalg.lstsq(gram, target)[0]
        for sample, total in totals.items():
            expected = lengths[sample] @ slopes
            speeds[sample] = np.divide(total, expected, out=np.ones(len(total)), where=expected > 0)
        per_corpus = [np.mean([v for s, v in speeds.items() if s.corpus == name], axis=0) for name in corpora]
        speeds = {sample: values / np.mean(per_corpus, axis=0) for sample, values in speeds.items()}
    return speeds


@dataclasses.dataclass
class _Fitter:
    problem: Problem
    cells: Sequence[Cell]
    names: Sequence[str]

    def __post_init__(self) -> None:
        self._equations = functools.cache(functools.partial(Equations, self.problem))
        self._solutions: dict[tuple, Solution] = {}

    def best_penalties(
        self, design: Sequence[str], choices: np.ndarray, part_of: Mapping[Group, Hashable]
    ) -> np.ndarray:
        facts = frozenset({Fact.FREQUENCY} & usable_facts(design))
        if not self._having(facts):
            facts = frozenset()
        cells, used = self._having(facts), self._used(design, facts | {Fact.CONTEXT})
        parts = dict.fromkeys(part_of[cell.group] for cell in cells)
        if len(parts) < 2:
            return np.full(len(self.problem.measures), np.median(choices))
        errors = np.zeros((len(choices), len(self.problem.measures)))
        for part in parts:
            training = Equations(self.problem, [cell for cell in cells if part_of[cell.group] != part])
            held_out = Equations(self.problem, [cell for cell in cells if part_of[cell.group] == part])
            errors += [held_out.error(training.solve(used, choice)) for choice in choices]
        return np.array([_lowest_point(choices, own) for own in errors.T])

    def solve(self, design: tuple[str, ...], facts: frozenset[Fact], penalty: float | None) -> Solution:
        if (key := (design, facts, penalty)) not in self._solutions:
            self._solutions[key] = self._solve(*key)
        return self._solutions[key]

    def _solve(self, design: tuple[str, ...], facts: frozenset[Fact], penalty: float | None) -> Solution:
        """A fact that only some rows have moves the slopes as far as it moves those of these rows alone.

        The other rows so still count for everything else.
        """
        partly_known = facts - {Fact.CONTEXT}
        if not partly_known:
            return self._equations(self._having(partly_known)).solve(self._used(design, facts), penalty)
        fewer = facts - {max(partly_known)}
        solution, cells = self.solve(design, fewer, penalty), self._having(partly_known)
        if not cells:
            return solution
        before, after = (self._equations(cells).solve(self._used(design, f), penalty) for f in (fewer, facts))
        return solution.moved(before, after)

    def _having(self, facts: frozenset[Fact]) -> tuple[Cell, ...]:
        return tuple(cell for cell in self.cells if facts <= cell.facts)

    def _used(self, design: Sequence[str], facts: frozenset[Fact]) -> np.ndarray:
        return np.array([name in design and inputs.needs(name) <= facts for name in self.names])
