"""Noise ceilings: how much of the variance in reader means any model could explain."""

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax_schemas.measures import Level
from cogjax_schemas.names import SENTENCE_KEY, WORD_KEY
from cogjax_schemas.tables import Ceilings
from cogjax_schemas.validation import validate

_SPLITS = 100


def noise_ceilings(corpus: Corpus, seed: int) -> pl.DataFrame | None:
    """The correlation between two random halves of the readers, stepped up with Spearman-Brown."""
    rows = []
    levels = [(Level.SENTENCE, corpus.readings, SENTENCE_KEY), (Level.WORD, corpus.word_readings, WORD_KEY)]
    for level, readings, key in levels:
        if readings is None:
            continue
        for (language,), part in readings.group_by("language", maintain_order=True):
            reader = part["reader"].rank("dense").to_numpy() - 1
            item = part.select(pl.struct(key).rank("dense")).to_series().to_numpy() - 1
            for measure in corpus.measures_at(level):
                if measure.recorded_name not in part.columns:
                    continue
                values = np.full((reader.max() + 1, item.max() + 1), np.nan)
                values[reader, item] = part[measure.recorded_name].to_numpy()
                if measure.skipped_as is None:
                    values[values == 0] = np.nan
                if (r := _half_correlation(values, np.random.default_rng(seed))) is not None:
                    ceiling = round(2 * r / (1 + r), 6)
                    rows.append((corpus.name, level.value, language, measure.name, len(values), ceiling))
    table = pl.DataFrame(rows, list(Ceilings.to_schema().columns), orient="row")
    return validate(Ceilings, table, "The noise ceilings") if rows else None


def _half_correlation(values: np.ndarray, random: np.random.Generator) -> float | None:
    known, filled, correlations = (~np.isnan(values)).astype(float), np.nan_to_num(values), []
    for _ in range(_SPLITS):
        half = random.permutation(len(values)) % 2
        halves = np.stack([half, 1 - half]).astype(float)
        counts, sums = halves @ known, halves @ filled
        shared = counts.all(0)
        means = sums[:, shared] / counts[:, shared]
        if shared.sum() > 2 and np.ptp(means, axis=1).all():
            correlations.append(np.corrcoef(means)[0, 1])
    return float(np.clip(np.mean(correlations), 0, 1)) if correlations else None
