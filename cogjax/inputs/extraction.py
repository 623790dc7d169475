"""From a word table to each word's inputs and states, a part at a time."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import polars as pl

from cogjax.inputs import facts
from cogjax.inputs.facts import Fact, Source
from cogjax.inputs.frequency import frequency
from cogjax.inputs.named import INPUTS, facts_of, needs
from cogjax.inputs.surprisal import Surprisal
from cogjax.model.spans import TooLongError
from cogjax.text.word_table import WordTable

_WORDS_AT_ONCE = 20_000  # bounds the states in memory
Encode = Callable[[pl.DataFrame, pl.DataFrame], tuple[pl.DataFrame, np.ndarray]]


@dataclasses.dataclass(frozen=True)
class WordInputs:
    """Some sentences of a word table, with all that is known about their words."""

    sentence_rows: np.ndarray  # in the whole table
    word_rows: np.ndarray
    texts: pl.Series  # as the models read them
    starts: np.ndarray  # of each sentence, among these words
    facts: pl.DataFrame
    names: tuple[str, ...]
    values: np.ndarray  # (words, names), 0 where a fact is not known
    states: np.ndarray  # (words, size), with size 0 if no encoder ran
    known: dict[Fact, np.ndarray]  # for each word, whether it has all the inputs that need the fact

    def columns(self, names: Sequence[str]) -> np.ndarray:
        if tuple(names) == self.names:
            return self.values  # without a copy
        return self.values[:, [self.names.index(name) for name in names]]

    def per_sentence(self, values: np.ndarray) -> np.ndarray:
        """Sums, from one row per word to one per sentence."""
        return np.add.reduceat(values, self.starts)

    def sizes(self) -> np.ndarray:
        return np.diff(self.starts, append=len(self.word_rows))

    def per_word(self, values: np.ndarray) -> np.ndarray:
        """Each sentence's value, once for each of its words."""
        return np.repeat(values, self.sizes())

    def only(self, chosen: np.ndarray) -> "WordInputs":
        """Just the sentences that `chosen` marks, among those of the whole table."""
        kept = chosen[self.sentence_rows]
        if kept.all():
            return self
        words, sizes = self.per_word(kept), self.sizes()[kept]
        return WordInputs(
            sentence_rows=self.sentence_rows[kept],
            word_rows=self.word_rows[words],
            texts=self.texts.filter(kept),
            starts=np.cumsum(sizes) - sizes,
            facts=self.facts.filter(words),
            names=self.names,
            values=self.values[words],
            states=self.states[words],
            known={fact: known[words] for fact, known in self.known.items()},
        )

    def subwords(self) -> np.ndarray:
        """Per sentence, with <s> and </s>. 0 if no encoder was used."""
        if "subwords" not in self.facts.columns:
            return np.zeros(len(self.starts))
        return self.per_sentence(self.facts["subwords"].to_numpy()) + 2


@dataclasses.dataclass(frozen=True)
class Extractor:
    names: tuple[str, ...]  # of the inputs
    encoder: Encode | None = None
    language_model: Surprisal | None = None

    def extract(self, sentences: pl.DataFrame, *, in_context: bool) -> Iterator[WordInputs]:
        """`sentences` are as for `WordTable.of`. For context they have a `text_id`, and are in order."""
        table = WordTable.of(sentences)
        words = table.words
        for source in self._sources(in_context):
            words = words.hstack(source(table.sentences, words))
        starts = np.concatenate([[0], np.cumsum(table.sizes())])
        cuts = np.unique(starts[:-1] // _WORDS_AT_ONCE, return_index=True)[1]
        for first, end in itertools.pairwise([*cuts.tolist(), sentences.height]):
            own_words = words[int(starts[first]) : int(starts[end])]
            try:
                own_words, states = self._encoded(table.sentences[first:end], own_words, first)
            except TooLongError as error:
                error.index += first
                raise
            values, known = _evaluated(self.names, own_words)
            yield WordInputs(
                sentence_rows=np.arange(first, end),
                word_rows=np.arange(starts[first], starts[end]),
                texts=table.sentences["text"][first:end],
                starts=starts[first:end] - starts[first],
                facts=own_words,
                names=self.names,
                values=values,
                states=states,
                known=known,
            )

    def _sources(self, in_context: bool) -> list[Source]:
        sources: list[Source] = [facts.counts]
        if Fact.FREQUENCY in facts_of(self.names):
            sources.append(frequency)
        if self.language_model:
            sources.append(self.language_model.source(in_context=in_context))
        else:
            sources.append(facts.given_surprisal)
        if in_context:
            sources.append(facts.context)
        return sources

    def _encoded(
        self, sentences: pl.DataFrame, words: pl.DataFrame, first_row: int
    ) -> tuple[pl.DataFrame, np.ndarray]:
        if not self.encoder:
            return words, np.empty((words.height, 0), np.float32)
        subwords, states = self.encoder(sentences, words.with_columns(pl.col("sentence") - first_row))
        return words.hstack(subwords), states


def identity(language_model: Surprisal) -> dict[str, str]:
    """What a run records of it."""
    return {"name": language_model.model.name, "revision": language_model.model.revision}


def _evaluated(names: Sequence[str], words: pl.DataFrame) -> tuple[np.ndarray, dict[Fact, np.ndarray]]:
    """An input is null where one of its facts is, or where their source was not asked."""
    known = {fact: np.zeros(words.height, bool) for fact in Fact}
    if not names:
        return np.empty((words.height, 0)), known
    computable = [name for name in names if set(INPUTS[name].meta.root_names()) <= set(words.columns)]
    columns = {name: INPUTS[name] if name in computable else pl.lit(None) for name in names}
    table = words.lazy().with_columns(**columns).select(names).cast(pl.Float64).collect()
    for fact in Fact:
        if dependent := [name for name in computable if needs(name) == {fact}]:
            has_all = pl.all_horizontal(pl.col(dependent).is_not_null())
            known[fact] = table.select(has_all).to_series().to_numpy()
    return table.fill_null(0).to_numpy(), known
