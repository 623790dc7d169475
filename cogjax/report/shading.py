"""Text shaded by a value per word, and the templates that show it."""

import functools
from typing import Any, NamedTuple

import jinja2
import polars as pl

from cogjax.text.words import is_unspaced, word_spans

RIGHT_TO_LEFT = r"[\p{Hebrew}\p{Arabic}\p{Syriac}\p{Thaana}\p{Nko}]"
_QUANTILES = (0.05, 0.98)  # so that a few extreme words do not wash out the others


class Shaded(NamedTuple):
    text: str
    gap: str  # what follows it: a space, or nothing in a script without spaces
    shade: float  # from 0 to 1
    value: float | None


class Paragraph(NamedTuple):
    language: str
    direction: str
    pieces: list[Shaded]


class Scale(NamedTuple):
    """The values that get the lightest and the darkest shade."""

    lightest: float
    darkest: float

    @staticmethod
    def of(values: pl.Series) -> "Scale":
        return Scale(*(values.quantile(share) or 0.0 for share in _QUANTILES))

    def shade(self, value: pl.Expr) -> pl.Expr:
        share = (value - self.lightest) / (self.darkest - self.lightest)
        return share.clip(0, 1).fill_nan(0).fill_null(0).round(2)


def pieces_of(sentences: pl.DataFrame) -> pl.DataFrame:
    """For sentences with their `words`, one row per word with its `sentence` and the `gap` after it."""
    words = word_spans(sentences)
    joins_next = sentences.select(is_unspaced(pl.col("text"), pl.col("language"))).to_series()
    is_last = pl.col("sentence").ne_missing(pl.col("sentence").shift(-1))
    touches_next = pl.col("end") == pl.col("start").shift(-1)
    no_gap = pl.when(is_last).then(joins_next.gather(words["sentence"])).otherwise(touches_next)
    return words.select("sentence", "word", gap=pl.when(no_gap).then(pl.lit("")).otherwise(pl.lit(" ")))


def is_right_to_left(words: pl.Expr) -> pl.Expr:
    """By most letters. A browser goes by the first, which turns round Hebrew that opens with a Latin name."""
    reversed_letters, letters = (words.str.count_matches(kind).sum() for kind in (RIGHT_TO_LEFT, r"\p{L}"))
    return 2 * reversed_letters > letters


def shaded_paragraphs(pieces: pl.DataFrame) -> list[Paragraph]:
    """From rows with `paragraph`, `language`, `word`, `gap`, `shade` and `value`."""
    groups = pieces.group_by("paragraph", maintain_order=True).agg(
        pl.col("language").first().fill_null(""),
        pl.when(is_right_to_left(pl.col("word")))
        .then(pl.lit("rtl"))
        .otherwise(pl.lit("ltr"))
        .alias("direction"),
        "word",
        "gap",
        "shade",
        "value",
    )
    return [
        Paragraph(language, direction, list(map(Shaded, *columns)))
        for _, language, direction, *columns in groups.iter_rows()
    ]


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(**values)


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("cogjax.report", "templates")
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
