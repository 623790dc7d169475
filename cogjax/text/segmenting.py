"""Running text to sentences."""

import itertools
import re

import polars as pl
import regex

# Direction marks, soft hyphens and the like. The two joiners stay, because they change how a word looks.
# A terminal's colour codes come first, as they start with a control character.
_INVISIBLE = r"\x1b\[[\d;]*m|[\p{Cf}\p{Cc}--[\s\u200c\u200d]]"
STOP = r"[.!?…。！？．؟।॥։።။។៕][\s\"'”“’‘»«›‹」』)）\]]*$"  # at the end of a sentence, with any closing marks

_SPACE_OR_VISIBLE = regex.compile(r"(?P<space>\s[\s\p{Cf}]*)|[^\p{Cf}]")
_CONTEXT = 500  # characters before a stop, which keeps the time linear
_ENCLOSING = re.compile(r"[\"“”„«»‹›「」『』《》()（）\[\]]|(?<!\w)['‘’‚]|['‘’](?!\w)")
_OPENING = "“‘„‚«‹「『《(（["
_UNSPACED_STOP = re.compile(r"(?:[。！？។៕]|(?<![\dA-ZＡ-Ｚ])．|……(?=[”」』]))[。！？…”’」』》）]*")
# The library's abbreviations include ordinary words, and it takes a number after a stop for part of a list.
_BEFORE_A_NUMBER = re.compile(r"(?<=[^\W\d_]{7})\. (?=\d)")
_BEFORE_A_SHORT_WORD = re.compile(r"(?<!\S)([^\W\d_]{3,})\. (?=(\w\w)\b\S* (\w))")
# What the library cuts after, or before, in the middle of a sentence.
_ERA = re.compile(r"(?:\b(?:[^\W\d_]\.){2,}|\b[ej]Kr\.)$")
_LABEL_ALONE = re.compile(r"(?:\d{1,3}|[IVX]+|[A-Z])\.")
_ABBREVIATION = re.compile(r"(?<!\w)(?:Ms|St|approx|Mme|Mlle|bl\.a|f\.eks|डॉ)\.$")
_BEFORE_ITS_NUMBER = re.compile(r"(?i)\b(?:kl|klo|ca|nr|kr|kap|pp?|vol|art|godz)\.$")
_GERMAN_DATE = re.compile(
    r"(?:Jahrhundert|Jahrtausend|Jh\b|Januar|Februar|März|April|Mai|Ju[nl]i|August|\w+[mo]ber)s?\b"
)
_SPEECH_TAG = re.compile(r"(?:I|[A-Z]\w+) (?:said|asked|cried|shouted|replied|whispered|called|yelled)[.,]")
_FRENCH_TITLE = re.compile(r"\bMM?\.$")
_TURKISH_ORDINAL = re.compile(r"(?<!\S)(?:\d{1,2}|[IVX]+)\.$")
_GERMAN_ORDINAL = re.compile(
    r"(?i)\b(?:[aiu]m|vom|zu[mr]|beim|ins|d(?:e[mnrs]|ie|as)|(?:[dkms]?ein|ihr|unser|jed|dies)(?:e[mnrs]?)?"
    r"|\d+\. (?:und|bis|oder)) (?:\d{1,3}|[IVX]+)\.$"
)
# German nouns have capitals, so only the word before a number shows that it is an ordinal. That rule
# hardly ever fits another language. A Turkish sentence ends with its verb.
_NO_END_AFTER = {
    **dict.fromkeys([None, "de", "lb", "gsw"], _GERMAN_ORDINAL),
    "fr": _FRENCH_TITLE,
    "tr": _TURKISH_ORDINAL,
}


def tidied(cells: pl.Expr) -> pl.Expr:
    """Text as a reader sees it, however its accents and spaces are encoded. Null if blank."""
    return (
        cells.cast(pl.String)
        .str.replace_all(_INVISIBLE, "")
        .str.normalize("NFC")
        .str.replace_all(r"\s{2,}|[^\S ]", " ")
        .str.strip_chars()
        .replace("", None)
    )


def split_sentences(text: str, language: str | None) -> list[str]:
    """Sentences end inside quotations and brackets too. Only the spaces between them are lost."""
    if text.isprintable() and "  " not in text:
        cuts = _cuts(text, language)
    else:  # the rules expect single spaces, and nothing invisible
        pieces = list(_SPACE_OR_VISIBLE.finditer(text))
        plain = "".join(" " if piece["space"] else piece[0] for piece in pieces)
        cuts = [pieces[cut].start() for cut in _cuts(plain, language)]
    return [text[start:end].strip() for start, end in itertools.pairwise([0, *cuts, None])]


def _cuts(text: str, language: str | None) -> list[int]:
    cuts = [0]
    for cut in sorted(_possible_starts(text, language)):
        before = text[max(cuts[-1], cut - _CONTEXT) : cut].strip()
        after = text[cut : cut + 30].lstrip(" \"'" + _OPENING)
        both_have_words = any(map(str.isalnum, before)) and any(map(str.isalnum, after))
        if both_have_words and not _runs_on(before, after, language):
            cuts.append(cut)
    return cuts[1:]


def _possible_starts(text: str, language: str | None) -> set[int]:
    import sentencex

    # The library never ends a sentence between quotation marks, so it does not get to see them.
    # Given no language, it still knows each script's full stop, and uses English abbreviations.
    bare = _ENCLOSING.sub(" ", text)
    found = sentencex.get_sentence_boundaries(language or "en", bare)
    starts = {_with_opening_marks(text, sentence["start_index"]) for sentence in found[1:]}
    starts |= {match.end() for match in _BEFORE_A_NUMBER.finditer(text)}
    for match in _BEFORE_A_SHORT_WORD.finditer(text):
        word, short_word, next_letter = match.groups()
        if word.islower() and short_word.istitle() and next_letter.islower():
            starts.add(match.end())
    starts |= {_after_closing_quote(text, match.end()) for match in _UNSPACED_STOP.finditer(text)}
    return starts - {0}


def _with_opening_marks(text: str, start: int) -> int:
    """Where the sentence starts whose first letter is at `start`. 0 if that is in the middle of a word."""
    while start and text[start - 1] != " " and _ENCLOSING.fullmatch(text[start - 1]):
        start -= 1
    if text[max(start - 3, 0) : start] in (" « ", " “ ", " ( "):
        return start - 2
    return start if start and text[start - 1] in " ।॥။" else 0


def _after_closing_quote(text: str, end: int) -> int:
    closes = text[end : end + 1] == '"' and text.count('"', max(end - 2000, 0), end) % 2 == 1
    return end + closes


def _runs_on(before: str, after: str, language: str | None) -> bool:
    if after[0].islower() and not before.islower():
        return True
    if before[-1] in "」』" and after.startswith(("と", "って")):  # the quotation is part of the sentence
        return True
    ending = before[-30:]
    if ending.endswith(('!"', '?"', "!”", "?”")) and _SPEECH_TAG.match(after):
        return True
    if _LABEL_ALONE.fullmatch(before) or after[0].isdecimal() and _ERA.search(ending):
        return True
    if after[0].isdecimal() and _BEFORE_ITS_NUMBER.search(ending):
        return True
    if language in ("de", None) and re.search(r"\b\d\d?\.$", ending) and _GERMAN_DATE.match(after):
        return True
    own_rule = _NO_END_AFTER.get(language)
    return bool(_ABBREVIATION.search(ending) or own_rule and own_rule.search(ending))
