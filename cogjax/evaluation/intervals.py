"""95% intervals from resampling whole texts.

Every model, fold and language gets the same resamples. Differences between models are therefore paired,
and a text's translations come and go together.
"""

import warnings

import numpy as np
import polars as pl

from cogjax.evaluation.metrics import SUMS, metrics
from cogjax_schemas.names import METRICS
from cogjax_schemas.tables import Intervals
from cogjax_schemas.validation import validate

RESAMPLES = 1000
MODELS = ("encoder", "encoder_alone", "length")
ALL_LANGUAGES = "all"
# The recipes' designs were chosen on these MECO languages and on no others.
DEVELOPMENT_LANGUAGES = {"en", "nl", "fi", "ru"}
_COLUMNS = list(Intervals.to_schema().columns)


def intervals(per_text: pl.DataFrame, seed: int) -> pl.DataFrame:
    """For one corpus: each language, and means over groups of languages."""
    sums = per_text.filter(pl.col("model").is_in(MODELS), condition="normal")
    sums = sums.with_columns(text=pl.col("text_id").rank("dense") - 1)
    corpus, texts = sums["corpus"][0], sums["text"].n_unique()
    drawn = np.random.default_rng(seed).multinomial(texts, np.full(texts, 1 / texts), RESAMPLES)
    weights = np.vstack([np.ones(texts), drawn]).T.copy()  # the first column is the corpus as it is
    rows = []
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # NaN is the answer for no data
        for (measure, scaling), part in sums.group_by("measure", "scaling", maintain_order=True):
            draws = {key: _draws(series, weights) for key, series in part.group_by("model", "language")}
            for group, languages in _groups(corpus, sorted(set(part["language"]))).items():
                means = {
                    model: np.nanmean([draws[model, language] for language in languages], 0)
                    for model in MODELS
                    if (model, languages[0]) in draws
                }
                for model, values in means.items():
                    figures = np.hstack([_summary(values, texts), _summary(values - means["length"], texts)])
                    key = (model, corpus, group, measure, scaling)
                    rows += [
                        (*key, metric, *row) for metric, row in zip(METRICS, figures.tolist(), strict=True)
                    ]
    return validate(Intervals, pl.DataFrame(rows, _COLUMNS, orient="row").fill_nan(None), "The intervals")


def _draws(series: pl.DataFrame, weights: np.ndarray) -> np.ndarray:
    """Shape (metrics, 1 + resamples): the mean over folds and calibration rounds."""
    parts = (
        series.select((pl.struct("fold", "repeat").rank("dense") - 1).alias("part")).to_series().to_numpy()
    )
    sums = np.zeros((len(SUMS), parts.max() + 1, len(weights)))
    sums[:, parts, series["text"].to_numpy()] = series.select(*SUMS).to_numpy().T
    values = metrics((sums.reshape(-1, len(weights)) @ weights).reshape(*sums.shape[:2], -1))
    return np.nanmean([values[name] for name in METRICS], 1)


def _summary(draws: np.ndarray, texts: int) -> np.ndarray:
    # One text resamples only to itself, which would look like certainty.
    bounds = np.nanpercentile(draws[:, 1:] if texts > 1 else draws * np.nan, [2.5, 97.5], axis=1)
    return np.column_stack([draws[:, 0], *bounds]).round(6)


def _groups(corpus: str, languages: list[str]) -> dict[str, list[str]]:
    groups = {language: [language] for language in languages} | {ALL_LANGUAGES: languages}
    if corpus in ("meco", "meco_words", "meco_word_sum"):
        groups["development"] = [language for language in languages if language in DEVELOPMENT_LANGUAGES]
        groups["unseen"] = [language for language in languages if language not in DEVELOPMENT_LANGUAGES]
    return {name: members for name, members in groups.items() if members}
