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
from cogjax_schemas.names import LETTER_OR_DIGIT, METRICS, SENTENCE_KEY, WORD_KEY

_SEED = 42
_DEFAULT = "encoder_alone"  # what `predict` gives, and so what the intervals are for


def scored_words(corpus: Corpus) -> pl.Series:
    """For each word, whether it has a letter or digit and some reading time."""
    words = corpus.table(Level.WORD)
    read = words.get_column("total_duration", default=pl.Series([None] * words.height, dtype=pl.Float64)) > 0
    return (words["word"].str.contains(LETTER_OR_DIGIT) & read).fill_null(False)


def inner_words(corpus: Corpus) -> pl.Series:
    """Scored words that neither open nor close their sentence, which carry the display's start and end."""
    words = corpus.table(Level.WORD).with_row_index("place")
    readable = pl.col("place").filter(pl.col("word").str.contains(LETTER_OR_DIGIT))
    inner = pl.col("place").is_between(readable.min(), readable.max(), closed="none").over(SENTENCE_KEY)
    return scored_words(corpus) & words.select(inner.fill_null(False)).to_series()


def score_corpus(corpus: Corpus, predictions: pl.DataFrame, bounds: Bounds) -> pl.DataFrame:
    """One row per level, choice of `words`, measure and model. Scores are means over languages."""
    keys = corpus.table(Level.WORD).select(WORD_KEY)
    rows: list[dict] = []
    for name, chosen in (("all", scored_words(corpus)), ("inner", inner_words(corpus))):
        own = predictions.filter(level=Level.WORD.value).join(keys.filter(chosen), WORD_KEY, how="semi")
        rows += _rows(corpus, Level.WORD, name, own, bounds)
    rows += _rows(corpus, Level.SENTENCE, "all", predictions, bounds)
    table = pl.DataFrame(rows, infer_schema_length=None).with_columns(pl.col("coverage").cast(pl.Float64))
    if (ceilings := noise_ceilings(corpus, _SEED)) is None:
        return table.with_columns(ceiling=pl.lit(None, pl.Float64))
    means = ceilings.group_by("level", "measure").agg(pl.col("ceiling").mean().round(6))
    means = means.with_columns(words=pl.lit("all"))
    return table.join(means, ["level", "words", "measure"], "left", maintain_order="left")


def _rows(
    corpus: Corpus, level: Level, words: str, predictions: pl.DataFrame, bounds: Bounds
) -> Iterator[dict]:
    for measure in corpus.measures_at(level):
        rows = with_truth(predictions.lazy(), corpus, level, measure.name).collect()
        if rows.is_empty():
            continue
        if corpus.split_unit == "sentence":
            rows = rows.with_columns(text_id=pl.concat_str("text_id", "sentence_id", separator=" "))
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
                "words": words,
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
