"""The measures that a lab did not record follow from those that it did."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from cogjax_schemas.measures import IF_FIXATED, MEASURES, Measure

_SKIP_RATES = (MEASURES["skip_rate"], MEASURES["first_pass_skip_rate"])
_TOTAL = MEASURES["total_duration"]
Speeds = dict[str, float]  # by `Measure.key`
WordValues = Mapping[Measure, np.ndarray]


def with_unrecorded(
    speeds: Speeds,
    recorded: Collection[Measure],
    measures: Sequence[Measure],
    predict: Callable[[Speeds], WordValues],
) -> Speeds:
    """The `speeds` of the recorded measures, and speeds for the others under which all agree.

    They agree if a mean with skips is the one without, times the share of readers who did not skip.
    """
    speeds, unrecorded = dict(speeds), [measure for measure in measures if measure not in recorded]
    timed = [measure for measure in recorded if measure.unit != "share"]
    lead = _TOTAL if _TOTAL in recorded else next(iter(timed), None)
    speeds |= {own.key: speeds[lead.key] if lead else 1.0 for own in unrecorded if own.unit != "share"}
    speeds |= _skip_speeds(speeds, recorded, predict(speeds))
    if_fixated = {MEASURES[own.recorded_name]: own for own in IF_FIXATED if own in unrecorded}

    values = predict(speeds)
    for with_skips, conventional in if_fixated.items():
        if with_skips in recorded:
            speeds[conventional.key] *= _excess(with_skips, values)

    # Readers who are slow because they skip little need not be slow on the words that they fixate.
    pace = speeds.get(lead.if_fixated().key, speeds[lead.key]) if lead else 1.0
    neither_recorded = [with_skips for with_skips in if_fixated if with_skips in unrecorded]
    speeds |= {if_fixated[with_skips].key: pace for with_skips in neither_recorded}
    values = predict(speeds)
    for with_skips in neither_recorded:
        speeds[with_skips.key] /= _excess(with_skips, values)
    return speeds


def _skip_speeds(speeds: Speeds, recorded: Collection[Measure], values: WordValues) -> Speeds:
    """A duration's two means tell its skip rate. Failing that, one skip rate follows the other."""
    found = {rate.key: speeds[rate.key] for rate in _SKIP_RATES if rate in recorded}
    for conventional in (own for own in IF_FIXATED if own in recorded):
        with_skips, rate = MEASURES[conventional.recorded_name], MEASURES[conventional.missed_by]
        if rate.key not in found and rate in values and with_skips in recorded:
            predicted_loss = np.sum(values[conventional] * values[rate])
            if predicted_loss > 0:
                found[rate.key] = float(np.sum(values[conventional] - values[with_skips]) / predicted_loss)
    return {rate.key: found.get(rate.key, next(iter(found.values()), 1.0)) for rate in _SKIP_RATES}


def _excess(with_skips: Measure, values: WordValues) -> float:
    """How many times larger the measure is than its mean without skips implies. 1 if that cannot be told."""
    missed = values.get(MEASURES[with_skips.missed_by], values.get(_SKIP_RATES[0]))
    if missed is None or with_skips not in values:
        return 1.0
    total, implied = values[with_skips].sum(), np.sum(values[with_skips.if_fixated()] * (1 - missed))
    return float(total / implied) if total and implied else 1.0
