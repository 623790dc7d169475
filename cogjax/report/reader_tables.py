"""The benchmark's scores of the simulated readers, as small tables of text."""

from pathlib import Path

import polars as pl

from cogjax.report.labels import label, number
from cogjax.report.score_tables import Titled, lookup

READER_SCORES = "readers.csv"
_KEY = ("corpus", "source", "measure")
_MEASURES = {
    "Total": "total_duration",
    "Gaze": "first_pass_duration",
    "Go-past": "go_past_duration",
    "First-pass skip": "first_pass_skip_rate",
    "Regression": "regression_rate",
}
_SOURCES = {
    "length": "Length",
    "textbook": "Textbook",
    "encoder": "Word model",
    "simulated": "Simulated readers",
}
_MATCHED = {
    "own_readers": "Simulated, with the same readers",
    "other_readers": "Simulated, with other readers",
    "pilot_alone": "The pilot, with other readers",
}
_ERRORS = {
    "3-word means": "calibrated_region_mean_error",
    "Deviation": "calibrated_deviation_over_trials_error",
}


def reader_tables(folder: Path) -> list[Titled]:
    """From the benchmark's folder."""
    scores = pl.read_csv(folder / READER_SCORES)
    return [
        ("Simulated readers: r² with word means, without first and last words", _word_means(scores)),
        (
            "Means of three-word regions, recorded / simulated",
            _pairs(scores.filter(score="region_mean", words=3)),
        ),
        (
            "Deviation of a word's log time over trials, recorded / simulated",
            _pairs(scores.filter(score="deviation_over_trials")),
        ),
        ("Mean error after a pilot of 10 readers and 20 sentences, on other sentences", _pilots(scores)),
        ("Log-likelihood of the recorded moves, in nats per move", _moves(scores)),
    ]


def _word_means(scores: pl.DataFrame) -> pl.DataFrame:
    r2 = lookup(scores.filter(score="r2_inner"), *_KEY)
    return pl.DataFrame(
        {"Corpus": label(corpus), "Model": title}
        | {heading: number(r2.get((corpus, source, name))) for heading, name in _MEASURES.items()}
        for corpus in scores["corpus"].unique(maintain_order=True)
        for source, title in _SOURCES.items()
    )


def _pairs(scores: pl.DataFrame) -> pl.DataFrame:
    values = lookup(scores, *_KEY)

    def pair(corpus: str, name: str) -> str:
        both = [values[corpus, source, name] for source in ("recorded", "simulated")]
        digits = 0 if (both[0] or 0) > 10 else 3
        return " / ".join(number(value, digits) for value in both)

    shown = {heading: name for heading, name in _MEASURES.items() if name in scores["measure"]}
    return pl.DataFrame(
        {"Corpus": label(corpus)} | {heading: pair(corpus, name) for heading, name in shown.items()}
        for corpus in scores["corpus"].unique(maintain_order=True)
    )


def _pilots(scores: pl.DataFrame) -> pl.DataFrame:
    """Averaged over total, gaze and go-past time."""
    errors = scores.filter(
        pl.col("source").is_in(list(_MATCHED)), pl.col("measure").is_in(list(_MEASURES.values()))
    )
    return (
        errors.group_by("corpus", "source", maintain_order=True)
        .agg(
            (100 * pl.col("value").filter(pl.col("score") == name).mean())
            .round(1)
            .cast(str)
            .add("%")
            .alias(heading)
            for heading, name in _ERRORS.items()
        )
        .select(
            pl.col("corpus").map_elements(label, pl.String).alias("Corpus"),
            pl.col("source").replace(_MATCHED).alias("Compared"),
            *_ERRORS,
        )
    )


def _moves(scores: pl.DataFrame) -> pl.DataFrame:
    values, sources = (
        lookup(scores, *_KEY),
        {"Distances alone": "distances", "Simulated readers": "simulated"},
    )
    return pl.DataFrame(
        {"Corpus": label(corpus)}
        | {title: number(values[corpus, source, None]) for title, source in sources.items()}
        for corpus in scores["corpus"].unique(maintain_order=True)
    )
