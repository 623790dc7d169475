import dataclasses
import pickle

import numpy as np
import polars as pl
import pytest
from made_up import region, trial, words_of

from cogjax.fixations.measures import measure_words
from cogjax.readers import model as readers_model
from cogjax.readers.model import Readers
from cogjax.readers.sampling import TRIALS
from cogjax.readers.scoring import simulated_means
from cogjax.readers.texts import Texts
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import MEASURES

FIRST_PASS = [
    name for name, measure in MEASURES.items() if measure.first_pass and measure.skipped_as is not None
]
TIMES = pl.col("total_duration", "first_pass_duration")


@pytest.fixture(scope="module")
def readers():
    return Readers.load()


def test_a_trial_depends_only_on_its_seed_reader_and_text(readers):
    words = words_of(9, 30, 12)
    alone = readers.read(Texts.of(words.filter(sentence=2)), 0, [5], seed=3)
    text, reader = np.tile([0, 1, 2], 200), np.repeat(np.arange(200), 3)
    among_others = readers.read(Texts.of(words), text, reader, seed=3)
    assert trial(alone, 0) == trial(among_others, 3 * 5 + 2)
    assert trial(alone, 0) != trial(readers.read(Texts.of(words), 2, [5], seed=4), 0)


def test_chunks_of_readers_are_the_same_trials(readers, monkeypatch):
    texts = Texts.of(words_of(5, 7))
    whole = readers.read(texts, [0, 1] * 5, np.repeat(range(5), 2))
    monkeypatch.setattr(readers_model, "WORDS_AT_ONCE", 24)
    numbers, chunks = zip(*readers.read_all(texts, 5), strict=True)
    assert [part.tolist() for part in numbers] == [[0, 1], [2, 3], [4]]
    assert np.array_equal(np.concatenate([chunk.duration for chunk in chunks]), whole.duration)


def test_more_trials_than_a_queue_holds_are_all_read(readers):
    texts = Texts.of(words_of(1, 2))
    paths = readers.read(texts, np.arange(TRIALS + 9) % 2, np.arange(TRIALS + 9))
    assert np.array_equal(np.unique(paths.trial), np.arange(TRIALS + 9))
    assert np.all((paths.word >= 0) & (paths.word < paths.word_counts[paths.trial]))
    assert trial(paths, TRIALS + 3) == trial(readers.read(texts, 1, [TRIALS + 3]), 0)


@pytest.mark.parametrize("last", [0, 3, 6])
@pytest.mark.parametrize("in_passage", [False, True])
def test_first_pass_measures_depend_on_nothing_beyond_the_next_word(readers, last, in_passage):
    def measured(words):
        words = words.with_columns(stream=1, **({"passage": 1} if in_passage else {}))
        values = region(readers, words, max(0, last - 1), last)
        return [values[name].tolist() for name in FIRST_PASS]

    words, other = words_of(12), words_of(9, 8, seed=1)
    # The next word's predictions know the word after it, so they must not count either.
    next_word = words[last + 1].with_columns(TIMES * 3, skip_rate=0.9, regression_rate=0.6)
    assert measured(words) == measured(pl.concat([words[: last + 1], next_word, other]))
    assert measured(words) == measured(words[: last + 2])
    assert measured(words) != measured(
        pl.concat([words[: last + 1], next_word.with_columns(pl.col("width") + 9)])
    )


def test_versions_of_an_item_stay_in_step_after_they_differ(readers):
    words = words_of(12).with_columns(stream=1, place=pl.int_range(pl.len()))
    longer = pl.concat(
        [words[:2], words_of(1, seed=5).with_columns(stream=1, place=pl.lit(-1, int)), words[2:]]
    )
    gaze, later = (
        region(readers, version, at, at)["first_pass_duration"] for version, at in ((words, 8), (longer, 9))
    )
    assert np.corrcoef(gaze, later)[0, 1] > 0.9


def test_a_reader_is_one_person_on_every_text(readers):
    paths = readers.read(Texts.of(words_of(*[12] * 20)), np.tile(range(20), 100), np.repeat(range(100), 20))
    halves = np.bincount(paths.trial, paths.duration).reshape(100, 2, 10).sum(2)
    assert np.corrcoef(halves.T)[0, 1] > 0.7


@pytest.mark.parametrize("factor", [0.8, 1.5])
def test_a_change_of_pace_comes_through_at_full_size(readers, factor):
    words = words_of(12)
    usual, changed = (region(readers, table, 0, 11) for table in (words, words.with_columns(TIMES * factor)))
    assert changed["total_duration"].mean() / usual["total_duration"].mean() == pytest.approx(
        factor, rel=0.06
    )
    assert changed["fixation_count"].mean() == pytest.approx(usual["fixation_count"].mean(), rel=0.06)


def test_a_harder_word_comes_through_at_about_full_size(readers):
    words = words_of(*[12] * 20)
    is_harder = np.arange(words.height) % 6 == 3
    factor = pl.Series(np.where(is_harder, 1.25, 1))
    harder = words.with_columns(
        TIMES * factor, pl.col("fixation_count") * factor, pl.col("skip_rate") / factor
    )
    usual, changed = (
        simulated_means(readers, Texts.of(table), words=1).filter(is_harder) for table in (words, harder)
    )
    for name in ("first_pass_duration", "total_duration"):
        assert changed[name].mean() / usual[name].mean() - 1 == pytest.approx(0.25, rel=0.3)


def test_missing_measures_are_inferred_from_the_others(readers):
    words = words_of(12).drop("fixation_count", "first_pass_duration", "skip_rate", "regression_rate")
    slow = words.with_columns(pl.col("total_duration") * 1.4)
    usual, changed = (region(readers, table, 1, 10)["total_duration"].mean() for table in (words, slow))
    assert usual == pytest.approx(words["total_duration"][1:11].sum(), rel=0.2)
    assert changed / usual == pytest.approx(1.4, rel=0.12)


def test_a_long_passage_is_read_to_its_end(readers):
    words = words_of(*[15] * 100).with_columns(passage=1)
    counts = measure_words(readers.read(Texts.of(words), 0, range(8)))["fixation_count"].reshape(8, 5, -1)
    assert np.all(counts.mean(2) > 0.3)
    assert counts[:, -1].mean() == pytest.approx(counts[:, 1].mean(), rel=0.15)


def test_trials_end_even_for_readers_who_always_turn_back(readers):
    bias = readers.weights["choices.bias"] + np.float32(30) * (np.arange(9) == 0)
    stubborn = dataclasses.replace(readers, weights=readers.weights | {"choices.bias": bias})
    paths = stubborn.read(Texts.of(words_of(20)), 0, range(4))
    assert len(paths.word) > 400
    assert paths.word.max() > 10


def test_expected_durations_leave_the_moves_and_the_mean_alone(readers):
    texts = Texts.of(words_of(12))
    drawn, expected = (readers.read(texts, 0, range(2000), expected_durations=flag) for flag in (False, True))
    assert np.array_equal(drawn.word, expected.word)
    assert drawn.duration.mean() == pytest.approx(expected.duration.mean(), rel=0.01)
    assert np.array_equal(drawn.duration, drawn.duration.round())


def test_readers_survive_saving_and_pickling(readers, tmp_path):
    readers.save(tmp_path)
    texts = Texts.of(words_of(12))
    for copy in (Readers.load(tmp_path), pickle.loads(pickle.dumps(readers))):
        assert trial(copy.read(texts, 0, [1]), 0) == trial(readers.read(texts, 0, [1]), 0)
    assert (tmp_path / readers_model.FILE).stat().st_size < 500_000


@pytest.mark.parametrize("seed", [-1, 2**32])
def test_a_seed_out_of_range_is_refused(readers, seed):
    with pytest.raises(CogjaxError, match="seed"):
        readers.read(Texts.of(words_of(3)), 0, [0], seed)
