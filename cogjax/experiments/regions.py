"""The sentences and words of each version of an item, and the regions that the words lie in."""

import polars as pl
import regex

from cogjax.text.segmenting import split_sentences
from cogjax.text.words import UNSPACED_LETTER, with_words
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import LETTER_OR_DIGIT, ROW

CRITICAL, SPILLOVER, SENTENCE = REGIONS = ("critical", "spillover", "sentence")
SPILLOVER_WORDS = 2
_READABLE = regex.compile(LETTER_OR_DIGIT)


def sentences_of(items: pl.DataFrame, source: str) -> pl.DataFrame:
    """One row per sentence, with its `words`. `text_id` is the index of its version."""
    split = [split_sentences(text, language) for text, language in items["text", "language"].rows()]
    sentences = items.with_columns(text_id=pl.int_range(pl.len()), text=pl.Series(split)).explode("text")
    characters = pl.col("text").str.count_matches(r"\S").cast(pl.Int64)
    earlier = (characters.cum_sum() - characters).over("text_id")
    sentences = with_words(sentences.with_columns(pl.col("start", "end") - earlier))
    words = [
        _divided_at(own, start, end, f"{source}, row {row}")
        for own, start, end, row in sentences["words", "start", "end", ROW].rows()
    ]
    return sentences.with_columns(words=pl.Series(words))


def _divided_at(words: list[str], start: int, end: int, place: str) -> list[str]:
    """Punctuation stays with its word. Where no spaces mark the words, a bracket overrules the segmenter."""
    divided, offset = [], 0
    for word in words:
        first, last = (min(max(edge - offset, 0), len(word)) for edge in (start, end))
        offset += len(word)
        if first == last:
            divided.append(word)
            continue
        cuts = [
            cut for cut, outside in ((first, word[:first]), (last, word[last:])) if _READABLE.search(outside)
        ]
        if not all(regex.search(UNSPACED_LETTER, word[cut - 1 : cut + 1]) for cut in cuts):
            raise CogjaxError(f"{place} has a bracket inside the word {word!r}. A region is whole words.")
        divided += [word[begin:stop] for begin, stop in zip([0, *cuts], [*cuts, len(word)], strict=True)]
    return divided


def words_of(sentences: pl.DataFrame) -> pl.DataFrame:
    """One row per word, with its sentence's `row`, its `position` there, and a flag for each region.

    An item's spillover has equally many words in all conditions, so it is shorter where one of them ends.
    """
    words = sentences.select(
        *("item", "condition", "text_id", "start", "end"),
        row=pl.int_range(pl.len()),
        position=pl.int_ranges(pl.col("words").list.len()),
        word="words",
    ).explode("position", "word")
    length = pl.col("word").str.len_chars().cast(pl.Int64)
    spelled = length.cum_sum().over("row")
    follows = spelled - length >= pl.col("end")
    words = words.with_columns(((spelled > pl.col("start")) & ~follows).alias(CRITICAL), follows=follows)
    words = words.with_columns(distance=pl.col("follows").cum_sum().over("text_id"))
    words = words.with_columns(room=pl.col("distance").max().over("text_id"))
    reach = pl.col("room").min().over("item").clip(upper_bound=SPILLOVER_WORDS)
    return words.select(
        *("item", "condition", "row", "position", "word", CRITICAL),
        pl.col("distance").is_between(1, reach).alias(SPILLOVER),
        pl.col(CRITICAL).any().over("row").alias(SENTENCE),
    )
