"""The facts that take a network: the encoder's states, and a language model's surprisal.

JAX is imported only when one of them is computed, so the lite model never waits for it.
"""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import platformdirs
import polars as pl

from cogjax.files.tensors import read_tensors, write_tensors
from cogjax.model.spans import Spans
from cogjax.word_costs.facts import Source, given_surprisal
from cogjax_schemas.errors import CogjaxError

if TYPE_CHECKING:
    from cogjax.model.pretrained import Pretrained

Arrays = dict[str, np.ndarray]


def cache_folder() -> Path:
    return platformdirs.user_cache_path("cogjax") / "states"


class EncoderStates:
    """Each word's count of `subwords`, and the sum of their `states`."""

    def __init__(self, pretrained: "Pretrained", layers: int, precision: str, *, cached: bool) -> None:
        from cogjax.model.word_states import WordEncoder

        self._encoder, self._cached = WordEncoder(pretrained, layers, precision), cached

    def __call__(self, sentences: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
        encoder, texts = self._encoder, sentences["text"].to_list()
        spans = Spans(*(words[name].to_numpy() for name in ("sentence", "start", "end")))

        def compute() -> Arrays:
            return encoder.read(texts, spans)._asdict()

        if self._cached:
            identity = (encoder.pretrained.checksum, encoder.layers, encoder.precision)
            arrays = _remembered(compute, identity, texts, spans)
        else:
            arrays = compute()
        return pl.DataFrame({"subwords": arrays["subwords"].astype(float), "states": arrays["vectors"]})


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
        arrays = _remembered(compute, identity, texts, spans) if self._cached else compute()
        return facts["surprisal"].clone().scatter(places["row"], arrays["surprisal"].astype(float)).to_frame()


def _remembered(compute: Callable[[], Arrays], network: tuple, texts: list[str], spans: Spans) -> Arrays:
    """Kept on disk under the content's checksum. A damaged file or a full disk only costs time."""
    digest = hashlib.sha256(repr((network, texts)).encode())
    digest.update(np.array(spans, np.int64).tobytes())
    path = cache_folder() / f"{digest.hexdigest()}.safetensors"
    with contextlib.suppress(CogjaxError):
        return read_tensors(path)[0]
    arrays = compute()
    with contextlib.suppress(CogjaxError):
        write_tensors(path, arrays)
    return arrays
