"""A ridge for each split. The corpora are read once, whatever the number of splits."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import threadpoolctl

from cogjax.corpora.corpus import Corpus
from cogjax.estimators.base import ENCODER
from cogjax.estimators.pool import check_measures
from cogjax.estimators.recipes import RidgeRecipe
from cogjax.estimators.ridge.fitting import choose_penalties, fit_designs
from cogjax.estimators.ridge.model import WordCosts
from cogjax.estimators.ridge.sums import Group, Sums
from cogjax.estimators.splits import TRAIN, Split
from cogjax.inputs.extraction import WordInputs
from cogjax.progress import progress_bar

_MOST_FITS_AT_ONCE = min(4, os.cpu_count() or 1)  # each holds its own equations in memory
_NOT_TRAINED_ON = -1


def fit_ridges(
    recipe: RidgeRecipe,
    corpora: Sequence[Corpus],
    splits: Sequence[Split],
    extract: Callable[[Corpus], Iterable[WordInputs]],
) -> Iterator[dict[str, WordCosts]]:
    tuned = list(dict.fromkeys(split.tuned_like or split for split in splits))
    sums, parts = _sums(recipe, corpora, list(dict.fromkeys([*splits, *tuned])), extract)

    def tune(split: Split) -> dict[str, float]:
        if recipe.ridge_penalty:
            return {measure.key: recipe.ridge_penalty for measure in sums.measures()}
        best = choose_penalties(sums.regrouped(parts[split]), recipe.designs()[ENCODER])
        return {key: recipe.penalty_factor * penalty for key, penalty in best.items()}

    def fit(split: Split) -> dict[str, WordCosts]:
        own = sums.regrouped(dict.fromkeys(parts[split], 0))
        if all((roles == TRAIN).any() for roles in split.roles.values()):
            check_measures(sums.measures(), own.measures(), split)
        return fit_designs(own, recipe.designs(), penalties[split.tuned_like or split])

    # NumPy's and SciPy's threads block each other on small matrices, so each fit takes one thread.
    with threadpoolctl.threadpool_limits(1, "blas"), ThreadPoolExecutor(_MOST_FITS_AT_ONCE) as pool:
        penalties = dict(zip(tuned, pool.map(tune, tuned), strict=True))
        fitted = pool.map(fit, splits)
        yield from progress_bar("Fitting", iterable=fitted, total=len(splits), unit="model", delay=2)


def _sums(
    recipe: RidgeRecipe,
    corpora: Sequence[Corpus],
    splits: Sequence[Split],
    extract: Callable[[Corpus], Iterable[WordInputs]],
) -> tuple[Sums, dict[Split, dict[Group, int]]]:
    """Sentences that every split treats alike make a group. Also returns each split's groups and parts."""
    sums = Sums(recipe.all_inputs())
    parts: dict[Split, dict[Group, int]] = {split: {} for split in splits}
    for corpus in corpora:
        treatments = np.column_stack(
            [
                np.where(split.roles[corpus.name] == TRAIN, split.tuning_parts[corpus.name], _NOT_TRAINED_ON)
                for split in splits
            ]
        )
        distinct, groups = np.unique(treatments, axis=0, return_inverse=True)
        sums.add(corpus, extract(corpus), groups.ravel(), recipe)
        for number, treatment in enumerate(distinct.tolist()):
            for split, part in zip(splits, treatment, strict=True):
                if part != _NOT_TRAINED_ON:
                    parts[split][Group(corpus.name, number)] = part
    return sums, parts
