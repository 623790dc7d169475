"""The sentences of one version of a text, for each kind of report."""

import bisect
import collections
import dataclasses
import itertools
import re
import unicodedata
from collections.abc import Collection, Sequence

from cogjax.tables import areas
from cogjax.tables.versions import Slot, Version
from cogjax.text.alignment import cut_passage
from cogjax.text.segmenting import STOP, split_sentences

LACKS_WORDS = "of sentences in which the word numbers skip a word"
SHARES_AREA = "of sentences that share an interest area with another sentence"
BREAKS_OFF = "of sentences that break off at the start or the end of their trial, unless you pass --as-is"
_TYPED = str.maketrans("‘’“”–—", "''\"\"--")


@dataclasses.dataclass
class Sentence:
    number: int  # in the file, or counted
    text: str
    words: list[str]  # none, if the report is by sentence
    slots: dict[Slot, list[int]]  # with the indices of each area's words
    flaw: str | None = None  # why its rows cannot be used

    @property
    def content(self) -> str:
        """Spaces depend on how the interest areas were drawn. Case and punctuation may be the experiment."""
        return _untypeset("".join(self.text.split()))

    def has_words_of(self, other: "Sentence") -> bool:
        return self.words == other.words or _untypeset(" ".join(self.words)) == _untypeset(
            " ".join(other.words)
        )


def _untypeset(text: str) -> str:
    """A word processor may have curled the quotation marks in one list of the stimuli, and not in another."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_TYPED)


def as_given(version: Version) -> list[Sentence]:
    return [Sentence(slot[0], text, [], {slot: []}) for slot, text in version.content.items()]


def from_words(version: Version, numbered: bool, pieces: dict[Slot, str] | None = None) -> list[Sentence]:
    """`numbered` says that the file's sentence_id marks every sentence. `pieces` come from a known text."""
    sentences: list[Sentence] = []
    cut_at_spaces = areas.are_cut_at_spaces(version.content.values())
    for number, group in itertools.groupby(version.content, lambda slot: slot[0]):
        slots = list(group)
        labels = [version.content[slot] for slot in slots]
        spelled = [pieces[slot] for slot in slots] if pieces else None
        if not spelled and number in version.stated:
            spelled = areas.respell(labels, version.stated[number])
        spelled = spelled or areas.spell(labels, version.language, cut_at_spaces=cut_at_spaces)
        words = areas.words_of(labels, spelled)
        for part in [words] if numbered else _split(words, version.language):
            if part:
                sentences.append(_sentence(number if numbered else len(sentences) + 1, part, slots))
    for first, second in itertools.pairwise(sentences):
        if not first.slots.keys().isdisjoint(second.slots):
            first.flaw = second.flaw = SHARES_AREA
    return sentences


def _split(words: list[areas.Word], language: str | None) -> list[list[areas.Word]]:
    """A word belongs to the sentence in which it starts."""
    texts = split_sentences("".join(word.piece for word in words).strip(), language)
    ends = itertools.accumulate(len(text.replace(" ", "")) for text in texts)
    starts = [0, *itertools.accumulate(len(word.piece.strip()) for word in words)]
    cuts = [0, *(bisect.bisect_left(starts, end) for end in ends)]
    return [words[start:end] for start, end in itertools.pairwise(cuts)]


def _sentence(number: int, words: list[areas.Word], slots: list[Slot]) -> Sentence:
    places = collections.defaultdict(list)
    for place, word in enumerate(words):
        for area in dict.fromkeys(word.areas):
            places[slots[area]].append(place)
    text = "".join(word.piece for word in words).strip()
    return Sentence(number, text, [word.piece.strip() for word in words], dict(places))


def flag_gaps(
    version: Version, sentences: list[Sentence], numbered: bool, last_numbers: Collection[int]
) -> Slot | None:
    """Marks the sentences beside a skipped word number, and returns the first slot after such a gap.

    `last_numbers` are those with which texts end, as the count may run on from one text to the next.
    """
    home = {slot: sentence for sentence in sentences for slot in sentence.slots}
    slots = [slot for slot in version.content if slot in home]
    first_gap = None
    for before, slot in zip([None, *slots], slots, strict=False):
        if before is None or before[0] != slot[0] and slot[1] <= before[1]:
            starts_late = slot[1] % 100 > 1 and slot[1] - 1 not in last_numbers
            follows_sentences = numbered and slot[0] > 1 and not home[slot].text[0].islower()
            beside = [slot] if starts_late and not follows_sentences else []
        elif slot[1] - before[1] <= 1:
            beside = []
        elif numbered and before[0] != slot[0]:
            # Whole sentences may be missing, which harms neither neighbour.
            beside = [slot] if home[slot].text[0].islower() else []
            beside += [] if re.search(STOP, home[before].text) else [before]
        else:
            beside = [before, slot]
        for neighbour in beside:
            home[neighbour].flaw = LACKS_WORDS
            first_gap = first_gap or slot
    return first_gap


def flag_fragments(found: list[list[Sentence]]) -> None:
    """Marks where passages stop mid-sentence, and go on. Not if all of them lack a last stop."""
    passages = [sentences for sentences in found if len(sentences) > 1]
    ends = [sentences[-1] for sentences in passages if re.search(r"[\w,]$", sentences[-1].text)]
    starts = [
        first for first, second, *_ in passages if first.words[0].islower() and second.text[0].isupper()
    ]
    if ends and (starts or len(ends) < len(passages)):
        for sentence in ends + starts:
            sentence.flaw = sentence.flaw or BREAKS_OFF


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
    texts = zip(version.content, fitting.pop(), strict=True)
    return [Sentence(slot[0], text, [], {slot: []}) for slot, text in texts]
