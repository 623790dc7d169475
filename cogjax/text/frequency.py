"""How common a word is, by wordfreq's lists."""

import functools
import logging

import wordfreq

LOWEST_ZIPF, SHORT_LISTS_END = 1.0, 3.0
_WORD_LISTS = {"no": "nb", "bs": "sh", "hr": "sh", "sr": "sh", "tl": "fil"}

# wordfreq segments Chinese with jieba, which reports its loading at a level that it sets for itself.
logging.getLogger("jieba").addFilter(lambda record: record.levelno >= logging.WARNING)


@functools.cache
def has_word_list(language: str) -> bool:
    # Asked for a language that it lacks, wordfreq answers in the nearest one it has.
    return _WORD_LISTS.get(language, language) in wordfreq.available_languages()


def has_long_list(language: str) -> bool:
    """A long list ends at LOWEST_ZIPF, and a short one at SHORT_LISTS_END."""
    return _WORD_LISTS.get(language, language) in wordfreq.available_languages("large")


@functools.lru_cache(maxsize=100_000)
def zipf(word: str, language: str) -> float:
    return wordfreq.zipf_frequency(word, _WORD_LISTS.get(language, language), minimum=LOWEST_ZIPF)
