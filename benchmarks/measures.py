"""The time that word measures take on PSC's 250,376 fixations, in cogjax and in each peer that is installed.

    pip install pymovements eyekit
    python benchmarks/measures.py

Each library starts from fixations that are already in its own structures, and the best of a few runs counts.
"""

import importlib.util
import time
from collections.abc import Callable

import numpy as np
import polars as pl

import cogjax
from cogjax.fixations.measures import Scanpaths, measure_words
from cogjax.fixations.recorded import scanpaths, word_readings
from cogjax_schemas.names import WORD_KEY

TotalTimes = Callable[[], np.ndarray]  # calculates all measures, and returns each word's total duration


def with_pymovements(paths: Scanpaths, rows: pl.DataFrame) -> TotalTimes:
    from pymovements.measure.reading import compute_reading_measures

    fixations = pl.DataFrame({"trial": paths.trial, "word_idx": paths.word + 1, "duration": paths.duration})
    areas = rows.select(pl.col("trial").cast(int), "word", word_idx="word_id")
    return lambda: compute_reading_measures(fixations, areas, group_columns=["trial"])["TFT"].to_numpy()


def with_eyekit(paths: Scanpaths, rows: pl.DataFrame) -> TotalTimes:
    import eyekit
    from eyekit import measure

    longest = eyekit.TextBlock(" ".join(["word"] * paths.word_counts.max()))
    areas = list(longest.words())
    ends = np.cumsum(paths.duration).astype(int)
    fixations = [
        {"x": areas[word].x, "y": areas[word].y, "start": end - int(duration), "end": end}
        for word, duration, end in zip(paths.word, paths.duration, ends.tolist(), strict=True)
    ]
    cuts = np.searchsorted(paths.trial, np.arange(len(paths.word_counts) + 1))
    trials = [eyekit.FixationSequence(fixations[a:b]) for a, b in zip(cuts, cuts[1:], strict=False)]
    measures = (
        measure.total_fixation_duration,
        measure.number_of_fixations,
        measure.initial_fixation_duration,
        measure.gaze_duration,
        measure.go_past_duration,
    )
    words = [(area, trial) for trial, n in zip(trials, paths.word_counts, strict=True) for area in areas[:n]]
    return lambda: np.array([[of(*word) for of in measures] for word in words])[:, 0]


def best_seconds(run: TotalTimes, expected: np.ndarray) -> float:
    times: list[float] = []
    while len(times) < 10 and sum(times) < 3:
        start = time.perf_counter()
        totals = run()
        times.append(time.perf_counter() - start)
    assert np.array_equal(totals, expected)
    return min(times)


def main() -> None:
    corpus = cogjax.load_corpus("psc")
    fixations, words = corpus.fixations, corpus.words.select(*WORD_KEY, "word")
    paths, rows = scanpaths(fixations, words)
    runs = {
        "cogjax": lambda: measure_words(paths)["total_duration"],
        "cogjax, from and to tables": lambda: word_readings(fixations, words)["total_duration"].to_numpy(),
    }
    for name, prepare in {"pymovements": with_pymovements, "eyekit": with_eyekit}.items():
        if importlib.util.find_spec(name):
            runs[name] = prepare(paths, rows)
    expected = runs["cogjax"]()
    seconds = {name: best_seconds(run, expected) for name, run in runs.items()}
    for name, own in seconds.items():
        print(f"{name:28}{1000 * own:9.1f} ms{own / seconds['cogjax']:8.1f}x")


if __name__ == "__main__":
    main()
