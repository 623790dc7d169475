"""The normal equations of one ridge regression over several corpora.

A label, divided by its readers' speed, is modelled as inputs x (shared slopes + the corpus's own) + states x
slopes. A corpus's own slopes are penalized, as random slopes are in a mixed model,
so the shared slopes keep what holds across corpora.
"""

import dataclasses
from collections.abc import Sequence

import numpy as np
import scipy.linalg

from cogjax.estimators.ridge.model import Sample
from cogjax.estimators.ridge.sums import WORD_WEIGHT, Block
from cogjax_schemas.measures import Measure

# Both are the weight of that many words, on standardized inputs.
_SHARED_PENALTY = 1 * WORD_WEIGHT  # only settles inputs that the data cannot tell apart
_CORPUS_PENALTY = 10 * WORD_WEIGHT
_CONSTANT = 1e-6  # stands in for the variance of an input that has none

Speeds = dict[Sample, np.ndarray]
_Reduced = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@dataclasses.dataclass(frozen=True)
class Solution:
    shared: np.ndarray  # (inputs, measures)
    by_corpus: np.ndarray  # (corpora, inputs, measures)
    states: np.ndarray  # (size, measures)

    def moved(self, start: "Solution", end: "Solution") -> "Solution":
        """This, plus the step from `start` to `end`."""
        arrays = zip(vars(self).values(), vars(start).values(), vars(end).values(), strict=True)
        return Solution(*(own + after - before for own, before, after in arrays))


@dataclasses.dataclass(frozen=True)
class Problem:
    """What all equations of one fit, for measures that have the same rows, have in common."""

    measures: tuple[Measure, ...]
    corpora: tuple[str, ...]
    speeds: Speeds
    means: np.ndarray  # of the inputs
    variances: np.ndarray


def change_penalty(means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The squared change in the mean prediction, plus the squared changes in the standardized slopes."""
    return np.diag(variances + _CONSTANT) + np.outer(means, means)


def products(block: Block, sample: Sample, measures: Sequence[Measure], speeds: Speeds) -> np.ndarray:
    """Of the columns with the sample's labels, brought to the average speed."""
    own = block.samples[sample].products[:, [block.rows.measures.index(measure) for measure in measures]]
    return own / np.where(speeds[sample] > 0, speeds[sample], 1)[None]


class Equations:
    def __init__(self, problem: Problem, blocks: Sequence[Block]) -> None:
        self._problem, self._inputs = problem, len(problem.means)
        inputs, size = self._inputs, len(blocks[0].gram)
        self._states_gram = np.zeros((size - inputs, size - inputs))
        # Per corpus, the inputs' rows of the Gram matrix, and all columns' products with the labels.
        self._rows = np.zeros((len(problem.corpora), inputs, size))
        self._products = np.zeros((len(problem.corpora), size, len(problem.measures)))
        for block in blocks:
            corpus = problem.corpora.index(block.rows.group.corpus)
            self._states_gram += block.gram[inputs:, inputs:]
            self._rows[corpus] += block.gram[:inputs]
            for sample in block.samples:
                self._products[corpus] += products(block, sample, problem.measures, problem.speeds)
        self._reduced: dict[float | None, _Reduced] = {}

    def solve(self, used: np.ndarray, penalty: float | None) -> Solution:
        """With the inputs that `used` marks, and with the states unless their `penalty` is None."""
        if penalty not in self._reduced:
            self._reduced[penalty] = self._reduce(penalty)
        gram, target, to_states, states_alone = self._reduced[penalty]
        corpora = len(self._problem.corpora)
        # One corpus has no other to differ from.
        chosen = np.concatenate([used, np.tile(used & (corpora > 1), corpora)])
        slopes = np.zeros_like(target)
        slopes[chosen] = _solve(gram[np.ix_(chosen, chosen)], target[chosen])
        stacked = slopes.reshape(1 + corpora, self._inputs, -1)
        return Solution(stacked[0], stacked[1:], states_alone - to_states @ slopes)

    def error(self, solution: Solution) -> np.ndarray:
        """Each measure's weighted squared error on these rows, less a constant."""
        inputs, states = self._inputs, solution.states
        error = np.sum(states * (self._states_gram @ states), axis=0)
        for rows, own_products, corpus_slopes in zip(
            self._rows, self._products, solution.by_corpus, strict=True
        ):
            own = solution.shared + corpus_slopes
            error += np.sum(own * (rows[:, :inputs] @ own + 2 * rows[:, inputs:] @ states), axis=0)
            error -= 2 * np.sum(np.vstack([own, states]) * own_products, axis=0)
        return error

    def _reduce(self, penalty: float | None) -> _Reduced:
        """The equations for the shared slopes and the corpora's own, once the states' slopes are substituted.

        That is the costly step, and it serves every choice of inputs.
        """
        inputs, problem = self._inputs, self._problem
        own = self._rows[:, :, :inputs]
        per_corpus = _CORPUS_PENALTY * change_penalty(problem.means, problem.variances)
        shared = _SHARED_PENALTY * np.diag(problem.variances + _CONSTANT)
        gram = scipy.linalg.block_diag(own.sum(0) + shared, *(own + per_corpus[None]))
        gram[inputs:, :inputs] = np.vstack(list(own))
        gram[:inputs, inputs:] = gram[inputs:, :inputs].T
        target = np.vstack([self._products[:, :inputs].sum(0), *self._products[:, :inputs]])
        if penalty is None:
            return gram, target, np.zeros((0, len(gram))), np.zeros((0, target.shape[1]))
        crossed = np.vstack([self._rows[:, :, inputs:].sum(0), *self._rows[:, :, inputs:]])
        penalized = self._states_gram + penalty * np.eye(len(self._states_gram))
        solved = _solve(penalized, np.hstack([crossed.T, self._products[:, inputs:].sum(0)]))
        to_states, states_alone = np.split(solved, [len(gram)], axis=1)
        return gram - crossed @ to_states, target - crossed @ states_alone, to_states, states_alone


def _solve(matrix: np.ndarray, targets: np.ndarray) -> np.ndarray:
    factor = scipy.linalg.cho_factor(matrix, check_finite=False)
    return scipy.linalg.cho_solve(factor, targets, check_finite=False)
