"""What simulated readers are given to read, with the model's predictions for its words.

A first pass must depend on no word beyond the next one, but the encoder looks both ways and some inputs count
from the sentence's end. So besides its whole text, a version has an opening for each region: its text cut
after the next word, and predicted as the start of a sentence that goes on.
"""

from typing import NamedTuple

import polars as pl

from cogjax.experiments.regions import SENTENCE
from cogjax.prediction.model import Model
from cogjax.prediction.options import Options
from cogjax_schemas.names import ROW

_PLACES_APART = 10_000  # more than the words between two regions


class Passages(NamedTuple):
    words: pl.DataFrame  # of the whole texts: the table of `words_of`, with the predictions
    openings: dict[str, pl.DataFrame]  # likewise, for each region


def predict_passages(
    words: pl.DataFrame, regions: pl.DataFrame, model: Model, options: Options, source: str
) -> Passages:
    words = _with_places(words)
    if options.lm:
        words = _with_surprisal(words, model, options.lm)
    words = words.with_columns(part=pl.lit(SENTENCE), goes_on=False)
    ends = regions.filter(pl.col("region") != SENTENCE).select("version", "last", part="region")
    openings = ends.join(words.drop("part"), "version", maintain_order="left_right")
    number, next_word = pl.col("number"), pl.col("last") + 1
    openings = openings.filter(number <= next_word)
    openings = openings.with_columns(goes_on=(number == next_word).any().over("part", "sentence"))
    both = pl.concat([words, openings.select(words.columns)])
    predicted = model.predict_words(sentences_of(both), options, source)
    predicted = both.drop("surprisal", strict=False).hstack(predicted.drop("sentence", "word"))
    parts = {name: part for (name,), part in predicted.group_by("part", maintain_order=True)}
    return Passages(parts.pop(SENTENCE), parts)


def _with_surprisal(words: pl.DataFrame, model: Model, lm: str) -> pl.DataFrame:
    """It looks only backwards, so one pass serves all openings. Texts that open alike agree exactly."""
    so_far = pl.col("context").hash(), pl.col("sentence_text").str.head("end")
    words = words.with_columns(surprisal=model.surprisal(sentences_of(words), lm).explode())
    return words.with_columns(pl.col("surprisal").first().over(so_far))


def _with_places(words: pl.DataFrame) -> pl.DataFrame:
    """Words with the same `place` share their random numbers, so places are counted from a region's edge."""
    # Stretch 0 is what comes before the first region, even where that is nothing.
    opens_with_region = pl.col("critical").first().is_not_null()
    stretch = pl.col("critical").rle_id().cast(pl.Int64) + opens_with_region
    words = words.with_columns(stretch=stretch.over("version"))
    number = pl.col("number")
    offset = pl.when(pl.col("stretch") == 0).then(number - number.max() - 1).otherwise(number - number.min())
    place = (pl.col("stretch") + 1) * _PLACES_APART + offset.over("version", "stretch")
    return words.with_columns(place=place).drop("stretch")


def sentences_of(words: pl.DataFrame) -> pl.DataFrame:
    """As the model takes them. A sentence ends with the last of its words that is there."""
    key = [name for name in ("part", "sentence") if name in words.columns]
    sentences = words.group_by(key, maintain_order=True).agg(
        pl.first(ROW, "language", "^goes_on$", "sentence_text"),
        pl.col("^surprisal$"),
        end=pl.col("end").last(),
        text_id=pl.col("version").first().cast(pl.String),
        words="word",
    )
    sentences = sentences.with_columns(text=pl.col("sentence_text").str.head("end"))
    return sentences.drop(*key, "sentence_text", "end")
