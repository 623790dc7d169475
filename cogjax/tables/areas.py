"""From the labels of interest areas to the text that readers saw, and to its words.

An area's *piece* is its stretch of that text, with any space before it. The pieces end to end are the text.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import regex

from cogjax.text.words import UNSPACED_LETTER

_UNSPACED = regex.compile(UNSPACED_LETTER)
_FULL_WIDTH = regex.compile(r"[\u3000-\u303f\uff00-\uff65]")
_ONE_LETTER = regex.compile(r"\X")
_CLOSING = regex.compile(r"[\p{Pe}.,;:!?…%‰。，、；：！？،؛؟।॥][\p{P}\s]*")
_OPENING = regex.compile(r"[\p{Ps}¿¡]+|``")
_QUOTES = regex.compile(r"[\"“”„«»‹›]|``|''|(?<![\p{L}\d])['‘‚](?!(?:s|re|ve|ll|d|m)$)|['’](?!\p{L})")
_WORD_WITH_STOP = regex.compile(r"\w\p{P}*[.,!?]$")
_CLITIC = regex.compile(r"n['’]t|['’](?:s|re|ve|ll|d|m)")
_ELIDED = regex.compile(r"(?i)(?:[cdjlmnst]|qu|un|\w*ll)['’]")
_BEFORE_HYPHEN = regex.compile(r"\S*[\p{L}\d]-")
# These follow a hyphen that stands for the rest of a word, as in "pre- and post-war".
_CONJUNCTIONS = frozenset(
    ("and", "or", "to", "und", "oder", "bis", "bzw.", "sowie", "en", "of", "og", "och", "eller", "ja", "tai")
)


class Word(NamedTuple):
    piece: str  # with any space before it
    areas: list[int]  # by their index


def are_letters(labels: Sequence[str]) -> bool:
    """Whether each area is one letter. In a script without spaces, one character can well be a word."""
    filled = [label for label in labels if label]
    if len(filled) < 4 or any(len(label) > 1 and not _ONE_LETTER.fullmatch(label) for label in filled):
        return False
    return sum(map(str.isalpha, filled)) > len(filled) / 2 and not _UNSPACED.search("".join(filled))


def are_cut_at_spaces(labels: Collection[str]) -> bool:
    """If stops share their word's area, then an ellipsis with an area of its own stood apart."""
    return "." not in labels and "," not in labels and any(map(_WORD_WITH_STOP.search, labels))


def spell(labels: Sequence[str], language: str | None, *, cut_at_spaces: bool) -> list[str]:
    """The pieces, spaced as the script would have it."""
    if are_letters(labels):
        return [" " if label in ("", "_") else label for label in labels]
    whole = "".join(labels)
    unspaced = len(_UNSPACED.findall(whole)) > sum(map(str.isalpha, whole)) / 3
    apart = ("...", "…", "%") if cut_at_spaces else ()
    pieces: list[str] = []
    previous, previous_opens, in_quote = "", True, False
    for label in labels:
        if not unspaced and not previous_opens and label.isalnum() and previous[-1:].isalnum():
            pieces.append(" " + label)  # by far the most common case
            previous = label
            continue
        if label == "." and previous.endswith(".") and previous != ".":
            pieces.append("")  # Data Viewer's label for an area without text
            continue
        opens = closes = False
        if label and not label[0].isalnum() and label not in apart:
            opens, closes = _sides(label, in_quote, language)
        if unspaced:
            joined = not (_is_spaced_script(previous[-1:]) and _is_spaced_script(label[:1])) or closes
        else:
            joined = closes or _continues(previous, label, language)
        pieces.append(label if label and (previous_opens or joined) else " " + label)
        previous, previous_opens = label, opens
        if not label.isalnum() and len(_QUOTES.findall(label)) % 2:
            in_quote = not in_quote
    return pieces


def _is_spaced_script(character: str) -> bool:
    return character.isalnum() and not _UNSPACED.match(character) and not _FULL_WIDTH.match(character)


def _sides(label: str, in_quote: bool, language: str | None) -> tuple[bool, bool]:
    """Whether an area of punctuation leans on the next word, and whether on the one before."""
    if language == "fr" and label in ("«", "»", ";", ":", "!", "?", "%"):
        return False, False  # French sets these apart
    if _OPENING.fullmatch(label) or (language == "en" and label in ("$", "£")):
        return True, False
    if _QUOTES.fullmatch(label):
        closes = in_quote or label in ("’", "''") or (label == "”" and language not in ("fi", "sv"))
        return not closes, closes
    return False, bool(_CLOSING.fullmatch(label))


def _continues(previous: str, label: str, language: str | None) -> bool:
    """Whether two areas are parts of what is written as one word."""
    if previous.endswith("-"):
        return bool(_BEFORE_HYPHEN.fullmatch(previous)) and label[:1].isalnum() and label not in _CONJUNCTIONS
    if previous.endswith(("'", "’")) and language in ("fr", "it", "ca"):
        return bool(_ELIDED.fullmatch(previous))
    return language in ("en", None) and not label.isalnum() and bool(_CLITIC.fullmatch(label))


def respell(labels: Sequence[str], text: str, cut_short: Collection[int] = ()) -> list[str] | None:
    """The pieces of a known text, or None if the labels are not its words.

    Labels may lack case and punctuation, and those at the indices `cut_short` their ends.
    """
    places = [place for place, character in enumerate(text) if character.isalnum()]
    letters = "".join(text[place].lower()[0] for place in places)
    starts: dict[int, int] = {}
    cursor, may_skip = 0, False
    for index, label in enumerate(labels):
        if wanted := "".join(character.lower()[0] for character in label if character.isalnum()):
            found = _find(letters, wanted, cursor, may_skip, text, places)
            if found is None:
                return None
            starts[index] = _piece_start(text, places[found - 1] + 1, places[found]) if found else 0
            cursor, may_skip = found + len(wanted), index in cut_short
    if not starts or cursor < len(letters) and not may_skip:
        return None
    ends = dict(zip(starts, [*list(starts.values())[1:], len(text)], strict=True))
    return [text[starts[index] : ends[index]] if index in starts else "" for index in range(len(labels))]


def _find(letters: str, wanted: str, cursor: int, may_skip: bool, text: str, places: list[int]) -> int | None:
    if not may_skip:
        return cursor if letters.startswith(wanted, cursor) else None
    # What a label lost may contain the next one's letters, but hardly as the start of a word.
    while (cursor := letters.find(wanted, cursor)) >= 0:
        if not text[places[cursor] - 1].isalnum() or _UNSPACED.match(wanted):
            return cursor
        cursor += 1
    return None


def _piece_start(text: str, after_letter: int, next_letter: int) -> int:
    """Punctuation between two words goes with the first, except what follows the last space or opens."""
    between = text[after_letter:next_letter]
    if " " in between:
        return after_letter + between.rindex(" ")
    return after_letter + len(between.rstrip("“‘「『《（("))


def words_of(labels: Sequence[str], pieces: Sequence[str]) -> list[Word]:
    """An area of several words is in each. Letters, punctuation and blanks are among their word's areas."""
    by_letter = are_letters(labels)
    words: list[Word] = []
    waiting: list[int] = []  # blank areas, which count with the word after them
    space, last_is_mark = "", False
    for index, piece in enumerate(pieces):
        if not piece.strip():
            space = space or piece
            (words[-1].areas if words and labels[index] and not piece else waiting).append(index)
            continue
        for token in regex.findall(r" ?[^ ]+", space + piece) if " " in piece[1:] else [space + piece]:
            is_mark = not token[-1].isalnum() and not any(map(str.isalnum, token))
            opens = is_mark and _OPENING.fullmatch(token) or token in ("“", "‘")
            if words and token[0] != " " and (by_letter or last_is_mark or is_mark and not opens):
                words[-1] = Word(words[-1].piece + token, [*words[-1].areas, index])
                last_is_mark = last_is_mark and is_mark
            else:
                words.append(
                    Word(" " + token.strip() if token[0] == " " else token.strip(), [*waiting, index])
                )
                last_is_mark = is_mark
            space, waiting = "", []
    if words:
        words[-1].areas.extend(waiting)
    return words
