"""Making a word's measures agree with each other."""

from collections.abc import Sequence

import numpy as np

from cogjax_schemas.measures import MEASURES, WORD_SUM, Measure

# Each duration is part of those before it. Total duration is the best recorded, so the others give way.
_NESTED = ("total_duration", "first_pass_duration", "first_fixation_duration")
_WITHIN_GO_PAST = _NESTED[1:]


def within_bounds(values: np.ndarray, measures: Sequence[Measure]) -> np.ndarray:
    return values.clip(0, np.array([measure.highest for measure in measures]).reshape(1, -1))


def consistent(values: np.ndarray, measures: Sequence[Measure]) -> np.ndarray:
    """For values of shape (words, measures): first fixation <= gaze <= total and go-past duration."""
    values = within_bounds(values, measures)
    column = {m.name: values[:, place] for place, m in enumerate(measures) if m.definition == WORD_SUM}

    def put_in_order(names: dict[str, str]) -> None:
        found = {plain: column[name] for plain, name in names.items() if name in column}
        nested = [found[name] for name in _NESTED if name in found]
        for whole, part in zip(nested, nested[1:], strict=False):
            np.minimum(part, whole, out=part)
        for name in _WITHIN_GO_PAST:
            if name in found and "go_past_duration" in found:
                np.maximum(found["go_past_duration"], found[name], out=found["go_past_duration"])

    durations = (*_NESTED, "go_past_duration")
    if_fixated = {name: MEASURES[name].if_fixated().name for name in durations}
    put_in_order({name: name for name in durations})
    for name, conventional in if_fixated.items():
        if name in column and conventional in column:  # leaving zeros out cannot lower a mean
            np.maximum(column[conventional], column[name], out=column[conventional])
    put_in_order(if_fixated)
    if "skip_rate" in column and "first_pass_skip_rate" in column:  # a word never fixated has no first pass
        np.maximum(column["first_pass_skip_rate"], column["skip_rate"], out=column["first_pass_skip_rate"])
    return values
