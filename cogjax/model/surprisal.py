"""Word surprisal from a causal language model.

A subword that starts with a space also says that the word before it is over. That part of its probability is
moved to the earlier word, as Pimentel and Meister (2024) and Oh and Schuler (2024) derive:

    P(word | context) = P(its subwords | context) * P(space | context, word) / P(space | context)

The end of the text counts as a space. The first word has no space before it, so its divisor is the
probability of starting without one. Between words that no space parts, as in Chinese, nothing is moved.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cogjax.model import runtime
from cogjax.model.architectures import architecture_of
from cogjax.model.batching import run_batches
from cogjax.model.checkpoint import Checkpoint
from cogjax.model.decoder import Decoder
from cogjax.model.description import describe, describing_files
from cogjax.model.formats import for_inference
from cogjax.model.layers import shapes
from cogjax.model.model_files import ModelFiles
from cogjax.model.next_subword import LogProbabilities, NextSubword
from cogjax.model.packing import Tokens
from cogjax.model.spans import Spans, overlapping, sum_runs
from cogjax.model.word_pieces import Cut, PieceTokenizer
from cogjax_schemas.names import DEFAULT_LANGUAGE_MODEL

# The shipped model's slopes were fitted to this commit's bits.
_PINNED = {DEFAULT_LANGUAGE_MODEL: "607a30d783dfa663caf39e06633721c8d4cfcd7e"}
_LONGEST_WINDOW = 2048  # subwords; attention's time grows with its square
# Masks and frequencies, which old checkpoints stored beside their weights.
_STORED_CONSTANTS = r"\.(attn|attention)\.(masked_)?bias|inv_freq"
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
        files = ModelFiles(name, revision or _PINNED.get(name), option="--lm")
        self._architecture = architecture = architecture_of(files.settings)
        description = describe(files)
        self.name, self.config = files.name, architecture.decoder_config(description.settings)
        self._tokenizer = PieceTokenizer(description, self.config.subwords, self.name)
        self._checkpoint = Checkpoint(files, architecture.prefix, describing_files(files))
        self._input_table, self._output_table = self._table_names(description.settings["tie_word_embeddings"])
        self._check_weights()

    def __reduce__(self) -> tuple:
        """A pickle holds no weights, only where to find them."""
        return LanguageModel, (self.name, self.precision, self.revision)

    @property
    def revision(self) -> str:
        """The commit on the hub, or the checksum of a local folder."""
        return self._checkpoint.checksum

    @property
    def is_english_only(self) -> bool:
        return self._tokenizer.is_english_only

    def surprisal(self, texts: Sequence[str], words: Spans) -> np.ndarray:
        """Bits for each word, given all that comes before it in its text.

        Past the model's window, a word is given at least half a window of what comes before. A word that the
        vocabulary cannot spell gets NaN.
        """
        if not len(words.text):
            return np.zeros(0)
        cuts = [
            self._tokenizer.cut(text, [*words.start[own].tolist(), *words.end[own].tolist()])
            for text, own in zip(texts, words.by_text(len(texts)), strict=True)
        ]
        subwords = Spans(
            np.repeat(np.arange(len(cuts)), [len(cut.ids) for cut in cuts]),
            np.concatenate([cut.start for cut in cuts]),
            np.concatenate([cut.end for cut in cuts]),
        )
        bits = np.where(np.concatenate([cut.is_spelled for cut in cuts]), self._subword_bits(cuts), np.nan)
        return sum_runs(bits, *overlapping(words, subwords))

    def _subword_bits(self, cuts: list[Cut]) -> np.ndarray:
        """Each subword's part in its word's surprisal."""
        ids = np.concatenate([np.insert(cut.ids, 0, self._tokenizer.opening) for cut in cuts])
        lengths = np.array([len(cut.ids) + 1 for cut in cuts])
        starts = np.cumsum(lengths) - lengths
        following = np.roll(ids, -1)
        window = min(self.config.positions, _LONGEST_WINDOW)
        found = self._predict(ids, following, list(_windows(starts, lengths, window)))

        space_follows = self._starts_with_space[following]
        space_follows[starts + lengths - 1] = [cut.space_would_follow for cut in cuts]
        # The log probability of the kind of edge that follows each place, and 0 where nothing marks one.
        edge = np.where(space_follows, found.groups[:, _SPACE], 0)
        unspaced_starts = starts[~space_follows[starts]]
        edge[unspaced_starts] = found.groups[unspaced_starts, _NO_SPACE]
        places = np.delete(np.arange(len(ids)), starts)
        own, edge_before, edge_after = found.target[places - 1], edge[places - 1], edge[places]
        return -(own + edge_after - edge_before) / math.log(2)

    def _predict(self, ids: np.ndarray, following: np.ndarray, windows: list[_Window]) -> LogProbabilities:
        found = LogProbabilities(np.empty(len(ids)), np.empty((len(ids), 2)))
        vectors = functools.partial(self._checkpoint.rows, self._input_table)
        next_subword = self._next_subword  # first, so that the layers reuse the memory that it loads through
        tokens = [window.tokens(ids) for window in windows]
        for indices, packed, states in run_batches(self._decoder, tokens, vectors):
            is_new = packed.shares.ravel() > 0
            window_starts = np.array([windows[index].start for index in indices])
            places = (window_starts[packed.sentences] + packed.positions - 1).ravel()[is_new]
            found.target[places], found.groups[places] = next_subword(states[is_new], following[places])
        return found

    @functools.cached_property
    def _decoder(self) -> Decoder:
        decoder = Decoder(self.config, self.precision)
        return for_inference(
            decoder, lambda name: self._checkpoint.tensor(self._architecture.checkpoint_name(name))
        )

    @functools.cached_property
    def _starts_with_space(self) -> np.ndarray:
        return self._tokenizer.starts_with_space()

    @functools.cached_property
    def _next_subword(self) -> NextSubword:
        groups = np.column_stack([self._starts_with_space, ~self._starts_with_space])
        groups[self._tokenizer.closings] = True
        return NextSubword(self._checkpoint.tensor(self._output_table), groups, self.precision)

    def _table_names(self, are_tied: bool) -> tuple[str, str]:
        """Of the input and output tables. As in transformers, tying only fills in one that is not stored."""
        input_table = self._architecture.subword_table
        output_table = "embed_out.weight" if "embed_out.weight" in self._checkpoint else "lm_head.weight"
        if are_tied and output_table not in self._checkpoint:
            return input_table, input_table
        if are_tied and input_table not in self._checkpoint:
            return output_table, output_table
        return input_table, output_table

    def _check_weights(self) -> None:
        architecture, config = self._architecture, self.config
        expected = {
            architecture.checkpoint_name(name): list(shape)
            for name, shape in shapes(Decoder(config, "float32")).items()
        }
        expected |= dict.fromkeys([self._input_table, self._output_table], [config.subwords, config.size])
        in_layers = rf"{architecture.layers}\.(?!.*({_STORED_CONSTANTS})$)"
        self._checkpoint.require_tensors(expected, in_layers, architecture.title)


def _windows(starts: np.ndarray, lengths: np.ndarray, size: int) -> Iterator[_Window]:
    """Windows overlap by half. They count from a text's start, so that its length changes none of them."""
    for start, end in zip(starts.tolist(), (starts + lengths).tolist(), strict=True):
        first_new = start
        while first_new < end:
            window = _Window(start, first_new, min(start + size, end))
            yield window
            start, first_new = start + size // 2, window.end
