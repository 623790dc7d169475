"""A language model's surprisal. JAX is imported only when it is computed."""

import functools

import numpy as np
import polars as pl

from cogjax.files.cache import Entry, cache_folder, remembered
from cogjax.inputs.facts import Source, given_surprisal
from cogjax.model.spans import Spans
from cogjax.progress import say
from cogjax.text.words import is_unspaced

_CHINESE_OR_JAPANESE = r"[\p{Han}\p{Hiragana}\p{Katakana}]"


class Surprisal:
    """A language model's `surprisal`, for the sentences that bring none and that it can read."""

    def __init__(self, name: str, precision: str, *, cached: bool, revision: str | None = None) -> None:
        from cogjax.model.surprisal import LanguageModel

        self.model, self._cached = LanguageModel(name, precision, revision), cached

    def source(self, *, in_context: bool) -> Source:
        return functools.partial(self._facts, in_context=in_context)

    def _facts(self, sentences: pl.DataFrame, words: pl.DataFrame, in_context: bool) -> pl.DataFrame:
        facts = given_surprisal(sentences, words)
        chosen = self._to_read(sentences.with_columns(sentence=pl.int_range(pl.len())))
        if chosen.is_empty():
            return facts
        texts, offsets = _passages(chosen, in_context)
        places = words.select("sentence", "start", "end", row=pl.int_range(pl.len()))
        places = places.join(offsets, "sentence").sort("passage", "row")
        start, end = (places[name] + places["offset"] for name in ("start", "end"))
        spans = Spans(places["passage"].to_numpy(), start.to_numpy(), end.to_numpy())
        bits = pl.Series(self._bits(texts, spans), nan_to_null=True)
        if bits.has_nulls():
            example = words["word"][places["row"].filter(bits.is_null())[0]]
            say(
                f"Words without surprisal, since {self.model.name} lacks one of their characters: "
                f"{bits.null_count():,}, such as {example!r}."
            )
        return facts["surprisal"].clone().scatter(places["row"], bits).to_frame()

    def _to_read(self, sentences: pl.DataFrame) -> pl.DataFrame:
        if "surprisal" in sentences.columns:
            sentences = sentences.filter(pl.col("surprisal").list.drop_nulls().list.len().fill_null(0) == 0)
        if self.model.is_english_only:
            sentences = sentences.filter(pl.col("language").fill_null("en") == "en")
        return sentences

    def _bits(self, texts: list[str], spans: Spans) -> np.ndarray:
        def compute() -> Entry:
            return Entry({"bits": self.model.surprisal(texts, spans)})

        if not self._cached:
            return compute().arrays["bits"]
        key = self.model.revision, self.model.precision, texts, np.array(spans, np.int64).tobytes()
        return remembered(cache_folder("surprisal"), key, compute).arrays["bits"]


def _passages(sentences: pl.DataFrame, in_context: bool) -> tuple[list[str], pl.DataFrame]:
    """The texts that the model reads, and for each `sentence` its `passage` and its `offset` there."""
    row, text = pl.col("sentence"), pl.col("text")
    first_row = row.first().over("language", "text_id") if in_context else row
    # Thai and its neighbours have no spaces between words, but do have them between sentences.
    runs_on = is_unspaced(text, pl.col("language")) & text.str.contains(_CHINESE_OR_JAPANESE)
    length = text.str.len_chars().cast(pl.Int64)
    placed = sentences.select(
        row,
        text=pl.when(runs_on).then(text).otherwise(text + " "),
        passage=first_row.rank("dense").cast(pl.Int64) - 1,
    ).with_columns(offset=(length.cum_sum() - length).over("passage"))
    texts = placed.group_by("passage").agg(text.str.join("")).sort("passage")["text"].to_list()
    return texts, placed.drop("text")
