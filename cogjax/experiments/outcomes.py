"""What the simulated experiments measure, and how large their effects are."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from cogjax.experiments.dealing import Outcome
from cogjax.experiments.design import Design
from cogjax.experiments.misses import misses_for, moments
from cogjax.experiments.study import Study
from cogjax.experiments.trials import mean_of_known, region_means, trial_pool
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import MEASURES, WORD_MEASURES, Measure

_NEARLY_ZERO = 1e-4
_EXPONENTS = (0.4, 0.7, 1, 1.25, 1.5)

EffectSizes = Mapping[str, float] | Sequence[str] | str | None


class Assumptions(NamedTuple):
    sizes: dict[tuple[str, str], float]  # for an effect and a measure; any other is the model's own
    shared: float  # of what the model misses, by conditions with the same words in the region
    effect_spread: float  # an effect's deviation over readers, as a share of its size

    @property
    def named_measures(self) -> list[str]:
        return list(dict.fromkeys(measure for _, measure in self.sizes))

    def uses_own_effects(self, design: Design) -> bool:
        return not self.sizes or len(self.sizes) < len(self.named_measures) * len(design.effects)


def assumptions_of(design: Design, effect: EffectSizes, shared: float, effect_spread: float) -> Assumptions:
    if not 0 <= shared <= 1:
        raise CogjaxError(f"--shared is a share from 0 to 1, and got {shared}.")
    if not 0 <= effect_spread <= 2:
        raise CogjaxError(f"--effect-spread is a share of the effect, from 0 to 2, and got {effect_spread}.")
    names = [own.name for own in design.effects]
    for_all: dict[tuple[str, str], float] = {}
    for_one: dict[tuple[str, str], float] = {}
    for key, size in _entries(effect):
        name, _, measure = key.strip().rpartition(":")
        if measure not in WORD_MEASURES:
            raise CogjaxError(f"--effect has no measure {measure}. Choose from: {', '.join(WORD_MEASURES)}.")
        if name and name not in names:
            raise CogjaxError(f"--effect has no effect {name}. This design has: {', '.join(names)}.")
        if name:
            for_one[name, measure] = size
        else:
            for_all |= {(own, measure): size for own in names}
    return Assumptions(for_all | for_one, shared, effect_spread)


def _entries(effect: EffectSizes) -> list[tuple[str, float]]:
    if isinstance(effect, Mapping):
        effect = [f"{key}={size}" for key, size in effect.items()]
    entries = []
    for entry in [effect] if isinstance(effect, str) else effect or ():
        key, _, written = entry.rpartition("=")
        size = pl.Series([written.strip()]).cast(float, strict=False).item()
        if not key or size is None or not math.isfinite(size):
            raise CogjaxError(
                f"--effect takes a measure and a size, as in total_duration=30, and got {entry!r}."
            )
        entries.append((key, size))
    return entries


class Outcomes(NamedTuple):
    """Both are by region and measure."""

    outcomes: dict[tuple[str, str], Outcome]
    sizes: dict[
        tuple[str, str], np.ndarray
    ]  # of each effect; NaN, and simulated as 0, if the model cannot see it

    @property
    def pool_shape(self) -> tuple[int, ...]:
        return next(iter(self.outcomes.values())).trials.shape


def outcomes_of(study: Study, assumptions: Assumptions, seed: int) -> Outcomes:
    """For every measure, in each region that all items have."""
    design, pool = study.design, trial_pool(study, seed)
    pool_means = {key: mean_of_known(trials) for key, trials in pool.items()}
    # The model's own effects are those of `contrast`. The pool's means are too noisy for that alone.
    means = region_means(study) if assumptions.uses_own_effects(design) else pool_means
    misses, found = misses_for(study), Outcomes({}, {})
    for region in study.word_regions:
        if (wording := study.wording(region)).has_nulls():
            continue
        is_unseen = [study.cannot_see(effect, region) for effect in design.effects]
        for name in WORD_MEASURES:
            trials, measure = pool[region, name], MEASURES[name]
            own = np.where(is_unseen, np.nan, design.weights @ design.condition_means(means[region, name]))
            asked = np.array(
                [assumptions.sizes.get((effect.name, name), np.nan) for effect in design.effects]
            )
            found.sizes[region, name] = np.where(np.isnan(asked), own, asked)
            sizes = np.nan_to_num(found.sizes[region, name])
            predicted = _possible(means[region, name] * misses[name].level, measure)
            # An analysis of trials counts an item the less, the more often it is skipped.
            before = design.condition_means(predicted, np.mean(~np.isnan(trials), axis=(1, 2)))
            after = _with_effects(design, before, sizes)
            if name in assumptions.named_measures:
                _check_possible(after, measure, region)
            after = _possible(after, measure)
            wanted = _possible(predicted * (after / before)[design.condition_of_versions], measure)
            exponent = _exponent(trials, misses[name].spread) if measure.unit == "ms" else 1.0
            raised = trials**exponent
            found.outcomes[region, name] = Outcome(
                exponent=exponent,
                trials=trials,
                is_rate=measure.unit == "share",
                pool_means=_possible(mean_of_known(raised), measure),
                means=wanted,
                misses=misses[name].deviation * _trial_deviations(raised, wanted, measure),
                same_words=design.alike(wording),
                shared=assumptions.shared,
                reader_slopes=assumptions.effect_spread
                * sizes[:, None]
                * np.linalg.pinv(design.weights).T
                / after,
            )
    return found


def _possible(means: np.ndarray, measure: Measure) -> np.ndarray:
    """Just inside the measure's range, so that they can be divided by."""
    return np.nan_to_num(means).clip(_NEARLY_ZERO, measure.highest - _NEARLY_ZERO)


def _check_possible(means: np.ndarray, measure: Measure, region: str) -> None:
    if len(impossible := means[(means <= 0) | (means >= measure.highest)]):
        raise CogjaxError(
            f"With that --effect, a condition's {measure.name} would be {impossible[0]:.3g} in the {region} "
            "region. Durations are in ms, and rates are shares from 0 to 1."
        )


def _with_effects(design: Design, means: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The conditions' means that have these effects, and leave the baseline as it is."""
    shifts = np.linalg.pinv(design.weights) @ (sizes - design.weights @ means)
    return means + shifts - shifts[design.conditions.index(design.baseline)]


def _exponent(trials: np.ndarray, spread: float) -> float:
    """The power of the durations that multiplies their deviation within readers by `spread`, at one mean."""
    if spread == 1:
        return 1.0
    sample = trials[:, :, 0].T.astype(float)
    variations = []
    for exponent in _EXPONENTS:
        found = moments(sample**exponent)
        variations.append(np.sqrt(np.nansum(found.noise)) / max(np.nansum(found.mean), _NEARLY_ZERO))
    return float(np.interp(spread * variations[_EXPONENTS.index(1)], variations, _EXPONENTS))


def _trial_deviations(trials: np.ndarray, means: np.ndarray, measure: Measure) -> np.ndarray:
    """Of each version's trials, once they have these means."""
    if measure.unit == "share":
        return np.sqrt(means * (1 - means))
    pool_means = mean_of_known(trials)
    variances = mean_of_known((trials - pool_means[:, None, None]) ** 2)
    return np.nan_to_num(np.sqrt(variances) / pool_means.clip(_NEARLY_ZERO)) * means
