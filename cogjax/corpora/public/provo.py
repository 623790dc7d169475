"""Provo (Luke and Christianson 2018): 55 short English passages and 84 readers."""

import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.corpora.public.building import from_readers
from cogjax.corpora.sources import fetch
from cogjax.files.reading import read_table
from cogjax_schemas.names import WORD_KEY

_TIMES = {
    "TVT": "total_duration",
    "GD": "first_pass_duration",
    "FFD": "first_fixation_duration",
    "GPT": "go_past_duration",
}


def load_provo() -> Corpus:
    """The recordings lack case, punctuation and each text's first word, so the words come from the items."""
    table = read_table(fetch("provo/Provo.Rda"), ["sub", "item", "word", "sent", *_TIMES], only_known=True)
    table = table.drop_nulls("word").unique(["sub", "item", "word"], keep="first", maintain_order=True)
    recorded = table.rename(_TIMES).select(
        pl.col(*_TIMES.values()).fill_null(0),
        reader="sub",
        text_id=pl.col("item").cast(int),
        word_id=pl.col("word").cast(int),
        sentence_id=pl.col("sent").cast(int),
    )
    shown = _shown_words(recorded)
    rows = shown.join(recorded.drop("sentence_id"), ["text_id", "word_id"], maintain_order="left_right")
    went_back = pl.col("go_past_duration") > pl.col("first_pass_duration")
    return from_readers("provo", rows.with_columns(regression_rate=went_back.cast(float)), shown)


def _shown_words(recorded: pl.DataFrame) -> pl.DataFrame:
    items = pl.read_csv(fetch("provo/provo_items.tsv"), separator="\t")
    words = items.select(text_id="item_id", word=pl.col("text").str.extract_all(r"\S+")).explode("word")
    words = words.with_columns(language=pl.lit("en"), word_id=pl.int_range(1, pl.len() + 1).over("text_id"))
    numbers = recorded.group_by("text_id", "word_id").agg(pl.col("sentence_id").min())
    words = words.join(numbers, ["text_id", "word_id"], how="left", maintain_order="left")
    sentence = pl.col("sentence_id").forward_fill().fill_null(1).over("text_id")
    return words.with_columns(sentence).select(*WORD_KEY, "word")
