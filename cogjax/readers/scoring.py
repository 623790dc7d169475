"""How close the simulated readers come to a recording that they have not learned from."""

from collections.abc import Mapping, Sequence

import jax
import numpy as np
import polars as pl

from cogjax.fixations.measures import measure_regions, measure_words
from cogjax.readers.model import Readers, word_table
from cogjax.readers.network import network_binder
from cogjax.readers.readings import TIMES, group_means
from cogjax.readers.recordings import Recording, simulated_like
from cogjax.readers.steps import move_losses, steps_of
from cogjax.readers.texts import Texts
from cogjax_schemas.measures import WORD_MEASURES
from cogjax_schemas.names import LETTER_OR_DIGIT, SIMULATED

RECORDED = "recorded"
REGION_SIZES = (1, 2, 3, 4)
_WORDS_FOR_MEANS, _READERS_FOR_MEANS = 3_000_000, (200, 2000)  # words times readers, and the readers' limits
WORDS_FOR_REGIONS = 600_000
_FARTHEST_MOVE = 200  # words; the baseline counts longer moves as this long
_STEPS_AT_ONCE = 32_768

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
    texts, rows = recording.texts, list[Row]()
    simulated = simulated_like(readers, texts, recording.text, recording.reader, words=WORDS_FOR_REGIONS)
    for source, study in ((RECORDED, recording), (SIMULATED, simulated)):
        word = study.readings.word
        trial = np.repeat(np.arange(len(study.text)), study.paths.word_counts)
        place = word - texts.starts[study.text][trial]
        for size in REGION_SIZES:
            opens = _opens_inner_region(texts, size)[word]
            regions = measure_regions(study.paths, trial[opens], place[opens], place[opens] + size - 1)
            rows += [("region_mean", size, name, source, values.mean()) for name, values in regions.items()]
        inner = study.readings.where(_opens_inner_region(texts, 1)[word])
        for name in TIMES:
            spread = inner.spread(name)._asdict()
            rows += [(f"deviation_{over}", 1, name, source, value) for over, value in spread.items()]
    return rows


def move_log_likelihood(readers: Readers, recording: Recording) -> float:
    """In nats per move, for the population's average reader. A trial's start and end are moves too."""
    words = jax.device_put(word_table(recording.texts, readers.means(recording.texts) - readers.typical))
    network, steps = network_binder(len(readers.typical))(readers.weights), steps_of(recording)
    traits = np.tile(readers.population.mean.astype(np.float32), (_STEPS_AT_ONCE, 1))
    losses = jax.jit(
        lambda part: move_losses(network, words, part, traits, network.choose(words, part.gaze, traits))
    )
    total = 0.0
    for start in range(0, len(steps.trial), _STEPS_AT_ONCE):
        rows = np.arange(start, start + _STEPS_AT_ONCE)
        part = jax.tree.map(lambda column, rows=rows: column.take(rows, mode="clip"), steps)
        total += np.asarray(losses(part), float)[rows < len(steps.trial)].sum()
    return -total / np.count_nonzero(steps.passed == 0)


def distance_log_likelihood(trained_on: Sequence[Recording], recording: Recording) -> float:
    """The same, for a baseline that knows how often moves span each number of words, and where texts end."""
    bins = 2 * _FARTHEST_MOVE + 1
    shares = np.zeros((2, bins))  # a trial's first move has a distribution of its own
    for other in trained_on:
        is_first, move, _, _ = _moves(other)
        counts = np.bincount(is_first * bins + move, minlength=2 * bins).reshape(2, bins) + 0.5 / bins
        shares += counts / counts.sum(1, keepdims=True)
    at_least = np.cumsum(shares[:, ::-1], 1)[:, ::-1]
    is_first, move, to_start, past_end = _moves(recording)
    chosen = np.where(move == past_end, at_least[is_first, move], shares[is_first, move])
    return float(np.log(chosen / at_least[is_first, to_start]).mean())


def _r2(truth: np.ndarray, predicted: np.ndarray) -> float:
    """NaN if either is constant."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.corrcoef(truth, predicted)[0, 1] ** 2


def _moves(recording: Recording) -> tuple[np.ndarray, ...]:
    """Whether a move opens its trial; and the bins of its span, and of those to the text's two ends."""
    steps = steps_of(recording)
    moves = jax.tree.map(lambda column: column[steps.passed == 0], steps)
    spans = np.array([moves.target, moves.gaze.first, moves.gaze.last + 1]) - moves.gaze.word
    return moves.gaze.is_starting.astype(int), *(spans.clip(-_FARTHEST_MOVE, _FARTHEST_MOVE) + _FARTHEST_MOVE)


def _opens_inner_region(texts: Texts, size: int) -> np.ndarray:
    """For each word, whether so many words from it avoid their sentence's first and last."""
    place = pl.int_range(pl.len())
    return (
        texts.words.select(((place > 0) & (place + size < pl.len())).over("sentence")).to_series().to_numpy()
    )
