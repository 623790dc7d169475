"""A language model's surprisal. JAX is imported only when it is computed."""

import functools
from typing import TYPE_CHECKING

import polars as pl

from cogjax.inputs.cache import Arrays, remembered
from cogjax.inputs.facts import Source, given_surprisal
from cogjax.model.spans import Spans

if TYPE_CHECKING:
    pass


class Surprisal:
    """A language model's `surprisal`, for the sentences that bring none and that it can read."""

    def __init__(self, name: str, precision: str, *, cached: bool) -> None:
        from cogjax.model.surprisal import LanguageModel

        self.model, self._precision, self._cached = LanguageModel(name, precision), precision, cached

    def source(self, *, in_context: bool) -> Source:
        return functools.partial(self._facts, in_context=in_context)

    def _facts(self, sentences: pl.DataFrame, words: pl.DataFrame, in_context: bool) -> pl.DataFrame:
        facts = given_surprisal(sentences, words)
        wanted = pl.lit(True)
        if "surprisal" in sentences.columns:
            wanted = pl.col("surprisal").list.drop_nulls().list.len().fill_null(0) == 0
        if self.model.is_english_only:
            wanted &= pl.col("language").fill_null("en") == "en"
        row, room = pl.col("sentence"), pl.col("text").str.len_chars().cast(pl.Int64) + 1
        chosen = sentences.with_columns(sentence=pl.int_range(pl.len())).filter(wanted)
        if chosen.is_empty():
            return facts
        passage = row.first().over("language", "text_id") if in_context else row
        chosen = chosen.with_columns(passage=passage.rank("dense").cast(pl.Int64) - 1)
        chosen = chosen.with_columns(offset=(room.cum_sum() - room).over("passage"))
        texts = chosen.group_by("passage").agg(pl.col("text").str.join(" ")).sort("passage")["text"].to_list()
        places = words.select("sentence", "start", "end", row=pl.int_range(pl.len()))
        places = places.join(chosen["sentence", "passage", "offset"], "sentence").sort("passage", "row")
        start, end = (places[name] + places["offset"] for name in ("start", "end"))
        spans = Spans(places["passage"].to_numpy(), start.to_numpy(), end.to_numpy())

        def compute() -> Arrays:
            return {"surprisal": self.model.surprisal(texts, spans)}

        identity = (self.model.revision, self._precision)
        arrays = remembered(compute, identity, texts, spans) if self._cached else compute()
        return facts["surprisal"].clone().scatter(places["row"], arrays["surprisal"].astype(float)).to_frame()
