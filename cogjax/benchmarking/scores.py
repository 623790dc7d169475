"""From held-out predictions to the benchmark's table."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from cogjax.calibration.bounds import Bounds, bounds_key, interval
from cogjax.corpora.corpus import Corpus
from cogjax.evaluation.ceilings import noise_ceilings
from cogjax.evaluation.intervals import ALL_LANGUAGES, resampled, summary
from cogjax.evaluation.scalings import scaled
from cogjax.evaluation.scoring import sums_per_text
from cogjax.runs.tables import with_truth
from cogjax_schemas.measures import Level, Measure
from cogjax_schemas.names import LETTER_OR_DIGIT, METRICS, WORD_KEY

_SEED = 42
_DEFAULT = "encoder_alone"  # what `predict` gives, and so what the intervals are for


def scored_words(corpus: Corpus) -> pl.Series:
    """For each word, whether it has a letter or digit and some reading time."""
    words = corpus.table(Level.WORD)
    read = words.get_column("total_duration", default=pl.Series([None] * words.height, dtype=pl.Float64)) > 0
    return (words["word"].str.contains(LETTER_OR_DIGIT) & read).fill_null(False)


def only_scored(predictions: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    keys = corpus.table(Level.WORD).filter(scored_words(corpus)).select(WORD_KEY)
    by_word = pl.col("level") == Level.WORD.value
    return pl.concat(
        [predictions.filter(~by_word), predictions.filter(by_word).join(keys, WORD_KEY, how="semi")]
    )


def score_corpus(corpus: Corpus, predictions: pl.DataFrame, bounds: Bounds) -> pl.DataFrame:
    """One row per level, measure and model. Scores are means over the corpus's languages."""
    table = pl.DataFrame(
        [row for level in (Level.WORD, Level.SENTENCE) for row in _rows(corpus, level, predictions, bounds)],
        infer_schema_length=None,
    ).with_columns(pl.col("coverage").cast(pl.Float64))
    if (ceilings := noise_ceilings(corpus, _SEED)) is None:
        return table.with_columns(ceiling=pl.lit(None, pl.Float64))
    means = ceilings.group_by("level", "measure").agg(pl.col("ceiling").mean().round(6))
    return table.join(means, ["level", "measure"], "left", maintain_order="left")


def _rows(corpus: Corpus, level: Level, predictions: pl.DataFrame, bounds: Bounds) -> Iterator[dict]:
    for measure in corpus.measures_at(level):
        rows = with_truth(predictions.lazy(), corpus, level, measure.name).collect()
        if rows.is_empty():
            continue
        if corpus.split_unit == "sentence":
            rows = rows.with_columns(text_id=pl.format("{} {}", "text_id", "sentence_id"))
        draws = resampled(sums_per_text(scaled(rows.lazy(), corpus, calibrate=False)), _SEED)[ALL_LANGUAGES]
        for model, values in draws.items():
            rival = "length"
            if level is Level.WORD:
                rival = "textbook_surprisal" if model.endswith("surprisal") else "textbook"
            own, gain = (
                dict(zip(METRICS, summary(v).tolist(), strict=True)) for v in (values, values - draws[rival])
            )
            yield {
                "corpus": corpus.name,
                "level": level.value,
                "measure": measure.name,
                "model": model,
                "rows": rows.filter(model=model).height,
                **dict(zip(("pearson_r2", "low", "high"), own["pearson_r2"], strict=True)),
                "rival": rival,
                **dict(zip(("gain", "gain_low", "gain_high"), gain["pearson_r2"], strict=True)),
                "r2": own["r2"][0],
                "mae": own["mae"][0],
                "coverage": _coverage(rows.filter(model=model), level, measure, bounds)
                if model == _DEFAULT
                else None,
            }


def _coverage(rows: pl.DataFrame, level: Level, measure: Measure, bounds: Bounds) -> float | None:
    if (margins := bounds.get(bounds_key(level, measure))) is None:
        return None
    low, high = interval(rows["predicted"].to_numpy(), level, measure, margins)
    truth = rows["truth"].to_numpy()
    return round(float(np.mean((low <= truth) & (truth <= high))), 6)
