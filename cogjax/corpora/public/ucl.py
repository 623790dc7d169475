"""The UCL corpus (Frank et al. 2013): single English sentences from novels."""

import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.corpora.public.building import from_readers
from cogjax.corpora.sources import fetch

_NOT_NATIVE = [22, 24, 26, 27, 34, 36]
_PLACE = ["subj_nr", "sent_nr", "word_pos"]


def load_ucl() -> Corpus:
    fixations = _read("fix").drop_nulls("word_pos").group_by(_PLACE)
    totals = fixations.agg(total_duration=pl.col("fix_duration").cast(float).sum(), fixation_count=pl.len())
    table = _read("RT").filter(~pl.col("subj_nr").is_in(_NOT_NATIVE)).join(totals, _PLACE, how="left")
    gaze, go_past = pl.col("RTfirstpass").cast(float), pl.col("RTgopast").cast(float)
    regression = go_past - pl.col("RTrightbound").cast(float)
    rows = table.sort("sent_nr", "word_pos", "subj_nr").select(
        pl.col("total_duration", "fixation_count").fill_null(0),
        reader=pl.col("subj_nr").cast(pl.String),
        language=pl.lit("en"),
        text_id=pl.col("sent_nr").cast(pl.String),
        sentence_id=1,
        word_id="word_pos",
        word="word",
        first_pass_duration=gaze,
        first_fixation_duration=pl.col("RTfirstfix").cast(float),
        go_past_duration=go_past,
        regression_duration=regression,
        regression_rate=(go_past > gaze).cast(float),
    )
    # In a few trials, the tracker put every fixation off the line.
    return from_readers("ucl", rows.filter(pl.col("fixation_count").sum().over("reader", "text_id") > 0))


def _read(kind: str) -> pl.DataFrame:
    path = fetch(f"ucl/eyetracking.{kind}.txt")
    table = pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False, encoding="latin-1")
    return table.with_columns(pl.all().str.strip_chars()).cast(dict.fromkeys(_PLACE, pl.Int64), strict=False)
