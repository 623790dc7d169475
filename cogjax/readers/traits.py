"""What tells one reader from another.

The first traits are constants added to the word model's means, on their linear scales: someone who takes 20%
longer than predicted is read as if every prediction were 20% higher. The network learns from recorded readers
in those terms, and so follows the predictions, whether a word, a reader or a calibration has moved them.

The rest are habits at a text's edges, which the display and the task decide as much as the person does.
"""

from collections.abc import Sequence

import numpy as np

from cogjax.readers.readings import WordReadings, group_means
from cogjax.readers.texts import Texts, from_linear_scale, to_linear_scale

# How far a measure's constant on that word exceeds its constant on the inner words.
HABITS = (("first", "first_pass_duration"), ("last", "first_pass_duration"), ("last", "regression_rate"))
_MATCHING_ROUNDS = 6


def measure_traits(
    readings: WordReadings, texts: Texts, measures: Sequence[str], means: np.ndarray
) -> np.ndarray:
    """Shape (readers, measures and then habits), with NaN where the readings do not tell.

    `means` has the predictions for each word of the texts, on their linear scales.
    """
    on = parts_of(readings, texts)

    def constant(part: str, measure: str) -> np.ndarray:
        """The one that makes each reader's mean prediction their recorded mean."""
        values = readings.measures.get(measure, np.full(len(readings.word), np.nan))
        kept, readers = on[part] & ~np.isnan(values), readings.readers
        reader, predicted = readings.reader[kept], means[readings.word[kept], measures.index(measure)]
        recorded = to_linear_scale(measure, group_means(reader, values[kept], readers))
        found = np.zeros(readers)
        for _ in range(_MATCHING_ROUNDS):
            given = group_means(reader, from_linear_scale(measure, predicted + found[reader]), readers)
            found += recorded - to_linear_scale(measure, given)
        return found

    inner = {measure: constant("inner", measure) for measure in measures}
    habits = [constant(edge, measure) - inner[measure] for edge, measure in HABITS]
    return np.column_stack([*inner.values(), *habits])


def parts_of(readings: WordReadings, texts: Texts) -> dict[str, np.ndarray]:
    """Which readings are of a text's first word, of its last, and of an inner one."""
    first, last = (
        np.isin(readings.word, texts.starts),
        np.isin(readings.word, texts.starts + texts.lengths - 1),
    )
    return {"first": first, "last": last, "inner": ~first & ~last}
