"""Arrays of predictions to the one table that all models share."""

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.runs.fold import FoldRecord
from cogjax_schemas.measures import MEASURES
from cogjax_schemas.names import SENTENCE_KEY


def prediction_table(
    values: dict[str, np.ndarray],
    corpus: Corpus,
    chosen: np.ndarray,
    fold: int,
    record: FoldRecord,
    definition: str | None,
) -> pl.DataFrame:
    """`values` holds each model's ms and counts, of shape (chosen sentences, the record's measures).

    `definition` is the one that the models learned, or None if they learned it from this very corpus.
    """
    same = definition is None or definition == corpus.definition != "unknown"
    keys = corpus.sentences.filter(chosen).select(SENTENCE_KEY)
    return pl.concat(
        keys.with_columns(
            model=pl.lit(model),
            corpus=pl.lit(corpus.name),
            measure=pl.lit(measure),
            condition=pl.lit("normal"),
            repeat=pl.lit(0, pl.Int64),
            fold=pl.lit(fold, pl.Int64),
            comparable=same or measure not in [m for m in MEASURES if MEASURES[m].varies_by_definition],
            predicted=native[:, column].clip(0).astype(float),
            relative=record.standardized(native)[:, column],
            relative_to=pl.lit("deviation"),
        )
        for model, native in values.items()
        for column, measure in enumerate(record.measures)
        if measure in corpus.measures
    )
