"""From sums to models: the readers' speeds, the penalty, and the slopes for every set of facts."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from cogjax.estimators.base import ENCODER
from cogjax.estimators.ridge.equations import Equations, Problem, Solution, Speeds, products
from cogjax.estimators.ridge.model import Facts, Sample, Slopes, WordCosts, subsets
from cogjax.estimators.ridge.sums import PARTLY_KNOWN, Block, Sums
from cogjax.inputs import named
from cogjax.inputs.facts import Fact
from cogjax_schemas.measures import Level, Measure

# The states are one vector, and share one scale. These are multiples of its median variance.
_PENALTIES = 10.0 ** np.arange(3, 8)
_SPEED_ROUNDS = 3


def choose_penalties(sums: Sums, inputs: Sequence[str]) -> dict[str, float]:
    """By `Measure.key`, the penalty on the states that does best when each group number is left out."""
    penalties = {}
    for fitter in _fitters(sums):
        best = fitter.best_penalties(inputs, _penalty_choices(sums))
        for measure, penalty in zip(fitter.problem.measures, best, strict=True):
            penalties[measure.key] = float(penalty)
    return penalties


def fit_designs(
    sums: Sums, designs: Mapping[str, tuple[str, ...]], penalties: Mapping[str, float]
) -> dict[str, WordCosts]:
    """A model for each list of inputs. Only ENCODER has the states as well.

    A measure that `penalties` lacks gets the middle one of the choices.
    """
    middle = float(np.median(_penalty_choices(sums)))
    chosen = {measure.key: penalties.get(measure.key, middle) for measure in sums.measures()}
    models = {
        name: _blank(sums, inputs, chosen if name == ENCODER else {}) for name, inputs in designs.items()
    }
    for fitter in _fitters(sums):
        for model in models.values():
            fitter.fill(model)
    return models


def _blank(sums: Sums, inputs: tuple[str, ...], penalties: dict[str, float]) -> WordCosts:
    measures, all_facts = sums.measures(), list(subsets(named.facts_of(inputs)))
    by_word = {measure for rows in sums.blocks if rows.level is Level.WORD for measure in rows.measures}
    states = len(sums.means_and_variances()[0]) - len(sums.inputs) if penalties else 0

    def zeros(rows: int) -> np.ndarray:
        return np.zeros((rows, len(measures)), np.float32)

    return WordCosts(
        inputs=inputs,
        measures=measures,
        word_measures=[measure for measure in measures if measure in by_word],
        slopes={facts: Slopes(zeros(len(inputs)), zeros(states)) for facts in all_facts},
        penalties=penalties,
        corpus_slopes={name: {facts: zeros(len(inputs)) for facts in all_facts} for name in sums.corpora()},
        speeds={
            sample: np.full(len(measures), np.nan)
            for block in sums.blocks.values()
            for sample in block.samples
        },
    )


def _penalty_choices(sums: Sums) -> np.ndarray:
    return _PENALTIES * np.median(sums.means_and_variances()[1][len(sums.inputs) :])


def _lowest_point(choices: np.ndarray, errors: np.ndarray) -> float:
    """Of a parabola through the best choice and its neighbours, on a logarithmic scale."""
    best = errors.argmin()
    if best in (0, len(choices) - 1):
        return choices[best]
    below, above = errors[best - 1] - errors[best], errors[best + 1] - errors[best]
    step = choices[best + 1] / choices[best]
    return choices[best] * step ** ((below - above) / (2 * (below + above)))


def _fitters(sums: Sums) -> Iterator["_Fitter"]:
    means, variances = (moment[: len(sums.inputs)] for moment in sums.means_and_variances())
    for blocks, measures in _alike(list(sums.blocks.values()), sums.measures()).items():
        speeds = _speeds(blocks, measures, sums.inputs)
        problem = Problem(tuple(measures), sums.corpora(), speeds, means, variances)
        yield _Fitter(problem, blocks, sums.inputs)


def _alike(blocks: Sequence[Block], measures: Sequence[Measure]) -> dict[tuple[Block, ...], list[Measure]]:
    """Measures that have the same rows, and so the same equations.

    A corpus in which a measure is always 0 says nothing about its slopes, and is left out of them.
    """
    alike: dict[tuple[Block, ...], list[Measure]] = {}
    for measure in measures:
        having = [block for block in blocks if measure in block.rows.measures]
        telling = {
            block.rows.group.corpus
            for block in having
            if any(own.labels[block.rows.measures.index(measure)] > 0 for own in block.samples.values())
        }
        if telling:
            kept = tuple(block for block in having if block.rows.group.corpus in telling)
            alike.setdefault(kept, []).append(measure)
    return alike


def _speeds(blocks: Sequence[Block], measures: Sequence[Measure], names: Sequence[str]) -> Speeds:
    """Each sample's total over what length predicts for it. The mean over corpora is 1."""
    length = [names.index(name) for name in named.LENGTH]
    gram = np.sum([block.gram[np.ix_(length, length)] for block in blocks], axis=0)
    totals: dict[Sample, np.ndarray] = {}
    lengths: dict[Sample, np.ndarray] = {}
    for block in blocks:
        columns = [block.rows.measures.index(measure) for measure in measures]
        for sample, own in block.samples.items():
            totals[sample] = totals.get(sample, 0) + own.labels[columns]
            lengths[sample] = lengths.get(sample, 0) + own.columns[length]
    corpora = dict.fromkeys(sample.corpus for sample in totals)
    speeds = dict.fromkeys(totals, np.ones(len(measures)))
    for _ in range(_SPEED_ROUNDS):
        each = [products(block, sample, measures, speeds) for block in blocks for sample in block.samples]
        slopes = np.linalg.lstsq(gram, np.sum(each, axis=0)[length])[0]
        for sample, total in totals.items():
            expected = lengths[sample] @ slopes
            speeds[sample] = np.divide(total, expected, out=np.ones(len(total)), where=expected > 0)
        per_corpus = [np.mean([v for s, v in speeds.items() if s.corpus == name], axis=0) for name in corpora]
        speeds = {sample: values / np.mean(per_corpus, axis=0) for sample, values in speeds.items()}
    return speeds


@dataclasses.dataclass
class _Fitter:
    problem: Problem
    blocks: Sequence[Block]
    names: Sequence[str]

    def __post_init__(self) -> None:
        self._equations = functools.cache(functools.partial(Equations, self.problem))
        self._solutions: dict[tuple, Solution] = {}

    def fill(self, model: WordCosts) -> None:
        """Writes the slopes and speeds of these measures into the model."""
        rows = [self.names.index(name) for name in model.inputs]
        for place, measure in enumerate(self.problem.measures):
            column = model.measures.index(measure)
            for sample, speeds in self.problem.speeds.items():
                model.speeds[sample][column] = speeds[place]
            for facts, slopes in model.slopes.items():
                solution = self.solve(model.inputs, facts, model.penalties.get(measure.key))
                slopes.inputs[:, column] = solution.shared[rows, place]
                slopes.states[:, column] = solution.states[:, place]
                for corpus, own in zip(self.problem.corpora, solution.by_corpus, strict=True):
                    model.corpus_slopes[corpus][facts][:, column] = own[rows, place]

    def best_penalties(self, design: Sequence[str], choices: np.ndarray) -> np.ndarray:
        facts = frozenset({Fact.FREQUENCY} & named.facts_of(design))
        if not self._having(facts):
            facts = frozenset()
        blocks, used = self._having(facts), self._used(design, facts | {Fact.CONTEXT})
        parts = dict.fromkeys(block.rows.group.number for block in blocks)
        if len(parts) < 2:
            return np.full(len(self.problem.measures), np.median(choices))
        errors = np.zeros((len(choices), len(self.problem.measures)))
        for part in parts:
            training = Equations(self.problem, [block for block in blocks if block.rows.group.number != part])
            held_out = Equations(self.problem, [block for block in blocks if block.rows.group.number == part])
            errors += [held_out.error(training.solve(used, choice)) for choice in choices]
        return np.array([_lowest_point(choices, own) for own in errors.T])

    def solve(self, design: tuple[str, ...], facts: Facts, penalty: float | None) -> Solution:
        if (key := (design, facts, penalty)) not in self._solutions:
            self._solutions[key] = self._solve(*key)
        return self._solutions[key]

    def _solve(self, design: tuple[str, ...], facts: Facts, penalty: float | None) -> Solution:
        """A fact that only some rows have moves the slopes as far as it moves those of these rows alone.

        The other rows so still count for everything else.
        """
        partly_known = facts - {Fact.CONTEXT}
        if not partly_known:
            return self._equations(self._having(partly_known)).solve(self._used(design, facts), penalty)
        rarest = next(fact for fact in reversed(PARTLY_KNOWN) if fact in facts)
        fewer = facts - {rarest}
        solution, blocks = self.solve(design, fewer, penalty), self._having(partly_known)
        if not blocks:
            return solution
        before, after = (
            self._equations(blocks).solve(self._used(design, f), penalty) for f in (fewer, facts)
        )
        return solution.moved(before, after)

    def _having(self, facts: Facts) -> tuple[Block, ...]:
        return tuple(block for block in self.blocks if facts <= block.rows.facts)

    def _used(self, design: Sequence[str], facts: Facts) -> np.ndarray:
        return np.array([name in design and named.needs(name) <= facts for name in self.names])
