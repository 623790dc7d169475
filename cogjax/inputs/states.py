"""The frozen encoder's states. JAX is imported only when they are computed."""

from typing import TYPE_CHECKING

import polars as pl

from cogjax.inputs.cache import Arrays, remembered
from cogjax.model.spans import Spans

if TYPE_CHECKING:
    from cogjax.model.pretrained import Pretrained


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
            arrays = remembered(compute, identity, texts, spans)
        else:
            arrays = compute()
        return pl.DataFrame({"subwords": arrays["subwords"].astype(float), "states": arrays["vectors"]})
