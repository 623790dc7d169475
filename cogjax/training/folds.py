"""Which sentences each fold trains, validates and tests on."""

from collections.abc import Sequence

import numpy as np

from cogjax_schemas.errors import CogjaxError

TRAIN, VALIDATION, TEST = "train", "validation", "test"
_VALIDATION_SHARE = 0.1


def assign_roles(groups: Sequence[str], folds: int, seed: int) -> np.ndarray:
    """Roles of shape (folds, sentences). Sentences of one group always share a role."""
    names, group_of = np.unique(np.array(groups, object), return_inverse=True)
    if folds < 2:
        raise CogjaxError(
            f"Cross-validation needs at least 2 folds, and got {folds}. --only-fold trains just one."
        )
    if len(names) < (needed := 4 if folds == 2 else folds):
        raise CogjaxError(
            f"{folds} folds need at least {needed} different texts, so that each fold "
            f"can train, validate and test on separate ones. The corpus has {len(names)}."
        )
    random = np.random.default_rng(seed)
    order = random.permutation(len(names))
    roles = np.full((folds, len(names)), TRAIN, object)
    for fold, tested in enumerate(np.array_split(order, folds)):
        rest = random.permutation(np.setdiff1d(order, tested))
        roles[fold, tested] = TEST
        roles[fold, rest[: max(1, round(_VALIDATION_SHARE * len(rest)))]] = VALIDATION
    return roles[:, group_of]
