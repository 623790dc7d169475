"""Matching texts by their content, whatever was done to their spaces, case and punctuation."""

import difflib
import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text).casefold()))


def cut_passage(passage: str, openings: Sequence[str], word_counts: Sequence[float]) -> list[str] | None:
    """Split a passage into sentences of which only the first characters and a rough length are known.

    None if the passage does not hold these sentences.
    """
    if not letters(passage).startswith(letters(openings[0])):
        return None
    cuts = [0]
    places = [match.end() for match in re.finditer(r"\s+|[.!?](?=\w)", passage)]
    for opening, previous_count in zip(map(letters, openings[1:]), word_counts, strict=False):
        candidates = [
            (abs(len(passage[cuts[-1] : place].split()) - previous_count), place)
            for place in places
            if place > cuts[-1] and letters(passage[place : place + 3 * len(opening)]).startswith(opening)
        ]
        if not candidates:
            return None
        cuts.append(min(candidates)[1])
    return [passage[start:end].strip() for start, end in itertools.pairwise([*cuts, None])]


def match_areas(words: Sequence[str], areas: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs of (word, interest area) indices. A hyphenated word may have several areas, and a word none."""
    words, areas = list(map(letters, words)), list(map(letters, areas))
    matcher = difflib.SequenceMatcher(a=words, b=areas, autojunk=False)
    for kind, start, end, first, last in matcher.get_opcodes():
        if kind == "equal":
            yield from zip(range(start, end), range(first, last), strict=True)
            continue
        for word in range(start, end):
            spans = itertools.combinations(range(first, last + 1), 2)
            if span := next((span for span in spans if "".join(areas[slice(*span)]) == words[word]), None):
                yield from ((word, area) for area in range(*span))
                first = span[1]
