"""What the frozen encoder makes of each word. JAX is imported only when the encoder is first used."""

import dataclasses
import functools
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cogjax.files.cache import Entry, cache_folder, remembered
from cogjax.model.spans import Spans

if TYPE_CHECKING:
    from cogjax.model.pretrained import Pretrained
    from cogjax.model.word_states import WordEncoder


@dataclasses.dataclass
class EncoderStates:
    """Each word's count of `subwords`, and the sums of their `log_probability` and of their states.

    A depth of 0 is for models of whole sentences. It gives no states, and counts all at the first word.
    """

    pretrained: "Pretrained"
    depth: float  # the share of the encoder's layers that run
    precision: str
    cached: bool = False  # on disk, which suits corpora that are read again and again

    @property
    def layers(self) -> int:
        return max(1, round(self.depth * self.pretrained.config.num_hidden_layers))

    def __call__(self, sentences: pl.DataFrame, words: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray]:
        texts = sentences["text"].to_list()
        if not self.depth:
            return self._sentence_counts(texts, words), np.empty((words.height, 0), np.float32)
        spans = Spans(*(words[name].to_numpy() for name in ("sentence", "start", "end")))

        def compute() -> Entry:
            return Entry(self._encoder.read(texts, spans)._asdict())

        if self.cached:
            network = (self.pretrained.checksum, self.layers, self._encoder.precision)
            key = (network, texts, np.array(spans, np.int64).tobytes())
            arrays = remembered(cache_folder("states"), key, compute).arrays
        else:
            arrays = compute().arrays
        return pl.DataFrame(
            {"subwords": arrays["subwords"], "log_probability": arrays["log_probabilities"]}
        ).cast(pl.Float64), arrays["vectors"]

    def _sentence_counts(self, texts: list[str], words: pl.DataFrame) -> pl.DataFrame:
        counts = pl.Series([len(ids) - 2.0 for ids in self.pretrained.tokenizer(texts)])  # less <s> and </s>
        return words.select(subwords=counts.gather(words["sentence"]) * words["sentence"].is_first_distinct())

    @functools.cached_property
    def _encoder(self) -> "WordEncoder":
        from cogjax.model.word_states import WordEncoder

        return WordEncoder(self.pretrained, self.layers, self.precision)
