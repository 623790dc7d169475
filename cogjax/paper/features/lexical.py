"""The length and frequency features, from a sentence's words."""

import statistics
import unicodedata

import regex

from cogjax.text.frequency import zipf

_RARE_BELOW = 4
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")
_LONGEST_PLAUSIBLE_MEAN = 4  # characters per word, in those scripts


def spaced_words(text: str) -> list[str] | None:
    """None if spaces do not separate this text's words."""
    words = unicodedata.normalize("NFC", text).split()
    unspaced = len(_UNSPACED.findall(text))
    if 2 * unspaced > sum(map(len, words)) and (
        len(words) == 1 or unspaced > _LONGEST_PLAUSIBLE_MEAN * len(words)
    ):
        return None
    return words


def length_features(words: list[str]) -> dict[str, float]:
    return {"sentence_length": len(words), "word_length": statistics.fmean(map(len, words))}


def frequency_features(words: list[str], language: str) -> dict[str, float]:
    """Empty if there are only marks: a bare dash is not a rare word."""
    values = [zipf(word, language) for word in words if any(map(str.isalnum, word))]
    if not values:
        return {}
    return {
        "word_frequency": statistics.fmean(values),
        "low_frequency_words": sum(value < _RARE_BELOW for value in values),
    }
