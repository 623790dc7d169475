"""What 300 recorded words buy: each corpus on its other words, by a model that never saw it."""

import argparse
from collections.abc import Iterator

import numpy as np
import polars as pl

from cogjax.benchmarking.held_out import HeldOutCorpora
from cogjax.benchmarking.outside import public_corpora
from cogjax.benchmarking.scores import scored_words
from cogjax.calibration.bounds import bounds_key, interval
from cogjax.calibration.fitting import Uncalibrated, fit_calibration, with_intervals
from cogjax.calibration.stored import Fit
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.registry import PUBLIC
from cogjax.estimators.base import ENCODER
from cogjax.estimators.recipes import RECIPES, SHIPPED_RECIPE
from cogjax.estimators.trainer import Trainer
from cogjax.inputs.facts import Fact
from cogjax.model.pretrained import Pretrained
from cogjax_schemas.measures import MEASURES, Level
from cogjax_schemas.names import DEFAULT_MODEL

TOTAL = MEASURES["total_duration"]
DRAWS = 20


def uncalibrated(held_out: HeldOutCorpora, corpus: Corpus) -> Uncalibrated:
    model, facts = held_out.without(corpus)[ENCODER], frozenset({Fact.FREQUENCY})
    return Uncalibrated.of(
        model, ((part, model.costs(part, facts)) for part in held_out.parts[corpus.name]), facts
    )


def consecutive_sentences(corpus: Corpus, words: int, random: np.random.Generator) -> np.ndarray:
    """From a random start, as many as it takes to reach that many words."""
    sizes = corpus.texts["words"].list.len().to_numpy()
    order = np.roll(np.arange(len(sizes)), -random.integers(len(sizes)))
    count = np.searchsorted(np.cumsum(sizes[order]), words) + 1
    return np.isin(np.arange(len(sizes)), order[:count])


def draws(model: Uncalibrated, corpus: Corpus, words: int) -> Iterator[dict]:
    truth, column = corpus.labels(Level.WORD, [TOTAL])[:, 0], model.measures.index(TOTAL)
    levels, scored = {TOTAL: Level.WORD}, scored_words(corpus).to_numpy()
    before, random = model.predict(Fit({}))[Level.WORD][:, column], np.random.default_rng(0)
    for _ in range(DRAWS):
        chosen = consecutive_sentences(corpus, words, random)
        fit = with_intervals(fit_calibration(model, corpus, levels, chosen), model, corpus, levels, chosen)[0]
        recorded = chosen[corpus.sentence_of_rows(Level.WORD)]
        known, rest = recorded & ~np.isnan(truth), scored & ~recorded
        values = {
            "uncalibrated": before,
            "speed_only": before * truth[known].sum() / before[known].sum(),
            "calibrated": model.predict(fit)[Level.WORD][:, column],
        }
        r2 = {name: 1 - np.mean((truth - own)[rest] ** 2) / truth[rest].var() for name, own in values.items()}
        low, high = interval(
            values["calibrated"], Level.WORD, TOTAL, fit.bounds[bounds_key(Level.WORD, TOTAL)]
        )
        yield {"corpus": corpus.name, **r2, "coverage": np.mean(((low <= truth) & (truth <= high))[rest])}


def scores(held_out: HeldOutCorpora, words: int) -> pl.DataFrame:
    corpora = [corpus for corpus in held_out.corpora if PUBLIC[corpus.name].independent]
    table = pl.DataFrame(row for own in corpora for row in draws(uncalibrated(held_out, own), own, words))
    means = table.group_by("corpus", maintain_order=True).mean()
    return pl.concat([means, means.mean().with_columns(corpus=pl.lit("mean"))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=300)
    words = parser.parse_args().words
    held_out = HeldOutCorpora(Trainer(RECIPES[SHIPPED_RECIPE], Pretrained(DEFAULT_MODEL)), public_corpora())
    print(scores(held_out, words).write_csv(float_precision=3))


if __name__ == "__main__":
    main()
