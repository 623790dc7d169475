"""From sentences to a model's values for them and for their words."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from cogjax.calibration.stored import Population
from cogjax.estimators.consistency import within_bounds
from cogjax.inputs.extraction import WordInputs
from cogjax.inputs.facts import Fact
from cogjax.inputs.surprisal import Surprisal
from cogjax.model.spans import TooLongError
from cogjax.prediction.options import Options
from cogjax.runs.models import StoredModels
from cogjax_schemas.measures import Measure

_WORD_FACTS = {
    "sentence": pl.Int64,
    "word": pl.String,
    **dict.fromkeys(("characters", "width", "readable", "zipf", "surprisal"), pl.Float64),
    "zipf_is_estimated": pl.Boolean,
}
_DECIDING = ("text", "language", "words", "surprisal", "goes_on")  # all that counts for a sentence alone


class Estimates(NamedTuple):
    sentences: pl.DataFrame  # `subwords`, and a column for each `Measure.key`
    words: pl.DataFrame  # each word's `sentence`, its facts, and a column for each word measure's name


def estimate(
    models: StoredModels,
    sentences: pl.DataFrame,
    options: Options,
    language_model: Surprisal | None,
    populations: Mapping[str, Population],
) -> Estimates:
    """`populations` are the calibrations, by language. What recurs is predicted once."""
    estimator = models.first(options.design)
    keys, names = [m.key for m in estimator.measures], [m.name for m in estimator.word_measures]
    per_sentence = [pl.DataFrame(schema=dict.fromkeys(["subwords", *keys], pl.Float64))]
    per_word = [pl.DataFrame(schema=_WORD_FACTS | dict.fromkeys(names, pl.Float64))]
    distinct, places = np.unique(_first_alike(sentences, options.in_context), return_inverse=True)
    parts = models.costs(options.design, sentences[distinct], language_model, options.facts)
    try:
        for words, costs in parts if len(distinct) else ():
            languages = sentences["language"].gather(words.per_word(distinct[words.sentence_rows]))
            costs = _calibrated(costs, words, languages, estimator.measures, options, populations)
            prediction = estimator.finished(costs, words.starts)
            sums = pl.DataFrame(within_bounds(prediction.sentences, estimator.measures), keys, orient="row")
            per_sentence.append(sums.with_columns(subwords=words.subwords()))
            rows = estimator.word_rows(words, prediction)
            per_word.append(rows.select(name for name in per_word[0].columns if name in rows.columns))
    except TooLongError as error:
        error.index = int(distinct[error.index])
        raise
    found = Estimates(*(pl.concat(tables, how="diagonal") for tables in (per_sentence, per_word)))
    if len(distinct) == sentences.height:
        return found
    wanted = pl.DataFrame({"sentence": np.arange(len(places)), "place": places})
    words_again = wanted.join(found.words.rename({"sentence": "place"}), "place", maintain_order="left_right")
    return Estimates(found.sentences[places], words_again.drop("place"))


def _calibrated(
    costs: np.ndarray,
    words: WordInputs,
    languages: pl.Series,
    measures: list[Measure],
    options: Options,
    populations: Mapping[str, Population],
) -> np.ndarray:
    for language, population in populations.items():
        in_language, has_surprisal = languages.eq_missing(language).to_numpy(), words.known[Fact.SURPRISAL]
        for rows, facts in (
            (has_surprisal, options.facts),
            (~has_surprisal, options.facts - {Fact.SURPRISAL}),
        ):
            own, fit = in_language & rows, population.fit_for(options.design, facts)
            costs[own] = fit.applied(costs[own], measures, words.values[own], words.names)
    return costs


def _first_alike(sentences: pl.DataFrame, in_context: bool) -> np.ndarray:
    """For each sentence, the first row that is the same to a model. In context, its whole text must be."""
    row = pl.col("row")
    table = sentences.with_columns(row=pl.int_range(pl.len()))
    table = table.with_columns(alike=row.first().over(name for name in _DECIDING if name in table.columns))
    if not in_context:
        return table["alike"].to_numpy()
    content = ["alike", *(["text_order"] if "text_order" in table.columns else [])]
    texts = table.group_by("language", "text_id", maintain_order=True).agg(row, *content)
    originals = texts.group_by(content).agg(original=row.first())
    pairs = texts.join(originals, content).select(row, "original").explode("row", "original")
    return pairs.sort(row)["original"].to_numpy()
