"""Arrays of predictions to the one table that all models share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax_schemas.measures import UNKNOWN, Level, Measure
from cogjax_schemas.names import SENTENCE_KEY


class Scale(NamedTuple):
    """What the training labels' own scale starts from and counts in, per measure."""

    origins: Mapping[Measure, float]
    units: Mapping[Measure, float]
    kind: str = "deviation"  # or range

    @staticmethod
    def of(
        measures: Sequence[Measure], origins: Iterable[float], units: Iterable[float], kind: str = "deviation"
    ) -> "Scale":
        nonzero = (unit or 1.0 for unit in units)
        return Scale(
            dict(zip(measures, origins, strict=True)), dict(zip(measures, nonzero, strict=True)), kind
        )


def counterpart(recorded: Measure, predicted: Sequence[Measure]) -> Measure | None:
    """The model's measure of that name, by the same definition if it has that."""
    same_name = [measure for measure in predicted if measure.name == recorded.name]
    return recorded if recorded in same_name else next(iter(same_name), None)


def prediction_tables(
    values: Mapping[str, np.ndarray],
    measures: Sequence[Measure],
    corpus: Corpus,
    level: Level,
    chosen: np.ndarray,
    *,
    fold: int,
    trained_on_it: bool,
    scale: Scale | None = None,
) -> Iterator[pl.DataFrame]:
    """One table per measure. `values` has each model's ms and counts, of shape (rows, measures).

    Those are the rows at that level, of the `chosen` sentences, and only the ones with a label are kept.
    """
    rows = corpus.table(level).filter(chosen[corpus.sentence_of_rows(level)])
    word_id = pl.col("word_id") if level is Level.WORD else pl.lit(None, pl.Int64)
    for recorded in corpus.measures_at(level):
        if (own := counterpart(recorded, measures)) is None:
            continue
        keys = rows.select(
            *SENTENCE_KEY,
            word_id=word_id,
            corpus=pl.lit(corpus.name),
            level=pl.lit(level.value),
            measure=pl.lit(own.name),
            condition=pl.lit("normal"),
            repeat=pl.lit(0, pl.Int64),
            fold=pl.lit(fold, pl.Int64),
            comparable=own == recorded and (trained_on_it or own.definition != UNKNOWN),
            relative_to=pl.lit(scale.kind if scale else "deviation"),
        )
        parts = []
        for model, array in values.items():
            native = pl.Series(array[:, measures.index(own)], dtype=pl.Float64)
            relative = pl.lit(None, pl.Float64)
            if scale and own in scale.origins:
                relative = pl.lit((native - scale.origins[own]) / scale.units[own])
            part = keys.with_columns(model=pl.lit(model), predicted=native.clip(0), relative=relative)
            parts.append(part.filter(native.is_not_nan() & rows[own.name].is_not_null()))
        if (table := pl.concat(parts)).height:
            yield table
