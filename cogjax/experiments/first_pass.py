"""Predictions in which a word's first pass depends on no word beyond the next one.

The encoder looks both ways, and some inputs count from the sentence's end. So a word's first-pass measures
come from its sentence cut after the next word, and read as the opening of a sentence that goes on.
"""

import dataclasses

import numpy as np
import polars as pl

from cogjax.prediction.model import Model
from cogjax.prediction.options import Options
from cogjax.text.words import word_spans
from cogjax_schemas.measures import Measure
from cogjax_schemas.names import ROW

_GAZE_WITHIN_TOTAL = {
    "first_pass_duration": "total_duration",
    "first_pass_duration_if_fixated": "total_duration_if_fixated",
}


def is_first_pass(measure: Measure) -> bool:
    """Whether to skip a word is also decided before reading on."""
    return measure.first_pass or measure.name == "skip_rate"


def stepwise_words(
    model: Model, sentences: pl.DataFrame, wanted: pl.DataFrame, source: str, options: Options
) -> pl.DataFrame:
    """Every word's measures and covariates. Only the `wanted` words get first-pass measures.

    `wanted` has each one's sentence as `row`, and its `position` there. Sentences with the same `text_id`
    are context for the language model.
    """
    bits = model.surprisal(sentences, options.lm) if options.lm else pl.lit(None, pl.List(pl.Float64))
    sentences = sentences.with_columns(surprisal=bits, goes_on=False)
    openings, places = _openings(sentences, wanted)
    both = pl.concat([sentences.select(openings.columns), openings])
    words = model.predict_words(both, dataclasses.replace(options, lm=None), source)
    lengths = both["words"].list.len().to_numpy().astype(int)
    starts = np.cumsum(lengths) - lengths
    targets, sources = (starts[rows] + wanted["position"].to_numpy() for rows in (wanted["row"], places))
    whole = words.head(lengths[: sentences.height].sum())
    for name in (measure.name for measure in model.word_measures if is_first_pass(measure)):
        whole = whole.with_columns(whole[name].clear(whole.height).scatter(targets, words[name][sources]))
    for gaze, total in _GAZE_WITHIN_TOTAL.items():
        if gaze in whole.columns and total in whole.columns:
            whole = whole.with_columns(pl.max_horizontal(total, gaze))
    return whole.select(
        *(measure.name for measure in model.word_measures),
        word_length="characters",
        word_frequency=pl.when(pl.col("readable") > 0).then("zipf"),
        surprisal="surprisal",
    )


def _openings(sentences: pl.DataFrame, wanted: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """The distinct cut sentences, and the row that each wanted word is read from once they follow the whole.

    A sentence's last word needs no cut.
    """
    length, position = pl.col("words").list.len().cast(pl.Int64), pl.col("position")
    whole_text = pl.col("text").over("text_id", mapping_strategy="join")
    rows = sentences.with_columns(
        first_word=length.cum_sum() - length,
        context=whole_text.list.head(pl.int_range(pl.len()).over("text_id")).list.join(" "),
    )[wanted["row"]]
    rows = rows.with_columns(position=wanted["position"], whole=wanted["row"])
    rows = rows.with_columns(goes_on=position + 1 < length, seen=pl.min_horizontal(position + 2, length))
    ends = word_spans(sentences)["end"].gather(rows["first_word"] + rows["seen"] - 1)
    rows = rows.with_columns(
        pl.col("text").str.head(pl.lit(ends)), pl.col("words", "surprisal").list.head("seen")
    )
    # Conditions that open alike share one opening, and so get the very same values.
    alike = ("goes_on", "language", "context", "text", "words")
    rows = rows.with_row_index("index").with_columns(original=pl.col("index").first().over(alike))
    is_new = pl.col("goes_on") & pl.col("original").is_first_distinct()
    place = sentences.height + (is_new.cum_sum().cast(pl.Int64) - 1).gather("original")
    places = rows.select(pl.when("goes_on").then(place).otherwise("whole")).to_series()
    return rows.filter(is_new).select(ROW, "language", "text", "words", "surprisal", "goes_on"), places
