"""The public loaders and `data import` against word means that a separate script computed.

Those tables, one NAME.tsv per corpus, are looked for in `expected/words` beside the data folder.
"""

import numpy as np
import polars as pl
import pytest

import cogjax
from cogjax.fixations.reported import OF_FIRST_PASS
from cogjax.text.segmenting import tidied
from cogjax_schemas.measures import WORD_MEASURES
from reports import read_report

pytestmark = pytest.mark.slow
NOT_NATIVE = [22, 24, 26, 27, 34, 36]
IMPORTS = {
    "copco": {
        "files": "copco/*.csv",
        "language": "da",
        "columns": {
            "text_id": "speechId",
            "trial": "paragraphId",
            "fixation_count": "number_of_fixations",
            "total_duration": "word_total_fix_dur",
            "first_pass_duration": "word_first_pass_dur",
            "first_fixation_duration": "word_first_fix_dur",
            "go_past_duration": "word_go_past_time",
        },
    },
    "ucl": {
        "files": "ucl/eyetracking.RT.txt",
        "language": "en",
        "columns": {
            "first_pass_duration": "RTfirstpass",
            "first_fixation_duration": "RTfirstfix",
            "go_past_duration": "RTgopast",
        },
        "where": [f"subj_nr!={reader}" for reader in NOT_NATIVE],
    },
    "mcfix": {
        "files": "mcfix/*.csv",
        "language": "zh",
        "columns": {"word": "IA_LABEL", "word_id": "WORD", "sentence_id": "SENTENCE"},
    },
}


@pytest.fixture
def expected(real_data, name):
    path = real_data.parent / "expected" / "words" / f"{name}.tsv"
    if not path.exists():
        pytest.skip("The independently computed word means are not here.")
    types = {"text_id": pl.String, "word": pl.String}
    table = pl.read_csv(
        path, separator="\t", quote_char=None, infer_schema_length=None, schema_overrides=types
    )
    if name == "ucl":
        table = without_lost_trials(table, real_data / "ucl/eyetracking.RT.txt")
    return table.with_columns(tidied(pl.col("word")))


def without_lost_trials(means, report):
    """The other script counts a trial with no fixation on any word as all skips. cogjax leaves it out."""
    rows = pl.read_csv(report, separator="\t", quote_char=None, columns=[0, 1, 8], encoding="latin-1")
    trials = rows.filter(~pl.col("subj_nr").is_in(NOT_NATIVE)).group_by("subj_nr", "sent_nr").sum()
    lost = trials.group_by(text_id=pl.col("sent_nr").cast(str)).agg(lost=(pl.col("RTfirstpass") == 0).sum())
    assert lost["lost"].sum() == 20
    kept = 1 - pl.col("lost") / pl.col("readers")
    return means.join(lost, "text_id", maintain_order="left").with_columns(
        pl.col("^.*_duration$", "fixation_count", "regression_rate") / kept,
        skip_rate=1 - (1 - pl.col("skip_rate")) / kept,
    )


def by_word(areas):
    """An area of several words, joined by no-break spaces, has no values for any of them."""
    measures = [name for name in WORD_MEASURES if name in areas.columns]
    alone = ~pl.col("word").str.contains(" ")
    areas = areas.with_columns(
        pl.col("word").str.split(" "), *(pl.when(alone).then(name) for name in measures)
    )
    return areas.explode("word")


def assert_same_means(words, expected):
    assert words["word"].to_list() == expected["word"].to_list()
    measures = [name for name in WORD_MEASURES if name in words.columns and name in expected.columns]
    assert measures
    np.testing.assert_allclose(words.select(measures), expected.select(measures).cast(float), atol=0.001)


@pytest.mark.parametrize("name", ["hindi", "mcfix", "provo", "reading_brain", "ucl", "zuco"])
def test_loaders(name, expected):
    words = cogjax.load_corpus(name).words
    if name in ("hindi", "provo", "ucl"):  # the other script takes their first passes as they were published
        words = words.drop(OF_FIRST_PASS, strict=False)
    if name == "reading_brain":
        expected = expected.with_columns(text_id="sentence_id")
    if name == "provo":  # a spreadsheet made this label 0.9, and the other script does not match it
        words, expected = (table.filter(pl.col("word") != "90%") for table in (words, expected))
    if name == "zuco":  # the loader restores four damaged characters, and drops sentences without a word
        expected = expected.filter(pl.col("word").str.contains(r"\w").any().over("text_id"))
        expected = expected.with_columns(pl.col("word").str.replace_many({"\ufffds": "'s", "\ufffd1": "-1"}))
        expected = expected.with_columns(pl.col("^.*_duration$") * 2)  # the files count samples at 500 Hz
    assert_same_means(words, by_word(expected))
    ours, theirs = (
        table.select(pl.struct("text_id", "sentence_id").rle_id()) for table in (words, by_word(expected))
    )
    assert ours.equals(theirs)


@pytest.mark.parametrize("name", IMPORTS)
def test_imports(real_data, name, expected):
    options = dict(IMPORTS[name])
    words = read_report(sorted(real_data.glob(options.pop("files"))), **options)[0].words
    if name == "copco":
        words = words.sort(pl.col("text_id").cast(int), maintain_order=True)
    assert_same_means(words, by_word(expected))
