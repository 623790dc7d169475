"""From sentences to each word's inputs and states, a part at a time."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from cogjax.inputs import facts
from cogjax.inputs.facts import Fact, Source
from cogjax.inputs.named import INPUTS, needs
from cogjax.inputs.surprisal import Surprisal
from cogjax.model.spans import TooLongError
from cogjax.text.words import with_words, word_spans

_WORDS_AT_ONCE = 20_000  # bounds the states in memory


@dataclasses.dataclass(frozen=True)
class Part:
    """The words of some sentences."""

    sentences: np.ndarray  # their rows among all that are being read
    words: np.ndarray
    starts: np.ndarray  # of each sentence, among this part's words
    facts: pl.DataFrame
    inputs: np.ndarray  # (words, inputs), 0 where a fact is not known
    states: np.ndarray  # (words, size), with size 0 if no encoder was used
    known: dict[Fact, np.ndarray]  # for each word, whether it has all the inputs that need the fact

    def sums(self, values: np.ndarray) -> np.ndarray:
        """From one row per word to one per sentence."""
        return np.add.reduceat(values, self.starts)

    def sentence_of_words(self) -> np.ndarray:
        """Each word's sentence, among this part's."""
        return np.repeat(np.arange(len(self.starts)), np.diff(self.starts, append=len(self.words)))

    def only(self, chosen: np.ndarray) -> "Part":
        """With just those of its sentences that `chosen` marks, among all that are being read."""
        kept = chosen[self.sentences]
        if kept.all():
            return self
        words, lengths = kept[self.sentence_of_words()], np.diff(self.starts, append=len(self.words))[kept]
        return Part(
            self.sentences[kept],
            self.words[words],
            np.cumsum(lengths) - lengths,
            self.facts.filter(words),
            self.inputs[words],
            self.states[words],
            {fact: known[words] for fact, known in self.known.items()},
        )

    def subwords(self) -> np.ndarray:
        """Per sentence, with <s> and </s>. 0 if no encoder was used."""
        if "subwords" not in self.facts.columns:
            return np.zeros(len(self.starts))
        return self.sums(self.facts["subwords"].to_numpy()) + 2


@dataclasses.dataclass(frozen=True)
class Reader:
    inputs: tuple[str, ...]
    encoder: Source | None = None
    language_model: Surprisal | None = None

    def read(self, sentences: pl.DataFrame, *, in_context: bool) -> Iterator[Part]:
        """`sentences` has `text`, `language` and, for context, `text_id`. None of the texts is blank."""
        sentences = with_words(sentences)
        words = word_spans(sentences)
        sources: list[Source] = [facts.counts, facts.frequency]
        if self.language_model:
            sources.append(self.language_model.source(in_context=in_context))
        else:
            sources.append(facts.given_surprisal)
        if in_context:
            sources.append(facts.context)
        for source in sources:
            words = words.hstack(source(sentences, words))
        starts = np.concatenate([[0], np.cumsum(sentences["words"].list.len().to_numpy(), dtype=int)])
        cuts = np.unique(starts[:-1] // _WORDS_AT_ONCE, return_index=True)[1]
        for first, last in itertools.pairwise([*cuts.tolist(), sentences.height]):
            rows = slice(int(starts[first]), int(starts[last]))
            own = words[rows].with_columns(pl.col("sentence") - first)
            states = np.empty((own.height, 0), np.float32)
            if self.encoder:
                try:
                    encoded = self.encoder(sentences[first:last], own)
                except TooLongError as error:
                    error.index += first
                    raise
                own, states = own.with_columns(encoded["subwords"]), encoded["states"].to_numpy()
            inputs, known = _evaluated(self.inputs, own)
            own_starts = starts[first:last] - starts[first]
            indices = np.arange(first, last), np.arange(rows.start, rows.stop)
            yield Part(*indices, own_starts, own.drop("sentence"), inputs, states, known)


def _evaluated(names: Sequence[str], words: pl.DataFrame) -> tuple[np.ndarray, dict[Fact, np.ndarray]]:
    """An input is null where one of its facts is, or where their source was not asked."""
    computable = [name for name in names if set(INPUTS[name].meta.root_names()) <= set(words.columns)]
    columns = {name: INPUTS[name] if name in computable else pl.lit(None) for name in names}
    table = words.lazy().with_columns(**columns).select(names).cast(pl.Float64).collect()
    known = {fact: np.zeros(words.height, bool) for fact in Fact}
    for fact in Fact:
        if dependent := [name for name in computable if needs(name) == {fact}]:
            known[fact] = (
                table.select(pl.all_horizontal(pl.col(dependent).is_not_null())).to_series().to_numpy()
            )
    return table.fill_null(0).to_numpy(), known
