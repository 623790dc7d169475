"""The simulated readers' way through `benchmark`, `calibrate` and run folders."""

import dataclasses
import functools

import polars as pl
import pytest

import cogjax
from cogjax.benchmarking import command
from cogjax.benchmarking import readers as benchmarked
from cogjax.corpora.building import from_fixations
from cogjax.readers import fitting, scoring
from cogjax.report.reader_tables import reader_tables
from cogjax_schemas.measures import Level
from cogjax_schemas.names import WORD_KEY
from tiny import write_tiny_language_model

pytestmark = pytest.mark.slow


def lab(name, sentences, pace=1.0):
    """A corpus of simulated fixations, with each sentence shown alone."""
    texts = sentences.select("language", "text", text_id=pl.format(name + "{}", pl.int_range(pl.len())))
    place = {"sentence_id": pl.lit(1, pl.Int64), "word_id": "word_number"}
    words, fixations = (
        table.with_columns(**place) for table in cogjax.simulate(texts, readers=12, lite=True)
    )
    fixations = fixations.with_columns(pl.col("reader").cast(str), pl.col("fixation_duration") * pace)
    return from_fixations(f"simulated_{name}", fixations, words.filter(reader=1).select(*WORD_KEY, "word"))


def test_the_benchmark_scores_held_out_readers_and_ships_the_rest(english, tiny, tmp_path, monkeypatch):
    sentences = english.sentences.unique("text", maintain_order=True)
    corpora = [lab("a", sentences[::2]), lab("b", sentences[1::2])]
    fitted = []

    def quick_fit(recordings):
        fitted.append([recording.name for recording in recordings])
        return fitting.fit(recordings, fitting.Settings(updates=20, batch_size=64))

    monkeypatch.setattr(command, "public_corpora", lambda: corpora)
    monkeypatch.setattr(benchmarked, "fit", quick_fit)
    monkeypatch.setattr(scoring, "WORDS_FOR_REGIONS", 5000)
    monkeypatch.setattr(scoring, "simulated_means", functools.partial(scoring.simulated_means, words=1))
    lm = write_tiny_language_model(tmp_path / "lm")
    cogjax.benchmark(tmp_path / "out", model=tiny, lm=lm, precision="float32", save_model=tmp_path / "model")

    assert fitted == [["simulated_a", "simulated_b"], ["simulated_b"], ["simulated_a"]]
    assert cogjax.load(tmp_path / "model").readers("en").corpora == ("simulated_a", "simulated_b")
    scores = pl.read_csv(tmp_path / "out/readers.csv").filter(corpus="simulated_a", measure="total_duration")
    assert set(scores.filter(score="r2")["source"]) == {"simulated", "encoder", "textbook", "length"}
    recorded = scores.filter(score="region_mean", words=1, source="recorded")["value"].item()
    word = pl.col("word_id")
    inner = corpora[0].table(Level.WORD).filter(word > 1, word < word.max().over("text_id"))
    assert recorded == pytest.approx(inner["total_duration"].mean())
    assert [table.height for _, table in reader_tables(tmp_path / "out")] == [8, 2, 2, 0, 2]


@pytest.mark.parametrize("by_reader", [True, False])
def test_a_labs_speed_is_counted_once(english, xlmr, tmp_path, by_reader):
    slow = lab("slow", english.sentences.unique("text", maintain_order=True).head(30), pace=1.5)
    pilot = (
        slow if by_reader else dataclasses.replace(slow, readings=None, word_readings=None, fixations=None)
    )
    cogjax.calibrate(pilot, out=tmp_path / "run")

    def mean_time(**options):
        simulated = cogjax.simulate(
            slow.texts["text"].to_list(), "en", readers=400, seed=1, run=tmp_path / "run", **options
        )
        return simulated.words["total_duration"].mean()

    recorded = slow.word_readings["total_duration"].mean()
    assert mean_time() == pytest.approx(recorded, rel=0.04 if by_reader else 0.1)
    assert mean_time(calibrated=False) < 0.8 * recorded
