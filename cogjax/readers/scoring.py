"""How close the simulated readers come to a recording that they have not learned from."""

import collections
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from cogjax.fixations.measures import measure_regions, measure_words
from cogjax.readers.calibrating import fit_population
from cogjax.readers.likelihood import distance_log_likelihood, move_log_likelihood
from cogjax.readers.model import Readers
from cogjax.readers.readings import TIMES, group_means
from cogjax.readers.recordings import Recording, simulated_like
from cogjax.readers.texts import Texts
from cogjax_schemas.measures import WORD_MEASURES
from cogjax_schemas.names import LETTER_OR_DIGIT, SIMULATED

RECORDED = "recorded"
REGION_SIZES = (1, 2, 3, 4)
_WORDS_FOR_MEANS, _READERS_FOR_MEANS = 3_000_000, (200, 2000)  # words times readers, and the readers' limits
WORDS_FOR_REGIONS = 600_000
_PILOTS, _PILOT_READERS, _PILOT_SENTENCES = 8, 10, 20

Row = tuple[str, int | None, str | None, str, float]
_COLUMNS = {
    "score": pl.String,
    "words": pl.Int64,
    "measure": pl.String,
    "source": pl.String,
    "value": pl.Float64,
}


def score(
    readers: Readers,
    recording: Recording,
    rivals: Mapping[str, pl.DataFrame],
    trained_on: Sequence[Recording],
) -> pl.DataFrame:
    """A long table of `corpus`, `score`, `words` (a region's size), `measure`, `source` and `value`.

    `rivals` hold other models' predictions, with a row for each word of `recording.texts`.
    The baseline for moves learns from `trained_on`, as the readers did.
    """
    rows = [
        *score_means(recording, {SIMULATED: simulated_means(readers, recording.texts), **rivals}),
        *score_regions(readers, recording),
        *score_pilots(readers, recording),
        ("move_log_likelihood", None, None, SIMULATED, move_log_likelihood(readers, recording)),
        ("move_log_likelihood", None, None, "distances", distance_log_likelihood(trained_on, recording)),
    ]
    return pl.DataFrame(rows, _COLUMNS, orient="row").select(pl.lit(recording.name).alias("corpus"), pl.all())


def simulated_means(readers: Readers, texts: Texts, words: int = _WORDS_FOR_MEANS) -> pl.DataFrame:
    """Each word's measures, averaged over as many readers as read about so many `words` in all."""
    count = int(np.clip(words // texts.words.height, *_READERS_FOR_MEANS))
    sums = {name: np.zeros(texts.words.height) for name in WORD_MEASURES}
    for numbers, paths in readers.read_all(texts, count, expected_durations=True):
        for name, values in measure_words(paths).items():
            sums[name] += values.reshape(len(numbers), -1).sum(0)
    return pl.DataFrame(sums) / count


def score_means(recording: Recording, predictions: Mapping[str, pl.DataFrame]) -> list[Row]:
    """r² with the recorded word means: over all words, and without each sentence's first and last."""
    words, readings = recording.texts.words, recording.readings
    recorded = {
        name: group_means(readings.word, values, words.height) for name, values in readings.measures.items()
    }
    scored = words["word"].str.contains(LETTER_OR_DIGIT).to_numpy() & (recorded["total_duration"] > 0)
    return [
        (name, 1, measure, source, _r2(truth[kept], predicted[measure].to_numpy()[kept]))
        for name, kept in (("r2", scored), ("r2_inner", scored & _opens_inner_region(recording.texts, 1)))
        for measure, truth in recorded.items()
        for source, predicted in predictions.items()
        if measure in predicted.columns
    ]


def score_regions(readers: Readers, recording: Recording) -> list[Row]:
    """Means of regions inside a sentence, and the spread of words' times, as recorded and as simulated."""
    simulated = simulated_like(
        readers, recording.texts, recording.text, recording.reader, words=WORDS_FOR_REGIONS
    )
    return [
        (*key, source, value)
        for source, study in ((RECORDED, recording), (SIMULATED, simulated))
        for key, value in _describe(study, REGION_SIZES).items()
    ]


def score_pilots(readers: Readers, recording: Recording) -> list[Row]:
    """The mean relative error after calibrating on a small pilot, on the sentences that it did not show.

    The `source` says whose recordings were to be matched: the pilot's own readers', or all others'. For the
    others, "pilot_alone" takes the pilot's recorded values in place of simulated ones.
    """
    texts, random = recording.texts, np.random.default_rng(0)
    has_enough = recording.readings.readers >= 2 * _PILOT_READERS and len(texts) >= 2 * _PILOT_SENTENCES
    if not has_enough or texts.words["in_passage"].any():
        return []
    errors = collections.defaultdict(list)
    for _ in range(_PILOTS):
        is_own = np.isin(recording.reader, random.permutation(recording.readings.readers)[:_PILOT_READERS])
        was_shown = np.isin(
            recording.text, random.permutation(np.unique(recording.text[is_own]))[:_PILOT_SENTENCES]
        )
        pilot, own, others = map(
            recording.only, (is_own & was_shown, is_own & ~was_shown, ~is_own & ~was_shown)
        )
        calibrated = readers.of(fit_population(readers, texts, pilot.readings))
        simulated = simulated_like(
            calibrated, texts, others.text, others.reader, words=WORDS_FOR_REGIONS // 3
        )
        of_simulated, of_pilot, of_own, of_others = (
            _describe(study, [3]) for study in (simulated, pilot, own, others)
        )
        for source, found, wanted in (
            ("own_readers", of_simulated, of_own),
            ("other_readers", of_simulated, of_others),
            ("pilot_alone", of_pilot, of_others),
        ):
            for name, size, measure in found:
                if measure in TIMES and name != "deviation_over_readers":
                    error = found[name, size, measure] / wanted[name, size, measure] - 1
                    errors[f"calibrated_{name}_error", size, measure, source].append(abs(error))
    return [(*key, float(np.mean(values))) for key, values in errors.items()]


def _describe(study: Recording, sizes: Sequence[int]) -> dict[tuple[str, int, str], float]:
    """By a score's name, its region's size and its measure."""
    texts, word = study.texts, study.readings.word
    values: dict[tuple[str, int, str], float] = {}
    trial = np.repeat(np.arange(len(study.text)), study.paths.word_counts)
    place = word - texts.starts[study.text][trial]
    for size in sizes:
        opens = _opens_inner_region(texts, size)[word]
        regions = measure_regions(study.paths, trial[opens], place[opens], place[opens] + size - 1)
        values |= {("region_mean", size, name): found.mean() for name, found in regions.items()}
    inner = study.readings.where(_opens_inner_region(texts, 1)[word])
    for name in TIMES:
        values |= {
            (f"deviation_{over}", 1, name): value for over, value in inner.spread(name)._asdict().items()
        }
    return values


def _r2(truth: np.ndarray, predicted: np.ndarray) -> float:
    """NaN if either is constant."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.corrcoef(truth, predicted)[0, 1] ** 2


def _opens_inner_region(texts: Texts, size: int) -> np.ndarray:
    """For each word, whether so many words from it avoid their sentence's first and last."""
    place = pl.int_range(pl.len())
    return (
        texts.words.select(((place > 0) & (place + size < pl.len())).over("sentence")).to_series().to_numpy()
    )
