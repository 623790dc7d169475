"""Eye-tracking reports to corpora."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import rdata

import cogjax
from cogjax import CogjaxError
from cogjax_schemas.measures import SENTENCE_MEASURES
from cogjax_schemas.tables import Sentences
from cogjax_schemas.validation import validate
from reports import read_report, totals

HEADER = [
    *("RECORDING_SESSION_LABEL", "TRIAL_INDEX", "IA_ID", "IA_LABEL", "IA_FIXATION_COUNT", "IA_DWELL_TIME"),
    *(
        "IA_FIRST_RUN_DWELL_TIME",
        "IA_REGRESSION_PATH_DURATION",
        "IA_SELECTIVE_REGRESSION_PATH_DURATION",
        "IA_SKIP",
    ),
]
DOG, CAT = "The dog barked. It was late.", "A cat slept."


def trial(reader, index, text, time=100):
    return [
        [reader, index, n, word, 1, time, time - 10, time + 30, time, 0]
        for n, word in enumerate(text.split(), 1)
    ]


def skipped(row):
    return [*row[:4], 0, 0, ".", ".", ".", 1]


@pytest.fixture
def imported(write):
    def imported(rows, header=HEADER, language="en", **options):
        text = "".join("\t".join(map(str, row)) + "\r\n" for row in [header, *rows])
        corpus, notes = read_report(write("report.xls", text, "utf-16"), language, **options)
        return corpus, notes

    return imported


def test_texts_are_known_by_content_and_not_by_presentation_order(imported):
    corpus, _ = imported(
        trial("a", 1, DOG) + trial("a", 2, CAT) + trial("b", 1, CAT, 200) + trial("b", 2, DOG, 300)
    )
    assert corpus.sentences.select("text", *SENTENCE_MEASURES).rows() == [
        ("The dog barked.", 3, 600, 570, 90),
        ("It was late.", 3, 600, 570, 90),
        (CAT, 3, 450, 420, 90),
    ]
    assert corpus.sentences["text_id"].rle_id().to_list() == [0, 0, 1]
    assert (corpus.definition, corpus.readings.height, corpus.word_readings.height) == ("word_sum", 6, 18)


def test_a_skip_is_zero_and_a_first_pass_skip_keeps_only_its_total_time(imported):
    rows = trial("a", 1, CAT)
    rows[0], rows[1][-1] = skipped(rows[0]), 1
    assert imported(rows)[0].sentences.select(SENTENCE_MEASURES).row(0) == (2, 200, 90, 30)


def test_a_trial_that_was_never_seen_is_not_in_the_mean(imported):
    rows = trial("a", 1, CAT) + list(map(skipped, trial("b", 1, CAT))) + trial("c", 1, DOG)
    corpus, notes = imported(rows)
    assert totals(corpus)[CAT] == 300
    assert "Excluded 3 rows of trials without any fixation" in notes


def test_a_full_stop_as_a_word_stays_while_as_a_number_it_is_missing(imported):
    rows = [row for number in range(70) for row in trial(f"r{number}", 1, "Stop NA .")]
    rows[-1] = skipped(rows[-1])
    corpus, _ = imported(rows)
    assert corpus.words["word"].to_list() == ["Stop", "NA."]
    assert corpus.words["first_pass_duration"][1] == pytest.approx(90 + 90 * 69 / 70)


def test_two_rows_for_one_word_are_refused(imported):
    with pytest.raises(CogjaxError, match="rows 3 and 5"):
        imported([*trial("a", 1, CAT), trial("a", 1, CAT)[1]])


def test_words_divided_differently_are_aligned(imported):
    rows = (
        trial("a", 1, "Shut the doors.")
        + trial("b", 1, "Shut the doors.")
        + trial("c", 1, "Shut thedoors.", 300)
    )
    corpus, notes = imported(rows)
    assert totals(corpus) == {"Shut the doors.": 400}
    assert corpus.words["total_duration"].to_list() == [100, 100, 100]
    assert "divided differently" in notes


def test_curled_and_straight_apostrophes_are_one_wording(imported):
    corpus, _ = imported(trial("a", 1, "It isn't late.") + trial("b", 1, "It isn’t late.", 300))
    assert totals(corpus) == {"It isn't late.": 600}
    assert corpus.words["total_duration"].to_list() == [200, 200, 200]


def test_conditions_of_one_item_share_a_text_and_are_never_averaged(imported):
    rows = trial("a", 1, "The dog slept.") + trial("b", 2, "The hog slept.", 200)
    corpus, notes = imported([[*row, "i7"] for row in rows], [*HEADER, "item"])
    assert totals(corpus) == {"The dog slept.": 300, "The hog slept.": 600}
    assert set(corpus.sentences["text_id"]) == {"i7"}
    assert "Not all readers saw the same sentences in text i7" in notes


def test_a_missing_row_excludes_only_that_readers_sentence(imported):
    damaged = trial("c", 1, DOG, 400)
    corpus, notes = imported(trial("a", 1, DOG) + trial("b", 1, DOG) + damaged[:1] + damaged[2:])
    assert totals(corpus) == {"The dog barked.": 300, "It was late.": 600}
    assert "lacks some words" in notes


def test_a_table_without_its_skipped_words_is_refused(imported):
    rows = [row for n in (1, 2, 3) for row in trial(f"r{n}", 1, DOG) if row[2] != n + 1]
    with pytest.raises(CogjaxError, match="row for every word"):
        imported(rows)


def test_a_wording_that_one_reader_saw_is_named(imported):
    _, notes = imported(trial("a", 1, CAT) + trial("b", 1, CAT) + trial("c", 1, "A cot slept.") + [[" "]])
    assert "only one reader saw: 1, such as 'A cot slept.' (row 8)" in notes


def test_a_report_without_words_is_refused(imported):
    with pytest.raises(CogjaxError, match="Nothing is left"):
        imported([[*row[:3], "", *row[4:]] for row in trial("a", 1, CAT)])


def test_only_the_first_reading_counts(imported):
    corpus, notes = imported(trial("a", 10, CAT, 50) + trial("a", 2, CAT))
    assert totals(corpus) == {CAT: 300}
    assert "earlier trial" in notes


def test_row_order_does_not_matter(imported):
    rows = trial("a", 1, DOG) + trial("a", 2, CAT) + trial("b", 1, CAT, 200) + trial("b", 2, DOG, 300)
    expected = imported(rows)[0].sentences.sort("text")
    for seed in range(3):
        shuffled = [rows[index] for index in np.random.default_rng(seed).permutation(len(rows))]
        assert imported(shuffled)[0].sentences.sort("text").equals(expected)


@pytest.mark.parametrize("value", ["-5", "inf", "fast"])
def test_an_impossible_value_is_refused_by_its_own_row_and_column(imported, value):
    rows = trial("a", 1, CAT)
    rows[1][5] = value
    with pytest.raises(CogjaxError, match="row 3, column IA_DWELL_TIME"):
        imported(rows)


def test_a_missing_column_is_named_with_those_found(imported):
    with pytest.raises(CogjaxError, match="no column IA_LABEL.*IA_SKIP"):
        imported([row[:3] + row[4:] for row in trial("a", 1, CAT)], HEADER[:3] + HEADER[4:])


def test_a_report_without_rows_or_a_language_is_refused(imported):
    with pytest.raises(CogjaxError, match="no rows"):
        imported([])
    with pytest.raises(CogjaxError, match="--lang"):
        imported(trial("a", 1, CAT), language=None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"total_duration": -1.0}, "row 1"),
        ({"total_duration": np.inf}, "finite"),
        ({"sentence_id": 1}, "rows 1 and 2"),
    ],
)
def test_contracts_check_the_values_of_a_lazy_frame(english, change, message):
    with pytest.raises(CogjaxError, match=message):
        validate(Sentences, english.sentences.lazy().with_columns(**change), "The table")


def popeye_words(language, text):
    words = text.split()
    columns = {
        "uniform_id": "x_1",
        "lang": language,
        "trialid": 1.0,
        "sentnum": 1.0,
        "ianum": np.arange(len(words)) + 1.0,
    }
    times = {
        "nfix": 1.0,
        "dur": 200.0,
        "firstrun.dur": 150.0,
        "firstrun.gopast": 300.0,
        "firstrun.gopast.sel": 200.0,
    }
    frame = pd.DataFrame({**columns, "ia": words, **times})
    frame.loc[0, list(times)] = np.nan
    return frame


@pytest.mark.parametrize("kind", ["csv", "rda"])
def test_popeye_words(tmp_path, kind):
    frame, path = popeye_words("ee", "Kass magab siin."), tmp_path / f"report.{kind}"
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number").columns, object))
    frame.to_csv(path, na_rep="NA") if kind == "csv" else rdata.write_rda(path, {"joint.data": frame})
    assert read_report(path)[0].sentences.row(0) == ("et", "1", 1, "Kass magab siin.", 2, 400, 300, 200)


def test_in_meco_l2_the_language_column_is_the_readers(tmp_path):
    popeye_words("ge", "The god of gates and the doors.").to_csv(tmp_path / "l2.csv")
    assert read_report(tmp_path / "l2.csv")[0].sentences["language"].to_list() == ["en"]


@pytest.mark.parametrize(
    "names",
    [
        "nfix,dur,firstrun.dur,firstrun.gopast,firstrun.gopast.sel",
        "total.nfix,total.dur,firstpass.dur,gopast,gopast.sel",
    ],
)
def test_popeye_sentences_get_their_full_text(write, names):
    rows = (
        "a,1,1,Dr Smith c,5,9,900,700,800,700\na,1,2,He left,2,NA,NA,NA,NA,NA\n"
        "b,1,1,Dr Smith c,5,3,300,300,300,300\nb,1,2,He left,2,2,200,200,200,200\n"
    )
    report = write("report.csv", f"subid,trialid,sentnum,sent,sent.nwords,{names}\n{rows}")
    corpus, _ = read_report(
        report, "en", texts=write("texts.txt", "Another text.\nDr. Smith came in late. He left.\n")
    )
    assert totals(corpus) == {"Dr. Smith came in late.": 600, "He left.": 200}
    assert corpus.definition == "sentence_region"


def test_any_table_with_mapped_columns(write):
    path = write(
        "a.csv",
        "Who;Stimulus;RT\np1;Der Hund.;1200,5\np2;Der Hund.;799,5\np1;Die Katze.;\np2;Die Katze.;900\n",
    )
    corpus, _ = read_report(path, "DE", {"reader": "who", "text": "Stimulus", "total_duration": "RT"})
    assert totals(corpus) == {"Der Hund.": 1000, "Die Katze.": 900}
    assert (corpus.measures, corpus.definition) == (["total_duration"], "unknown")


@pytest.mark.parametrize("kind", ["csv", "tsv", "parquet"])
def test_an_imported_table_opens_whole(tmp_path, english, kind):
    source = english.readings.join(
        english.sentences.select("text_id", "sentence_id", "text"), ["text_id", "sentence_id"]
    )
    source.with_columns(text="=" + pl.col("text")).write_parquet(tmp_path / "raw.parquet")
    first = cogjax.import_corpus(tmp_path / "raw.parquet", tmp_path / f"out.{kind}", definition="word_sum")
    again = cogjax.load_corpus(tmp_path / f"out.{kind}")
    assert again.sentences.equals(first.sentences)
    assert again.readings.equals(first.readings)
    assert again.definition == "word_sum"


def test_a_sentence_table_with_a_target_word_is_not_read_as_words(write):
    with pytest.raises(CogjaxError, match="rename the word column"):
        read_report(write("a.csv", "text,word,total_duration\nThe cat slept.,cat,900\n"), "en")


def test_import_never_replaces_its_input(write):
    path = write("a.csv", "text,total_duration\nHello.,100\n")
    with pytest.raises(CogjaxError, match="would replace the input"):
        cogjax.import_corpus(path, path, "en", overwrite=True)
