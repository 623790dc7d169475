"""What can be known about a word. Each source of facts gives one row per word, whatever it draws on."""

import enum
from typing import Protocol

import polars as pl

from cogjax_schemas.names import LETTER_OR_DIGIT


class Fact(enum.StrEnum):
    """What a model uses where it is known, and does without elsewhere."""

    CONTEXT = "context"
    FREQUENCY = "frequency"
    SURPRISAL = "surprisal"


class Source(Protocol):
    def __call__(self, sentences: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
        """The two parts of a `WordTable`. `words` also has the facts of the sources before this one."""


_STEM_LETTERS = 5
_WIDE = r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]"
_WORDS_TO_COME = 8  # in a sentence that goes on, whatever really follows
_form = pl.col("form")


def counts(sentences: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """What the spelling and the place in the sentence show."""
    spellings = words.select(_form.unique()).with_columns(
        characters=_form.str.len_chars(),
        # In columns of print: a vowel sign takes none, and a Chinese character two.
        width=_form.str.count_matches(r"\P{Mn}") + _form.str.count_matches(_WIDE),
        marks=_form.str.count_matches(r"\W"),
        digits=_form.str.count_matches(r"\d"),
        capitals=_form.str.count_matches(r"\p{Lu}"),
        capitalized=_form.str.contains(r"^\W*\p{Lu}"),
        hyphenated=_form.str.contains("-", literal=True),
        readable=_form.str.contains(LETTER_OR_DIGIT),
    )
    facts = words.select("sentence", "form").join(spellings, "form", "left", maintain_order="left")
    lengths = sentences["words"].list.len().cast(pl.Int64)
    goes_on = sentences.get_column("goes_on", default=pl.repeat(False, sentences.height, eager=True))
    places = pl.DataFrame({"first_row": lengths.cum_sum() - lengths, "shown": lengths, "goes_on": goes_on})
    facts = facts.hstack(places[words["sentence"]])
    facts = facts.with_columns(position=pl.int_range(pl.len()) - pl.col("first_row"))
    last_readable = pl.when("readable").then("position").max().over("sentence")
    facts = facts.with_columns(
        sentence_length=pl.col("shown") + _WORDS_TO_COME * pl.col("goes_on"),
        has_next=pl.col("position") + 1 < pl.col("shown"),
        closes=pl.col("position").eq_missing(last_readable) & ~pl.col("goes_on"),
    )
    return facts.drop("sentence", "form", *places.columns).cast(pl.Float64)


def context(sentences: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """A word's place in its text, whose sentences come in reading order."""
    text = ("language", "text_id")
    places = sentences.with_columns(row=pl.int_range(pl.len())).select(
        text=pl.col("row").first().over(text),
        earlier_sentences=pl.int_range(pl.len()).over(text),
        text_length=pl.len().over(text),
        text_order=sentences.get_column("text_order", default=None),
    )
    stem = _form.str.to_lowercase().str.replace_all(r"\W", "").str.head(_STEM_LETTERS)
    facts = places[words["sentence"]].with_columns(words["form"])
    facts = facts.with_columns(
        earlier_words=pl.int_range(pl.len()).over("text"),
        is_new=pl.struct("text", stem).is_first_distinct(),
    )
    return facts.drop("text", "form").cast(pl.Float64)


def given_surprisal(sentences: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """The values that came with the words, if any did."""
    if "surprisal" not in sentences.columns:
        return pl.select(surprisal=pl.repeat(None, words.height, dtype=pl.Float64))
    unknown = pl.lit(None, pl.Float64).repeat_by(pl.col("words").list.len())
    return sentences.select(pl.col("surprisal").fill_null(unknown).explode().cast(pl.Float64))


def has_surprisal(sentences: pl.DataFrame) -> bool:
    return "surprisal" in sentences.columns and sentences["surprisal"].list.drop_nulls().list.len().sum() > 0
