"""The corpora that have fixations, against the measures that their authors published."""

import warnings

import polars as pl
import pytest
import rdata

import cogjax
from cogjax.corpora.registry import without_other_definitions
from cogjax.files.reading import from_pandas

pytestmark = pytest.mark.slow
READING = ["reader", "text_id", "word_id"]


def agreement(corpus, published):
    """For each measure, the share of all readers' words on which the two agree."""
    published = published.cast({"reader": str, "text_id": str, "word_id": int})
    both = corpus.word_readings.join(published, READING, how="left")
    measures = [name for name in published.columns if name not in READING]
    return both.select(pl.col(name).eq_missing(pl.col(f"{name}_right")).mean() for name in measures).row(
        0, named=True
    )


def test_psc_has_the_measures_of_em2(real_data):
    corpus = cogjax.load_corpus("psc")
    with warnings.catch_warnings(action="ignore"):
        em2 = from_pandas(rdata.read_rda(real_data / "psc/pscem.etm.RData")["etm"])
    first_pass = pl.col("FFP")
    published = em2.select(
        reader="id",
        text_id="sn",
        word_id="roi",
        total_duration="TFT",
        first_fixation_duration=first_pass * pl.col("FFD"),
        first_pass_duration=first_pass * pl.col("FPRT"),
        go_past_duration=first_pass * pl.col("RPD"),
        regression_duration=first_pass * (pl.col("RPD") - pl.col("RBRT")),
        regression_rate=first_pass * (pl.col("RBRC") > 0),
        first_pass_skip_rate=1 - first_pass,
    )
    shares = agreement(corpus, published)
    assert min(shares.values()) >= 0.99, shares
    assert corpus.fixations.height == 250_376
    assert corpus.sentences["text"][6] == "Torsten beobachtete gestern eine Maus, die Efeu fraß."


def test_ucl_has_its_published_measures(real_data):
    table = pl.read_csv(
        real_data / "ucl/eyetracking.RT.txt", separator="\t", quote_char=None, encoding="latin-1"
    )
    published = table.select(
        reader="subj_nr",
        text_id="sent_nr",
        word_id="word_pos",
        first_fixation_duration="RTfirstfix",
        first_pass_duration="RTfirstpass",
        go_past_duration="RTgopast",
        regression_duration=pl.col("RTgopast") - pl.col("RTrightbound"),
    )
    shares = agreement(cogjax.load_corpus("ucl"), published)
    assert min(shares.values()) >= 0.99, shares


def test_copco_has_its_published_total_times_and_has_regressions(real_data):
    corpus = cogjax.load_corpus("copco")
    published = pl.concat(
        pl.read_csv(path, infer_schema=False).with_columns(reader=pl.lit(path.stem))
        for path in real_data.glob("copco/P*.csv")
    )
    published = published.filter(~pl.col("word").str.contains(r"\s").any().over("sentenceId")).select(
        "reader",
        text_id=pl.concat_str("speechId", "paragraphId", separator="-"),
        sentence_id=pl.col("sentenceId").cast(int),
        word_id=pl.int_range(1, pl.len() + 1).over("reader", "sentenceId"),
        word="word",
        published=pl.col("word_total_fix_dur").cast(float).fill_null(0),
    )
    both = corpus.word_readings.join(published, [*READING, "sentence_id", "word"])
    assert both.height > 0.95 * corpus.word_readings.height
    assert (both["total_duration"] == both["published"]).mean() > 0.95  # the published ones count strays
    assert 0.1 < corpus.word_readings.filter(fixation_count=1)["regression_rate"].mean() < 0.2
    assert corpus.words["first_pass_skip_rate"].mean() < corpus.words["skip_rate"].mean() + 0.15


def test_a_word_that_was_passed_over_has_no_first_pass(real_data):
    rows = cogjax.load_corpus("hindi").word_readings
    late = rows.filter(first_pass_skip_rate=1, skip_rate=0)
    assert late.height > 3000
    assert late.select(pl.col("first_pass_duration", "go_past_duration", "regression_rate").max()).row(0) == (
        0,
        0,
        0,
    )


@pytest.mark.parametrize("name", ["geco", "mcfix", "zuco"])
def test_means_that_count_late_visits_teach_no_first_pass(real_data, name):
    tables = without_other_definitions(cogjax.load_corpus(name)).tables().values()
    columns = {column for table in tables for column in table.columns}
    assert "total_duration" in columns and columns.isdisjoint(
        ["first_pass_duration", "first_fixation_duration"]
    )


def test_meco_keeps_its_words_late_visits_only_for_the_paper(real_data):
    meco = cogjax.load_corpus("meco")
    taught = without_other_definitions(meco)
    assert "first_pass_duration" in meco.words.columns and "first_pass_duration" not in taught.words.columns
    assert taught.sentences.equals(meco.sentences)
