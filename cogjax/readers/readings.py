"""Each reader's measures for each word, whether recorded or simulated, and how much they vary."""

import dataclasses
from typing import NamedTuple

import numpy as np

TIMES = ("first_fixation_duration", "first_pass_duration", "go_past_duration", "total_duration")


class Spread(NamedTuple):
    """Standard deviations of log times, over the readings that have a time."""

    over_trials: float  # within a word
    over_readers: float  # the part of that which stays with a reader


@dataclasses.dataclass(frozen=True)
class WordReadings:
    """The arrays have a row for each word that a reader read."""

    word: np.ndarray  # a row of the texts
    reader: np.ndarray  # counted from 0
    measures: dict[str, np.ndarray]  # NaN where one was not recorded

    @property
    def readers(self) -> int:
        return int(self.reader.max()) + 1

    def where(self, kept: np.ndarray) -> "WordReadings":
        measures = {name: values[kept] for name, values in self.measures.items()}
        return WordReadings(self.word[kept], self.reader[kept], measures)

    def spread(self, measure: str) -> Spread:
        """NaN where no word has a time from two readers."""
        timed = self.measures[measure] > 0
        word, reader, log_time = self.word[timed], self.reader[timed], np.log(self.measures[measure][timed])
        shared = np.bincount(word)[word] > 1
        word, reader, log_time = word[shared], reader[shared], log_time[shared]
        if not len(word):
            return Spread(np.nan, np.nan)
        count = np.bincount(word)[word]
        residual = (log_time - group_means(word, log_time)[word]) * np.sqrt(count / (count - 1))
        variance = np.mean(residual**2)
        # A reader's mean also holds the noise of so many trials, which the second term takes out.
        readings = np.bincount(reader)
        between = (
            np.sum(readings * group_means(reader, residual) ** 2) - np.count_nonzero(readings) * variance
        )
        return Spread(float(np.sqrt(variance)), float(np.sqrt(max(between, 0) / len(reader))))


def group_means(group: np.ndarray, values: np.ndarray, groups: int = 0) -> np.ndarray:
    """NaN for a group without members."""
    counts = np.bincount(group, minlength=groups)
    return np.bincount(group, values, groups) / np.where(counts > 0, counts, np.nan)
