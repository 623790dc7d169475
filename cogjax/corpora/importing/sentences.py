"""The sentences of one version of a text, for each kind of report."""

import itertools
from collections.abc import Sequence

from cogjax.corpora.alignment import cut_passage
from cogjax.corpora.importing.identity import Sentence
from cogjax.corpora.importing.versions import Version
from cogjax.corpora.segmenting import sentence_numbers


def as_given(version: Version) -> list[Sentence]:
    return [Sentence(slot[0], text, [slot]) for slot, text in version.content.items()]


def from_words(version: Version, numbered: bool) -> list[Sentence]:
    slots, words = list(version.content), list(version.content.values())
    numbers = [slot[0] for slot in slots] if numbered else sentence_numbers(words, version.language)
    sentences = []
    for number, group in itertools.groupby(zip(numbers, slots, strict=True), lambda pair: pair[0]):
        members = [slot for _, slot in group]
        if text := " ".join(filter(None, map(version.content.get, members))):
            sentences.append(Sentence(number, text, members))
    return sentences


def from_openings(version: Version, word_counts: Sequence[float], passages: Sequence[str]) -> list[Sentence]:
    """popEye keeps only a sentence's first characters. Empty unless exactly one passage fits them."""
    cuts = (cut_passage(passage, list(version.content.values()), word_counts) for passage in passages)
    # A cut far from the reported length means that the trial lacks sentences, or that the passage is another.
    fitting = {
        tuple(cut)
        for cut in cuts
        if cut
        and all(not n or len(text.split()) <= 1.5 * n + 2 for text, n in zip(cut, word_counts, strict=True))
    }
    if len(fitting) != 1:
        return []
    return [
        Sentence(slot[0], text, [slot]) for slot, text in zip(version.content, fitting.pop(), strict=True)
    ]
