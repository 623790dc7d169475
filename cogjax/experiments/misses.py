"""What the model misses about a word in its context, measured against recorded readers.

It is given as a share of the deviation over single trials. That share is much the same for slow and fast
populations, for one word and several, and however skips are counted.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from cogjax.experiments.study import Study
from cogjax.experiments.trials import counted
from cogjax.fixations.measures import measure_words
from cogjax.prediction.model import Model
from cogjax.prediction.options import Options
from cogjax.progress import say
from cogjax.readers.texts import Texts
from cogjax_schemas.measures import WORD_MEASURES, Level
from cogjax_schemas.names import WORD_KEY

if TYPE_CHECKING:
    from cogjax.corpora.corpus import Corpus

# Means over PSC, UCL and Reading Brain, each held out of the model. benchmarks/power_errors.py prints them.
USUAL_MISSES = {
    "fixation_count": 0.26,
    "total_duration": 0.30,
    "first_pass_duration": 0.23,
    "regression_duration": 0.15,
    "first_fixation_duration": 0.20,
    "go_past_duration": 0.23,
    "skip_rate": 0.18,
    "regression_rate": 0.17,
    "first_pass_skip_rate": 0.16,
}
_PRIOR_WORDS = 200  # the usual misses count as much as so many of a pilot's words
_FEWEST_WORDS, _MOST_WORDS = 30, 3000
_MARGIN = 2  # words between a critical one and either end of its sentence
_PLAIN_WORD = r"^\p{L}[\p{L}\p{M}--\p{Lu}]*$"
_SIMULATED_READERS = 100


class Miss(NamedTuple):
    variance: float  # as a share of that over trials; chance can make it negative
    level: float  # the recorded mean over the simulated one
    spread: float  # likewise, for the deviation over one reader's trials, at the same level
    words: int

    @property
    def deviation(self) -> float:
        return max(self.variance, 0) ** 0.5


class Moments(NamedTuple):
    """Of each word, over its readers. NaN for a word with fewer than two."""

    mean: np.ndarray
    variance: np.ndarray
    noise: np.ndarray  # the variance that is left without the readers' own speeds
    readers: np.ndarray


def misses_for(study: Study) -> dict[str, Miss]:
    """Those of the model on its pilot, if it was calibrated on one with each reader's words."""
    misses = {
        name: Miss(share**2, level=1.0, spread=1.0, words=_PRIOR_WORDS)
        for name, share in USUAL_MISSES.items()
    }
    languages = study.items.versions["language"].unique()
    pilot = study.model.pilot(languages[0]) if len(languages) == 1 else None
    if pilot is None or pilot.word_readings is None:
        return misses
    say("What the model misses about an item is estimated from the pilot.")
    for name, found in measure_misses(study.model, pilot, study.options).items():
        both = np.array([found, misses[name]])
        variance, level, spread, _ = np.average(both, axis=0, weights=[found.words, _PRIOR_WORDS])
        misses[name] = Miss(variance, level, spread, found.words + _PRIOR_WORDS)
    return misses


def measure_misses(model: Model, corpus: "Corpus", options: Options) -> dict[str, Miss]:
    """On such words of the corpus's first sentences as might be critical: long, plain and well inside."""
    sizes = pl.col("words").list.len()
    sentences = corpus.texts.filter(sizes.cum_sum() - sizes < _MOST_WORDS).drop("surprisal", strict=False)
    words = model.predict_words(sentences, options)
    is_inside = pl.int_range(pl.len()).is_between(_MARGIN, pl.len().cast(int) - 1 - _MARGIN).over("sentence")
    is_long, is_plain = pl.col("width") >= pl.col("width").median(), pl.col("word").str.contains(_PLAIN_WORD)
    might_be_critical = words.select(is_inside & is_long & is_plain).to_series().to_numpy()
    texts, readers = Texts.of(words), np.arange(_SIMULATED_READERS)
    paths = model.readers(sentences["language"][0]).read(texts, np.arange(len(texts)), readers[:, None])
    simulated = {name: values.reshape(len(readers), -1) for name, values in measure_words(paths).items()}
    simulated, misses = counted(simulated, options.skips), {}
    for name, values in counted(measures_by_reader(corpus, words.height), options.skips).items():
        ours, theirs = moments(simulated[name]), moments(values)
        known = might_be_critical & ~np.isnan(ours.mean + theirs.mean)
        if known.sum() >= _FEWEST_WORDS and ours.noise[known].any() and theirs.noise[known].any():
            ours, theirs = (Moments(*(part[known] for part in own)) for own in (ours, theirs))
            misses[name] = _miss(ours, theirs, words["width"].to_numpy()[known])
    return misses


def _miss(ours: Moments, theirs: Moments, widths: np.ndarray) -> Miss:
    """How much more words of one length differ for the recorded readers than for the simulated ones.

    The readers' noise is taken out. So is what goes with length, which lists match or vary on purpose.
    """
    length = np.unique(widths, return_inverse=True)[1]

    def between_words(own: Moments) -> float:
        by_length = np.bincount(length, own.mean) / np.bincount(length)
        squares = np.sum((own.mean - by_length[length]) ** 2) / max(len(length) - len(by_length), 1)
        return squares - np.mean(own.noise / own.readers)

    level = theirs.mean.mean() / ours.mean.mean()
    variance = (between_words(theirs) - level**2 * between_words(ours)) / theirs.variance.mean()
    return Miss(variance, level, np.sqrt(theirs.noise.mean() / ours.noise.mean()) / level, len(widths))


def measures_by_reader(corpus: "Corpus", words: int) -> dict[str, np.ndarray]:
    """Each measure as (readers, the first so many words), with NaN where it was not recorded."""
    assert corpus.word_readings is not None
    places = corpus.table(Level.WORD).head(words).select(WORD_KEY).with_row_index("place")
    rows = corpus.word_readings.join(places, WORD_KEY)
    reader = rows["reader"].rank("dense").to_numpy().astype(int) - 1
    measures = {name: np.full((rows["reader"].n_unique(), words), np.nan) for name in WORD_MEASURES}
    for name in measures.keys() & set(rows.columns):
        measures[name][reader, rows["place"].to_numpy()] = rows[name].cast(float).to_numpy()
    return measures


def moments(values: np.ndarray) -> Moments:
    """`values` is (readers, words). A reader's own speed adds to the variance, and not to a word's mean."""
    values = np.ma.masked_invalid(values)
    values[:, values.count(axis=0) < 2] = np.ma.masked
    centred = values - (values - values.mean(axis=0)).mean(axis=1, keepdims=True)
    parts = centred.mean(axis=0), values.var(axis=0, ddof=1), centred.var(axis=0, ddof=1)
    mean, variance, noise = (np.ma.filled(part, np.nan) for part in parts)
    return Moments(mean, variance, noise, values.count(axis=0))
