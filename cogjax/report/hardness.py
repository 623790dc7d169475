"""How hard a text is, and which of its words and sentences take longest for their length."""

import numpy as np
import polars as pl

from cogjax_schemas.names import LETTER_OR_DIGIT

_LISTED_WORDS, _LISTED_SENTENCES = 15, 8
_WORDS_FOR_A_CURVE = 50  # with fewer, a curve would bend to fit the very words that stand out
_SHORTEST_SENTENCE = 5  # words; a heading of one hard word is not a hard sentence
_LEAST_WORD_EXCESS, _LEAST_SENTENCE_EXCESS = 20.0, 0.02  # in ms, and as a share
_bare = pl.col("word").str.replace_all(r"^\p{P}+|\p{P}+$", "")
_readable = pl.col("word").str.contains(LETTER_OR_DIGIT)


def difficulty(words: pl.DataFrame) -> float:
    """Milliseconds per word, which no other text changes. A mark between spaces does not count as a word."""
    return words.select(pl.col("value").sum() / _readable.sum().clip(1)).item()


def with_usual_times(words: pl.DataFrame) -> pl.DataFrame:
    """Adds `usual`: the `value` that lengths alone predict, by a regression within each language."""
    parts = []
    for own in words.with_row_index("order").partition_by("language"):
        length = _bare.str.len_chars().cast(pl.Float64)
        columns = {"intercept": pl.lit(1.0), "length": length}
        if own.height >= _WORDS_FOR_A_CURVE:
            # Starting a sentence takes time too, which would make every short one look hard.
            columns |= {"curve": length.log1p(), "share_of_sentence": 1 / pl.len().over("sentence")}
        design = own.select(**columns).to_numpy()
        slopes = np.linalg.lstsq(design, own["value"].to_numpy())[0]
        parts.append(own.with_columns(usual=(design @ slopes).clip(1)))
    return pl.concat(parts).sort("order").drop("order")


def hardest_words(words: pl.DataFrame) -> pl.DataFrame:
    """Each distinct word once, by its mean excess in ms, with the `place` where it first stands.

    Numbers are slow to read, and would fill the list of any text that has some.
    """
    spelled = words.filter(_readable, ~pl.col("word").str.contains(r"\d"))
    kinds = spelled.group_by(_bare.str.to_lowercase().alias("kind"), maintain_order=True)
    means = kinds.agg(_bare.first(), pl.col("place").first(), pl.col("value", "usual").mean(), count=pl.len())
    means = means.with_columns(excess=pl.col("value") - pl.col("usual"))
    hard = means.filter(pl.col("excess") >= _LEAST_WORD_EXCESS)
    return hard.sort("excess", descending=True, maintain_order=True).head(_LISTED_WORDS)


def hardest_sentences(words: pl.DataFrame) -> pl.DataFrame:
    """By how much longer they take than usual words of the same lengths, as a share."""
    sums = words.group_by("sentence", maintain_order=True).agg(
        pl.col("place").first(),
        pl.col("value", "usual").sum(),
        text=(pl.col("word") + pl.col("gap")).str.join("").str.strip_chars(),
        count=_readable.sum(),
    )
    sums = sums.with_columns(excess=pl.col("value") / pl.col("usual") - 1)
    hard = sums.filter(pl.col("count") >= _SHORTEST_SENTENCE, pl.col("excess") >= _LEAST_SENTENCE_EXCESS)
    hard = hard.sort("excess", descending=True, maintain_order=True)
    return hard.unique("text", keep="first", maintain_order=True).head(_LISTED_SENTENCES)
