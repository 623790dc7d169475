"""A run's intervals, from its folds' errors on the sentences and words that they held out."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from cogjax.calibration.bounds import Bounds, Margins, bounds_key, fit_margins
from cogjax.corpora.corpus import Corpus
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax_schemas.measures import Level, Measure

# The stored predictions that are made most as `predict` makes them come first.
_LIKE_PREDICT = ("encoder_shared", "encoder_alone", "encoder")


def run_bounds(run: Run) -> Bounds:
    names = [name for name in run.settings().corpora if name in tables.corpus_names(run)]
    corpora = [tables.stored_corpus(run, name) for name in names]
    return pooled_bounds((corpus, tables.stored_predictions(run, corpus, "transfer-*")) for corpus in corpora)


def pooled_bounds(
    predictions: Iterable[tuple[Corpus, pl.LazyFrame]], *, for_new_corpora: bool = False
) -> Bounds:
    """Each corpus counts the same, however large it is."""
    errors: dict[tuple[Level, Measure], list[pl.DataFrame]] = {}
    for corpus, table in predictions:
        models = table.select(pl.col("model").unique()).collect()["model"]
        model = next((name for name in _LIKE_PREDICT if name in models), _LIKE_PREDICT[0])
        own = table.filter(model=model, comparable=True)
        for level in Level:
            for measure in corpus.measures_at(level):
                rows = (
                    tables.with_truth(own, corpus, level, measure.name).select("truth", "predicted").collect()
                )
                if rows.height:
                    unit = Level.WORD if level is Level.WORD else Level.SENTENCE
                    errors.setdefault((unit, measure), []).append(rows.with_columns(weight=1 / rows.height))
    return {
        bounds_key(level, measure): _margins(parts, level, measure, for_new_corpora)
        for (level, measure), parts in errors.items()
    }


def _margins(corpora: list[pl.DataFrame], level: Level, measure: Measure, for_new_corpora: bool) -> Margins:
    truth, predicted, weights = np.asarray(pl.concat(corpora)).T
    margins = fit_margins(truth, predicted, level, measure, weights if len(corpora) > 1 else None)
    # As in any prediction interval: a few corpora understate how far the next one may lie from them.
    widening = math.sqrt(1 + 1 / len(corpora)) if for_new_corpora else 1
    return Margins(*(round(margin * widening, 6) for margin in margins))


def bounds_for_new_corpora(corpora: Sequence[Corpus], predictions: Mapping[str, pl.DataFrame]) -> Bounds:
    """From each corpus's predictions by a model that never saw it."""
    return pooled_bounds(((own, predictions[own.name].lazy()) for own in corpora), for_new_corpora=True)
