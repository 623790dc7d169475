"""CopCo (Hollenstein et al. 2022): Danish speeches and articles, shown a paragraph at a time."""

import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.corpora.public.building import REGRESSED, from_readers
from cogjax.corpora.sources import fetch, sources

_PRACTICE_SPEECH = 1327
_MEASURES = {
    "number_of_fixations": "fixation_count",
    "word_total_fix_dur": "total_duration",
    "word_first_pass_dur": "first_pass_duration",
    "word_first_fix_dur": "first_fixation_duration",
    "word_go_past_time": "go_past_duration",
}
_PLACE = ["speechId", "paragraphId", "sentenceId", "wordId"]


def load_copco() -> Corpus:
    files = [name for name in sources() if name.startswith("copco/")]
    rows = pl.concat(_read(name) for name in files).rename(_MEASURES)
    rows = rows.filter(pl.col("speechId") != _PRACTICE_SPEECH, pl.col("paragraphId") >= 0)
    rows = rows.filter(pl.col("fixation_count").sum().over("reader", "speechId", "paragraphId") > 0)
    rows = rows.sort(_PLACE).select(
        "reader",
        "word",
        pl.col(*_MEASURES.values()).fill_null(0),
        language=pl.lit("da"),
        text_id=pl.format("{}-{}", "speechId", "paragraphId"),
        sentence_id="sentenceId",
        word_id="wordId",
    )
    return from_readers("copco", rows.with_columns(REGRESSED))


def _read(name: str) -> pl.DataFrame:
    path = fetch(name)
    types = {"word": pl.String} | dict.fromkeys(_PLACE, pl.Int64) | dict.fromkeys(_MEASURES, pl.Float64)
    table = pl.read_csv(path, columns=list(types), schema_overrides=types)
    return table.with_columns(reader=pl.lit(path.stem))
