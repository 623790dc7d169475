"""Ridge regression over one corpus and, optionally, other samples of readers with speeds of their own.

With Z = [X, own * inputs], the slopes b = (Z'WZ + penalties)^-1 Z'Wy come in two parts: what all samples
share, and how the run's own corpus departs from it. Z'WZ holds no label, so folds and cells reuse it.
"""

import dataclasses
from collections.abc import Callable

import numpy as np
import scipy.linalg

_INPUT_PENALTY = 1e-2  # only settles inputs that the data cannot tell apart


@dataclasses.dataclass(frozen=True)
class Rows:
    """Sentences or words, one per row."""

    design: np.ndarray
    labels: np.ndarray  # (rows, measures), NaN where unknown
    weights: np.ndarray
    samples: np.ndarray  # rows with the same value come from the same readers

    def __getitem__(self, chosen: np.ndarray | slice) -> "Rows":
        return Rows(*(array[chosen] for array in vars(self).values()))

    def __add__(self, other: "Rows") -> "Rows":
        return Rows(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))


class Evidence:
    """Rows reduced to what the regression needs, per measure."""

    def __init__(self, rows: Rows, length: np.ndarray) -> None:
        self.grams: list[np.ndarray] = []
        self.samples: list[list[tuple[np.ndarray, float, np.ndarray]]] = []
        by_pattern: dict[bytes, np.ndarray] = {}
        design = rows.design.astype(float)
        for labels in rows.labels.T:
            known = ~np.isnan(labels)
            if (pattern := known.tobytes()) not in by_pattern:
                weighted = design[known] * np.sqrt(rows.weights[known])[:, None]
                by_pattern[pattern] = weighted.T @ weighted
            self.grams.append(by_pattern[pattern])
            members = np.unique(rows.samples[known])[:, None] == np.where(known, rows.samples, -1)
            values = members * np.nan_to_num(labels)
            sums = (values * rows.weights) @ design, values.sum(1), members @ design[:, length]
            self.samples.append(list(zip(*sums, strict=True)))


def fit(
    own: Evidence, others: Evidence | None, variants: dict[str, np.ndarray], inputs: int, penalty: float
) -> np.ndarray:
    """Slopes of shape (2, variants, columns, measures): for new text, and for the run's own corpus."""
    columns = len(variants["length"])
    slopes = np.zeros((2, len(variants), columns, len(own.grams)), np.float32)
    penalties = np.where(np.arange(columns) < inputs, _INPUT_PENALTY, penalty)
    for measure, gram in enumerate(own.grams):
        moment = np.sum([sample[0] for sample in own.samples[measure]], axis=0)
        solve = _solver(gram, moment, penalties)
        if others is None or not others.samples[measure]:
            slopes[:, :, :, measure] = [solve(mask) for mask in variants.values()]
            continue
        # A sample's speed is its total time over what length predicts for the run's own readers.
        expected = solve(variants["length"])[variants["length"]]
        speeds = [total / (lengths @ expected) for _, total, lengths in others.samples[measure]]
        shared = moment + sum(
            sample[0] / speed for sample, speed in zip(others.samples[measure], speeds, strict=True)
        )
        solve = _solver(
            np.block(
                [[gram + others.grams[measure], gram[:, :inputs]], [gram[:inputs], gram[:inputs, :inputs]]]
            ),
            np.concatenate([shared, moment[:inputs]]),
            np.concatenate([penalties, penalties[:inputs]]),
        )
        for variant, mask in enumerate(variants.values()):
            common, departure = np.split(solve(np.concatenate([mask, mask[:inputs]])), [columns])
            slopes[0, variant, :, measure] = common * np.mean(speeds)
            slopes[1, variant, :, measure] = common + np.pad(departure, (0, columns - inputs))
    return slopes


def _solver(
    gram: np.ndarray, moment: np.ndarray, penalties: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    system = gram + np.diag(penalties)

    def solve(mask: np.ndarray) -> np.ndarray:
        slopes = np.zeros(len(mask))
        factor = scipy.linalg.cho_factor(system[mask][:, mask].T, overwrite_a=True, check_finite=False)
        slopes[mask] = scipy.linalg.cho_solve(factor, moment[mask], check_finite=False)
        return slopes

    return solve
