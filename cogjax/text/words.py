"""Where a text's words are: in its interest areas, between its spaces, or where a segmenter puts them."""

import functools
import logging
import os
import warnings
from collections.abc import Callable, Iterable

import numpy as np
import polars as pl
import regex

from cogjax_schemas.errors import CogjaxError

_KANA = r"\p{Hiragana}\p{Katakana}"
_WITHOUT_SEGMENTER = r"\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
UNSPACED_LETTER = rf"[\p{{Han}}{_KANA}\p{{Thai}}{_WITHOUT_SEGMENTER}]"
_UNSPACED_LANGUAGES = ["zh", "yue", "ja", "th", "lo", "km", "my", "bo", "dz"]
_OPENING_MARKS = regex.compile(r"[\p{Ps}\p{Pi}\p{Sc}]+")
_STRAIGHT_QUOTES = ("'", '"')
_ONLY_MARKS = regex.compile(r"[\p{P}\p{S}]+")
_FEW_SYLLABLES = regex.compile(r"\X{1,3}")


def is_unspaced(text: pl.Expr, language: pl.Expr) -> pl.Expr:
    """Whether spaces fail to mark the words. A Chinese name in an English sentence does not make it so."""
    letters = text.str.count_matches(UNSPACED_LETTER)
    expected = language.cast(pl.String).is_in(_UNSPACED_LANGUAGES).fill_null(False)
    return (letters > 0) & (expected | (3 * letters > text.str.count_matches(r"\p{L}")))


def with_words(sentences: pl.DataFrame) -> pl.DataFrame:
    """Fills the list column `words` wherever the sentence did not bring its own.

    Put end to end, a sentence's words always spell its text without the spaces.
    """
    given = sentences.get_column("words", default=pl.Series([None] * sentences.height, dtype=pl.List(str)))
    words = sentences["text"].str.extract_all(r"\S+")
    unspaced = sentences.select(is_unspaced(pl.col("text"), pl.col("language"))).to_series()
    if (to_segment := unspaced & given.is_null()).any():
        rows = zip(sentences["text"], sentences["language"], to_segment, strict=True)
        found = [_segment(text, language) if wanted else None for text, language, wanted in rows]
        words = pl.Series(found, dtype=pl.List(str)).fill_null(words)
    return sentences.with_columns(words=given.fill_null(words))


def word_spans(sentences: pl.DataFrame) -> pl.DataFrame:
    """One row per word of `with_words`: its sentence's row, and its `start` and `end` in that text."""
    counts = sentences["words"].list.len().to_numpy()
    words = sentences["words"].explode().drop_nulls()
    sentence = np.repeat(np.arange(sentences.height), counts)
    # All texts are searched at once, as one array of characters.
    spaced = sentences["text"].str.replace_all(r"\s", " ")
    characters = np.frombuffer("".join(spaced.to_list()).encode("utf-32-le"), np.uint32)
    visible = np.flatnonzero(characters != ord(" "))
    text_lengths = spaced.str.len_chars().to_numpy().astype(int)
    text_start = (np.cumsum(text_lengths) - text_lengths)[sentence]
    word_lengths = words.str.len_chars().to_numpy().astype(int)
    spelled = np.cumsum(word_lengths)
    return pl.DataFrame(
        {
            "sentence": sentence,
            "word": words,
            "start": visible[spelled - word_lengths] - text_start,
            "end": visible[spelled - 1] + 1 - text_start,
        }
    )


def lacks_segmenter(text: pl.Expr, language: pl.Expr) -> pl.Expr:
    return is_unspaced(text, language) & text.str.contains(f"[{_WITHOUT_SEGMENTER}]")


def refuse_unsegmentable(sentences: pl.DataFrame, source: str) -> None:
    """For results per word. Such scripts are cut into even pieces, which serve only for a sentence's sum."""
    if (found := sentences.filter(lacks_segmenter(pl.col("text"), pl.col("language")))).height:
        raise CogjaxError(
            f"{source}: cogjax cannot find the words of {found['text'][0][:30]!r}, as it has no segmenter "
            "for that script. Pass a table with one row per word, or predict whole sentences."
        )


def _segment(text: str, language: str | None) -> list[str]:
    cut: Callable[[str], Iterable[str]]
    if regex.search(f"[{_WITHOUT_SEGMENTER}]", text):
        cut = _FEW_SYLLABLES.findall
    elif regex.search(r"\p{Thai}", text):
        cut = _thai_segmenter()
    elif language == "ja" or (language is None and regex.search(f"[{_KANA}]", text)):
        cut = _japanese_segmenter()
    else:
        cut = _chinese_segmenter()
    words: list[str] = []
    for stretch in regex.findall(r"\P{White_Space}+", text):
        pieces = list(cut(stretch))
        # A segmenter may drop a control character, and then its pieces are not this text's words.
        words += _with_marks_attached(pieces) if "".join(pieces) == stretch else [stretch]
    return words


def _with_marks_attached(pieces: list[str]) -> list[str]:
    """Punctuation belongs to a word, as it does between spaces."""
    words: list[str] = []
    follows_opening = False
    open_quotes: set[str] = set()
    for piece in pieces:
        is_straight_quote = piece in _STRAIGHT_QUOTES
        opens = bool(_OPENING_MARKS.fullmatch(piece)) or (is_straight_quote and piece not in open_quotes)
        if is_straight_quote:
            open_quotes ^= {piece}
        closes = not opens and bool(_ONLY_MARKS.fullmatch(piece))
        if words and (follows_opening or closes):
            words[-1] += piece
        else:
            words.append(piece)
        follows_opening = opens
    return words


@functools.cache
def _chinese_segmenter() -> Callable[[str], Iterable[str]]:
    with warnings.catch_warnings(action="ignore"):  # about jieba's own source
        import jieba

    jieba.setLogLevel(logging.WARNING)
    return jieba.Tokenizer().cut


@functools.cache
def _japanese_segmenter() -> Callable[[str], Iterable[str]]:
    import ipadic
    import MeCab

    tagger = MeCab.Tagger(f"{ipadic.MECAB_ARGS} -Owakati")
    return lambda text: tagger.parse(text).split()


@functools.cache
def _thai_segmenter() -> Callable[[str], Iterable[str]]:
    os.environ.setdefault("PYTHAINLP_READ_ONLY", "1")  # or it makes a folder in the user's home
    from pythainlp.tokenize import newmm

    return newmm.segment
