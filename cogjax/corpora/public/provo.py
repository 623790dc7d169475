"""Provo (Luke and Christianson 2018): 55 short English passages and 84 readers."""

import polars as pl

from cogjax.corpora.building import from_readers
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.public.r_tables import read_r_table
from cogjax.corpora.sources import fetch
from cogjax.fixations.reported import REGRESSED
from cogjax.text.alignment import match_areas
from cogjax.text.segmenting import STOP

_TIMES = {
    "TVT": "total_duration",
    "GD": "first_pass_duration",
    "FFD": "first_fixation_duration",
    "GPT": "go_past_duration",
}


def load_provo() -> Corpus:
    """The recordings lack some punctuation and each text's first word, so the words come from the items."""
    columns = ["sub", "item", "word", "wordID", "sent", "skip", *_TIMES]
    table = read_r_table("provo/Provo.Rda", columns)
    table = table.drop_nulls("word").unique(["sub", "item", "word"], keep="first", maintain_order=True)
    recorded = table.rename(_TIMES).select(
        pl.col(*_TIMES.values()).fill_null(0),
        first_pass_skip_rate=pl.col("skip").cast(float),
        reader="sub",
        text_id=pl.col("item").cast(int),
        area=pl.col("word").cast(int),
        label=pl.col("wordID").replace("0.9", "90%"),  # a spreadsheet's doing
        sentence_id=pl.col("sent").cast(int),
    )
    shown = _shown_words(recorded)
    rows = shown.join(recorded.drop("sentence_id", "label"), ["text_id", "area"], maintain_order="left_right")
    rows = rows.with_columns(REGRESSED)
    return from_readers("provo", rows.drop("area"), shown.drop("area"))


def _shown_words(recorded: pl.DataFrame) -> pl.DataFrame:
    """Each word with its `area`. Some texts skip an area's number, so they are matched by content."""
    items = pl.read_csv(fetch("provo/provo_items.tsv"), separator="\t")
    areas = recorded.unique(["text_id", "area"], keep="first").sort("area")
    parts = []
    for text_id, text in items["item_id", "text"].iter_rows():
        own, words = areas.filter(text_id=text_id), text.split()
        matched = dict(match_areas(words, own["label"].to_list()))
        places = pl.Series([matched.get(word) for word in range(len(words))])
        numbers = own["sentence_id"].gather(places)
        # Some words have no sentence number. One that follows a full stop opens the next sentence.
        follows_stop = pl.Series(words).str.contains(STOP).shift(fill_value=True)
        sentence_id = pl.when(follows_stop).then(numbers.backward_fill()).otherwise(numbers.forward_fill())
        parts.append(
            pl.select(
                language=pl.lit("en"),
                text_id=text_id,
                sentence_id=sentence_id.fill_null(1),
                word=pl.Series(words),
                area=own["area"].gather(places),
            )
        )
    return pl.concat(parts).with_columns(word_id=pl.int_range(1, pl.len() + 1).over("text_id", "sentence_id"))
