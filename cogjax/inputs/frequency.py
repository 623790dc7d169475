"""Each word's Zipf frequency, from a word list where that has it and estimated elsewhere.

The estimates' constants come from `benchmarks/frequency.py`, which fits them to languages with long lists.
"""

import polars as pl

from cogjax.text.frequency import LOWEST_ZIPF, SHORT_LISTS_END, has_long_list, has_word_list, zipf

_MARKS_ZIPF = 7.0  # a bare dash or a danda is as familiar as the commonest words
_RARE_WORD_ZIPF = 2.14  # the mean of the words that a short list would lack
# The intercept, and the slopes of the subwords' log probability, their number and the word's log width.
_ANY_WORD = (8.832, 0.154, 0.58, -1.123)
_RARE_WORD = (3.306, 0.015, -0.008, -0.269)


def frequency(sentences: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """`listed_zipf` is the lowest value for a word that is not listed, and `zipf` the mean of such words.

    Both are null where the language is not given or has no word list.
    """
    keyed = words.select("form", "readable", language=sentences["language"].gather(words["sentence"]))
    listed = [code for code in keyed["language"].drop_nulls().unique() if has_word_list(code)]
    distinct = keyed.filter(pl.col("language").is_in(listed)).unique(["form", "language"])
    values = [zipf(word, code) if readable else _MARKS_ZIPF for word, readable, code in distinct.rows()]
    short_lists = [code for code in listed if not has_long_list(code)]
    keyed = keyed.join(
        distinct.select("form", "language", listed_zipf=pl.Series(values, dtype=pl.Float64)),
        ["form", "language"],
        "left",
        maintain_order="left",
    )
    is_unlisted = pl.col("listed_zipf") <= LOWEST_ZIPF
    is_below_short_list = is_unlisted & pl.col("language").is_in(short_lists)
    return keyed.select(
        "listed_zipf",
        zipf=pl.when(is_below_short_list).then(_RARE_WORD_ZIPF).otherwise("listed_zipf"),
        zipf_is_estimated=pl.when(pl.col("language").is_not_null()).then(is_unlisted.fill_null(True)),
    )


def with_best_estimates(facts: pl.DataFrame) -> pl.DataFrame:
    """With `zipf` as users are shown it. Where the encoder ran, its subwords improve the estimates."""
    if not {"zipf", "log_probability"} <= set(facts.columns):
        return facts
    has_no_list = pl.col("zipf").is_null() & pl.col("zipf_is_estimated")
    is_below_short_list = pl.col("zipf") > pl.col("listed_zipf")
    estimate = (
        pl.when(has_no_list)
        .then(_from_subwords(_ANY_WORD).clip(LOWEST_ZIPF, _MARKS_ZIPF))
        .when(is_below_short_list)
        .then(_from_subwords(_RARE_WORD).clip(LOWEST_ZIPF, SHORT_LISTS_END))
    )
    return facts.with_columns(zipf=estimate.otherwise("zipf"))


def _from_subwords(constants: tuple[float, float, float, float]) -> pl.Expr:
    intercept, per_nat, per_subword, per_log_width = constants
    return (
        intercept
        + per_nat * pl.col("log_probability")
        + per_subword * pl.col("subwords")
        + per_log_width * pl.col("width").log1p()
    )
