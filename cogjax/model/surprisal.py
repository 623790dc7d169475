"""Word surprisal from a language model of GPT-2's architecture.

A subword that starts with a space also says that the word before it is over. That part of its probability is
moved to the earlier word, as Pimentel and Meister (2024) and Oh and Schuler (2024) derive:

    P(word | context) = P(its subwords | context) * P(space | context, word) / P(space | context)

The end of the text counts as a space. The first word has no space before it, so its divisor is the
probability of starting without one.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cogjax.model import runtime
from cogjax.model.batching import run_batches
from cogjax.model.checkpoint import Checkpoint
from cogjax.model.decoder import ACTIVATIONS, Decoder, DecoderConfig
from cogjax.model.formats import for_inference
from cogjax.model.layers import shapes
from cogjax.model.next_subword import LogProbabilities, NextSubword
from cogjax.model.packing import Tokens
from cogjax.model.spans import Distinct, Spans, overlapping, sum_runs
from cogjax.model.word_pieces import Cut, PieceTokenizer
from cogjax_schemas.errors import CogjaxError

SUBWORD_TABLE = "wte.weight"
_SPACE, _NO_SPACE = 0, 1  # the groups of subwords; the end of the text is in both


class _Window(NamedTuple):
    """Places in all texts put end to end. The window reads from `start`, and predicts from `first_new`."""

    start: int
    first_new: int
    end: int

    def tokens(self, ids: np.ndarray) -> Tokens:
        places = np.arange(self.start, self.end)
        return Tokens(ids[places], places - self.start + 1, shares=places >= self.first_new)


class LanguageModel:
    """A checkpoint, named by its Hugging Face id or its folder. The weights load on first use.

    int8 is for the encoder alone, so here it means the same as auto.
    """

    def __init__(self, name: str, precision: str = "auto", revision: str | None = None) -> None:
        self.precision = runtime.resolve_precision("auto" if precision == "int8" else precision)
        self._checkpoint = checkpoint = Checkpoint(name, revision, option="--lm", prefix="transformer.")
        checkpoint.require_settings({"model_type": "gpt2", "add_cross_attention": False})
        self.name, self.config = checkpoint.name, checkpoint.config_as(DecoderConfig)
        self._output_table = SUBWORD_TABLE if self.config.tie_word_embeddings else "lm_head.weight"
        self._tokenizer = PieceTokenizer(checkpoint)
        self._check()

    @property
    def revision(self) -> str:
        """The commit on the hub, or the checksum of a local folder."""
        return self._checkpoint.checksum

    @property
    def is_english_only(self) -> bool:
        """Whether the model has GPT-2's own vocabulary, which was made from English text."""
        return self._tokenizer.is_gpt2s

    def surprisal(self, texts: Sequence[str], spans: Spans) -> np.ndarray:
        """Bits for each word, given all that comes before it in its text.

        Past the model's window, a word is given at least half a window of what comes before.
        """
        distinct = Distinct.of(texts, spans)
        words = distinct.spans
        if not len(words.text):
            return np.zeros(0)
        cuts = [
            self._tokenizer.cut(text, [*words.start[own].tolist(), *words.end[own].tolist()])
            for text, own in zip(distinct.texts, distinct.words_by_text(), strict=True)
        ]
        subwords = Spans(
            np.repeat(np.arange(len(cuts)), [len(cut.ids) for cut in cuts]),
            np.concatenate([cut.start for cut in cuts]),
            np.concatenate([cut.end for cut in cuts]),
        )
        return sum_runs(self._subword_bits(cuts), *overlapping(words, subwords))

    def _subword_bits(self, cuts: list[Cut]) -> np.ndarray:
        """Each subword's part in its word's surprisal."""
        ids = np.concatenate([np.insert(cut.ids, 0, self._tokenizer.opening) for cut in cuts])
        lengths = np.array([len(cut.ids) + 1 for cut in cuts])
        starts = np.cumsum(lengths) - lengths
        following = np.roll(ids, -1)
        found = self._predict(ids, following, list(_windows(starts, lengths, self.config.n_positions)))

        space_follows = self._starts_with_space[following]
        space_follows[starts + lengths - 1] = [cut.space_would_follow for cut in cuts]
        boundary = np.where(space_follows, found.groups[:, _SPACE], 0)
        unspaced_starts = starts[~space_follows[starts]]
        boundary[unspaced_starts] = found.groups[unspaced_starts, _NO_SPACE]
        places = np.delete(np.arange(len(ids)), starts)
        return -(found.target[places - 1] - boundary[places - 1] + boundary[places]) / math.log(2)

    def _predict(self, ids: np.ndarray, following: np.ndarray, windows: list[_Window]) -> LogProbabilities:
        found = LogProbabilities(np.empty(len(ids)), np.empty((len(ids), 2)))
        vectors = functools.partial(self._checkpoint.rows, SUBWORD_TABLE)
        for indices, packed, states in run_batches(self._decoder, [w.tokens(ids) for w in windows], vectors):
            is_new = packed.shares.ravel() > 0
            window_starts = np.array([windows[index].start for index in indices])
            places = (window_starts[packed.sentences] + packed.positions - 1).ravel()[is_new]
            found.target[places], found.groups[places] = self._next_subword(states[is_new], following[places])
        return found

    @functools.cached_property
    def _decoder(self) -> Decoder:
        decoder = Decoder(self.config, self.precision)
        return for_inference(decoder, lambda name: self._checkpoint.tensor(checkpoint_name(name)))

    @functools.cached_property
    def _starts_with_space(self) -> np.ndarray:
        return self._tokenizer.starts_with_space(self.config.vocab_size)

    @functools.cached_property
    def _next_subword(self) -> NextSubword:
        groups = np.column_stack([self._starts_with_space, ~self._starts_with_space])
        groups[self._tokenizer.closing] = True
        return NextSubword(self._checkpoint.tensor(self._output_table), groups, self.precision)

    def _check(self) -> None:
        config = self.config
        if config.activation_function not in ACTIVATIONS:
            raise CogjaxError(
                f"The model {self.name} uses the activation {config.activation_function!r}, "
                f"but cogjax runs only {', '.join(ACTIVATIONS)}."
            )
        if self._tokenizer.size > config.vocab_size:
            raise CogjaxError(
                f"The tokenizer of {self.name} has {self._tokenizer.size} subwords, "
                f"but the model has only {config.vocab_size}. Save the two together again."
            )
        expected = {
            checkpoint_name(name): list(shape) for name, shape in shapes(Decoder(config, "float32")).items()
        }
        expected |= dict.fromkeys([SUBWORD_TABLE, self._output_table], [config.vocab_size, config.n_embd])
        # Old checkpoints also stored the attention masks.
        self._checkpoint.require_tensors(expected, r"h\.(?!\d+\.attn\.(masked_)?bias)", "GPT-2")


def checkpoint_name(name: str) -> str:
    return name.replace("h.layers.", "h.")


def _windows(starts: np.ndarray, lengths: np.ndarray, size: int) -> Iterator[_Window]:
    """Windows overlap by half. They count from a text's start, so that its length changes none of them."""
    for start, end in zip(starts.tolist(), (starts + lengths).tolist(), strict=True):
        first_new = start
        while first_new < end:
            window = _Window(start, first_new, min(start + size, end))
            yield window
            start, first_new = start + size // 2, window.end
