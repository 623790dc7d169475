"""Predictions beside the truth, in each of the three scalings."""

import polars as pl

from cogjax.corpora.corpus import Corpus

SERIES = ("model", "corpus", "level", "language", "measure", "condition", "fold", "comparable")
_CALIBRATION_ROUNDS = 6  # with MECO's twelve texts: two to calibrate on, ten to score


def scaled(rows: pl.LazyFrame, corpus: Corpus, *, calibrate: bool) -> pl.LazyFrame:
    """From predictions with their `truth`, rows of SERIES, `scaling`, `repeat`, the sentence and `value`.

    native: the model's own ms and counts. No label of the scored corpus is involved.
    paper: stretched to the scored labels' own mean and deviation (or range, for the paper's SVR).
    calibrated: times a speed factor from a sixth of the texts, scored on the others, six times over.
    """
    series, truth, relative = [*SERIES, "repeat"], pl.col("truth"), pl.col("relative")
    by_range = pl.col("relative_to") == "range"
    paper = (
        pl.when(by_range)
        .then(relative * (truth.max() - truth.min()).over(series) + truth.min().over(series))
        .otherwise(relative * truth.std(ddof=0).over(series) + truth.mean().over(series))
    )
    values = {
        "native": rows.filter(~by_range).with_columns(value="predicted"),
        "paper": rows.drop_nulls("relative").with_columns(value=paper),
    }
    if calibrate:
        values["calibrated"] = _calibrated(rows.filter(~by_range, condition="normal"), corpus)
    kept = [*series, "text_id", "sentence_id", "truth", "value"]
    return pl.concat(table.select(*kept, scaling=pl.lit(name)) for name, table in values.items())


def _calibrated(rows: pl.LazyFrame, corpus: Corpus) -> pl.LazyFrame:
    texts = corpus.sentences.select("language", "text_id").unique(maintain_order=True)
    texts = texts.with_columns(round=pl.int_range(pl.len()).over("language") % _CALIBRATION_ROUNDS)
    rows = rows.join(texts.lazy(), ["language", "text_id"])
    recorded, predicted = pl.col("truth").sum(), pl.col("predicted").sum()
    factor = pl.when(predicted > 0).then(recorded / predicted).otherwise(1)
    factors = rows.group_by(*SERIES, fitted_on="round").agg(factor=factor)
    others = rows.join(factors, SERIES).filter(pl.col("round") != pl.col("fitted_on"))
    return others.with_columns(value=pl.col("predicted") * pl.col("factor"), repeat="fitted_on")
