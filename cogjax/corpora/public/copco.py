"""CopCo (Hollenstein et al. 2022): Danish speeches and articles, shown a paragraph at a time.

The go-past times of its published word files are wrong, so every measure comes from the fixation reports.
"""

import polars as pl

from cogjax.corpora.building import from_fixations
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.sources import fetch, files_in
from cogjax.fixations.strays import are_strays
from cogjax_schemas.names import SENTENCE_KEY, WORD_KEY

_PRACTICE_SPEECH = 1327
_WORDS_FILE = "copco/fixations/word2char_IA_mapping.csv"


def load_copco() -> Corpus:
    words = _words()
    # Each character has an interest area, and they are numbered through the paragraph.
    length = pl.col("word").str.len_chars().cast(int)
    areas = words.select(
        *WORD_KEY,
        place=pl.int_range(pl.len()).over("text_id"),
        end=length.cum_sum().over("text_id") + 1,
        length=length,
    )
    areas = areas.with_columns(area=pl.int_ranges(pl.col("end") - pl.col("length"), "end")).explode("area")
    fixations = pl.concat(_fixations(name) for name in files_in("copco") if name != _WORDS_FILE)
    fixations = fixations.join(areas, ["text_id", "area"], maintain_order="left")
    fixations = fixations.filter(~are_strays(fixations, ["reader", "text_id"], "place"))
    return from_fixations("copco", fixations, words)


def _words() -> pl.DataFrame:
    """Words that no-break spaces join share a row there. Here the space stays at the end of the first."""
    columns = ["speechId", "paragraphId", "sentenceId", "wordId", "word"]
    table = pl.read_csv(fetch(_WORDS_FILE), columns=columns, schema_overrides={"word": pl.String})
    table = table.filter(pl.col("speechId") != _PRACTICE_SPEECH, pl.col("paragraphId") >= 0)
    words = table.sort("speechId", "paragraphId", "wordId").select(
        language=pl.lit("da"),
        text_id=pl.concat_str("speechId", "paragraphId", separator="-"),
        sentence_id="sentenceId",
        word=pl.col("word").str.extract_all(r"\s*\S+\s*"),
    )
    word_id = pl.int_range(1, pl.len() + 1).over(SENTENCE_KEY)
    return words.explode("word").select(*SENTENCE_KEY, word_id=word_id, word="word")


def _fixations(name: str) -> pl.DataFrame:
    path = fetch(name)
    # Quotation marks in the cells are not escaped.
    report = pl.scan_csv(path, separator="\t", quote_char=None, infer_schema=False, glob=False)
    return (
        report.rename(lambda column: column.strip('"'))
        .select(
            reader=pl.lit(path.stem.removeprefix("FIX_report_")),
            text_id=pl.concat_str("speechid", "paragraphid", separator="-"),
            area=pl.col("CURRENT_FIX_INTEREST_AREA_ID").cast(int, strict=False),
            fixation_duration=pl.col("CURRENT_FIX_DURATION").cast(float),
        )
        .collect()
    )
