"""`cogjax calibrate`: fit a run to how fast a new population reads."""

from pathlib import Path

import polars as pl

from cogjax.corpora.loading import CorpusSource, load_corpus
from cogjax.experiments.stage import Stage
from cogjax.experiments.word_cost_fitting import learned_definition
from cogjax.prediction.calibration import SPEED_FACTOR, Factors, store_factors, stored_factors
from cogjax.prediction.model import load
from cogjax.progress import say
from cogjax.runs.folder import Run
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import MEASURES
from cogjax_schemas.names import DEFAULT_RUN

_FEWEST_SENTENCES = 5


def calibrate(
    corpus: CorpusSource, run: str | Path = DEFAULT_RUN, *, overwrite: bool = False
) -> pl.DataFrame:
    """Store one speed factor per language and measure, which `predict` then applies. Returns them."""
    stage, data = Stage(Run(run)), load_corpus(corpus)
    measures = [name for name in data.measures if name in stage.own.measures]
    if not measures:
        raise CogjaxError(
            f"The run predicts {', '.join(stage.own.measures)}, and {data.name} has none of them."
        )
    with stage.run.writing():
        if (again := set(data.sentences["language"]) & set(stored_factors(stage.run))) and not overwrite:
            raise CogjaxError(
                f"{run} is already calibrated for {', '.join(sorted(again))}. Pass --overwrite."
            )
        rows = load(run).predict(data.sentences.select("language", "text", *measures), calibrated=False)
        pairs = pl.concat(
            rows.select("language", measure=pl.lit(name), truth=name, predicted=f"predicted_{name}")
            for name in measures
        )
        table = (
            pairs.drop_nulls()
            .group_by("language", "measure", maintain_order=True)
            .agg(SPEED_FACTOR, sentences=pl.len())
        )
        factors: Factors = {}
        for language, measure, factor, count in table.iter_rows():
            if count < _FEWEST_SENTENCES:
                raise CogjaxError(
                    f"Calibrating {measure} for {language} needs at least {_FEWEST_SENTENCES} sentences, "
                    f"and {data.name} has {count}."
                )
            factors.setdefault(language, {})[measure] = factor
        store_factors(stage.run, factors)
    if set(measures) & {
        m for m in MEASURES if MEASURES[m].varies_by_definition
    } and data.definition != learned_definition(stage.settings.recipe, stage.own):
        say(
            f"{data.name} defines first-pass and regression duration otherwise than the run. A factor only "
            "rescales them."
        )
    return table
