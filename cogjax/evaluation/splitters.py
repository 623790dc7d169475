"""Which sentences each fold trains, validates and tests on."""

from collections.abc import Sequence

import numpy as np

from cogjax_schemas.errors import CogjaxError

TRAIN, VALIDATION, TEST = "train", "validation", "test"
_VALIDATION_SHARE = 0.1


def assign_roles(groups: Sequence[Sequence[str]], folds: int, seed: int) -> list[np.ndarray]:
    """For each corpus's list of groups, roles of shape (folds, sentences). A group has one role everywhere.

    Each corpus's groups are dealt out on their own, so that every fold tests on every corpus.
    """
    if folds < 2:
        raise CogjaxError(
            f"Cross-validation needs at least 2 folds, and got {folds}. --only-fold trains just one."
        )
    needed = 4 if folds == 2 else folds
    dealt: dict[str, np.ndarray] = {}
    waiting: set[str] = set()
    for own in groups:
        waiting |= set(own) - set(dealt)
        if len(waiting) >= needed:
            dealt |= _deal(waiting, folds, seed)
            waiting = set()
    if not dealt:
        raise CogjaxError(
            f"{folds} folds need at least {needed} different texts, so that each fold "
            f"can train, validate and test on separate ones. There are {len(waiting)}."
        )
    for place, name in enumerate(sorted(waiting)):  # too few to set any aside for validation
        dealt[name] = np.where(np.arange(folds) == place % folds, TEST, TRAIN).astype(object)
    return [np.column_stack([dealt[name] for name in own]) for own in groups]


def _deal(groups: set[str], folds: int, seed: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(seed)
    order = random.permutation(len(groups))
    roles = np.full((folds, len(groups)), TRAIN, object)
    for fold, tested in enumerate(np.array_split(order, folds)):
        rest = random.permutation(np.setdiff1d(order, tested))
        roles[fold, tested] = TEST
        roles[fold, rest[: max(1, round(_VALIDATION_SHARE * len(rest)))]] = VALIDATION
    return dict(zip(sorted(groups), roles.T, strict=True))
