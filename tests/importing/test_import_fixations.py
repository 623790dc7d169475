"""Reports with a row for each fixation."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import cogjax
from cogjax import CogjaxError
from cogjax.corpora.sources import files_in
from cogjax_schemas.measures import WORD_MEASURES
from reports import read_report

OWLS, MICE = "Owls hunt at night.", "Mice hide in holes."
PATH = [(1, 200), (3, 250), (2, 150), (2, 100), (4, 300)]  # passes over the second word, and returns
GAZE, TOTAL, GO_PAST = [200, 0, 250, 300], [200, 250, 250, 300], [200, 0, 500, 300]


def fixations(text=OWLS, path=PATH, **columns):
    numbers, durations = zip(*path, strict=True)
    words = [text.split()[number - 1] if number else None for number in numbers]
    table = {"reader": "ann", "text_id": "1", "text": text, "word_id": numbers, "word": words}
    return pl.DataFrame(table | {"fixation_duration": durations} | columns)


def data_viewer(table):
    return table.select(
        RECORDING_SESSION_LABEL="reader",
        TRIAL_INDEX="text_id",
        CURRENT_FIX_INDEX=pl.int_range(1, pl.len() + 1).over("reader", "text_id"),
        CURRENT_FIX_DURATION="fixation_duration",
        CURRENT_FIX_INTEREST_AREA_ID=pl.col("word_id").cast(str).fill_null("."),
        CURRENT_FIX_INTEREST_AREA_LABEL=pl.col("word").fill_null("."),
    )


def popeye(table):
    return table.select(
        subid="reader",
        trialid="text_id",
        itemid="text_id",
        cond=1,
        fixid=pl.int_range(1, pl.len() + 1),
        dur="fixation_duration",
        wordnum=pl.col("word_id").cast(str).fill_null("NA"),
        word=pl.col("word").fill_null("NA"),
        ianum="word_id",
        sentnum=1,
        sent=pl.col("text").str.head(10),
    )


@pytest.fixture
def imported(tmp_path):
    def run(*tables, texts=None, language="en", **options):
        pl.concat(tables).write_csv(tmp_path / "report.csv")
        if texts is not None:
            options["texts"] = tmp_path / ("texts.csv" if isinstance(texts, pl.DataFrame) else "texts.txt")
            content = texts.write_csv() if isinstance(texts, pl.DataFrame) else "\n".join(texts)
            options["texts"].write_text(content, encoding="utf-8")
        return read_report(tmp_path / "report.csv", language, **options)

    return run


def assert_reads_owls(corpus):
    assert corpus.sentences["text"].to_list() == [OWLS]
    measures = corpus.words["first_pass_duration", "total_duration", "go_past_duration"]
    assert [column.to_list() for column in measures] == [GAZE, TOTAL, GO_PAST]
    assert corpus.fixations["word_id", "fixation_duration"].rows() == PATH


@pytest.mark.parametrize("columns", [["word"], ["word", "text_id"], ["word", "reader"], []])
def test_a_plain_table(imported, columns):
    assert_reads_owls(imported(fixations().drop(columns))[0])


@pytest.mark.parametrize("layout", [data_viewer, popeye])
def test_fixations_off_the_text_or_beyond_the_limits_are_counted(imported, layout):
    path = [(None, 90), *PATH[:2], (4, 40), (None, 120), (1, 2000), *PATH[2:]]
    corpus, said = imported(layout(fixations(path=path)).reverse(), texts=[MICE, OWLS])
    assert_reads_owls(corpus)
    assert all(
        count in said for count in ("2 fixations off the text", "1 fixations under 80", "1 fixations over")
    )


def test_the_limits_can_be_lifted(imported):
    corpus, _ = imported(fixations(path=[(1, 40), (2, 200), (4, 2000)]), limits=None)
    assert corpus.words["total_duration"].to_list() == [40, 200, 0, 2000]


def test_strays_are_left_out_of_passages(imported):
    passage = " ".join([OWLS, MICE] * 4)
    corpus, said = imported(fixations(passage, [(30, 200), (1, 200), (3, 200), (5, 200)]))
    assert corpus.sentences.height == 8 and "1 fixations that stray" in said
    assert corpus.fixations["sentence_id", "word_id"].rows() == [(1, 1), (1, 3), (2, 1)]


def test_readers_between_them_give_the_text(imported):
    parts = [fixations(path=[(1, 200), (4, 200)]), fixations(path=[(2, 200), (3, 200)], reader="bob")]
    assert imported(*map(data_viewer, parts))[0].sentences["text"].to_list() == [OWLS]


@pytest.mark.parametrize("path", [[(1, 200), (4, 200)], [(1, 200), (2, 200)]])
@pytest.mark.parametrize("columns", [["text"], ["text", "word"]])
def test_without_the_texts_it_says_what_it_needs(imported, path, columns):
    table = fixations(path=path).drop(columns)
    with pytest.raises(CogjaxError, match="Pass --texts"):
        imported(table)
    assert imported(table, texts=[OWLS, MICE])[0].sentences["text"].to_list() == [OWLS]


@pytest.mark.parametrize("labels", ["pre critical spillover end", "1 2 3 4", ". . . ."])
def test_labels_that_are_no_words_give_no_text(imported, labels):
    with pytest.raises(CogjaxError, match="Pass --texts"):
        imported(*(data_viewer(fixations(labels, reader=str(reader))) for reader in range(10)))


def test_trials_in_any_order_find_their_texts(imported):
    trials = [fixations(), fixations(MICE, text_id="2"), fixations(MICE, reader="bob")]
    with pytest.raises(CogjaxError, match="not the same text"):
        imported(*map(data_viewer, trials))
    corpus, _ = imported(*map(data_viewer, trials), texts=[OWLS, MICE])
    readers = corpus.readings.join(corpus.sentences, "text_id").group_by("text").len()
    assert dict(readers.rows()) == {OWLS: 1, MICE: 2}


def test_an_items_wordings_are_texts_of_their_own(imported):
    other = OWLS.replace("hunt", "hoot")
    skipping = [(1, 200), (4, 200)]  # the word in which they differ
    trials = [fixations(condition="a"), fixations(other, skipping, condition="b", reader="bob")]
    items = pl.DataFrame({"item": 1, "condition": ["a", "b"], "sentence": [OWLS, other]})
    with pytest.raises(CogjaxError, match="no single text"):
        imported(*(trial.drop("text") for trial in trials), texts=[OWLS, other])
    for corpus, _ in (imported(*trials), imported(*(trial.drop("text") for trial in trials), texts=items)):
        assert corpus.sentences["text_id", "item", "total_duration"].rows() == [
            ("1/a", "1", 1000),
            ("1/b", "1", 400),
        ]


def test_even_a_few_trials_that_fit_two_texts_are_not_lost_unasked(imported):
    texts = ["Owls hunt mice at night.", "Owls eat mice at night."]
    trials = [fixations(texts[0], reader=str(reader)) for reader in range(25)]
    trials.append(fixations(texts[0], [(word, 200) for word in (1, 3, 4, 5)]))
    with pytest.raises(CogjaxError, match="need a text_id or condition"):
        imported(*map(data_viewer, trials), texts=texts)
    corpus, said = imported(*map(data_viewer, trials), texts=texts, as_is=True)
    assert corpus.readings.height == 25 and "4 fixations of trials that fit no single text" in said


@pytest.mark.parametrize("areas", [[2, 10, 6, 8, 13], [2, 12, 5, 8, 16]], ids=["letters", "with spaces"])
def test_areas_of_letters(imported, areas):
    spelled = OWLS if areas[-1] == 16 else OWLS.replace(" ", "")
    table = fixations().with_columns(
        word_id=pl.Series(areas), word=pl.Series([spelled[n - 1] for n in areas])
    )
    assert_reads_owls(imported(data_viewer(table), texts=[MICE, OWLS])[0])


@pytest.mark.slow
def test_a_script_without_spaces(imported):
    table = fixations().drop("word").with_columns(text=pl.lit("猫头鹰在夜里捕食。"))
    corpus, _ = imported(table, language="zh")
    assert corpus.sentences["text"].to_list() == ["猫头鹰在夜里捕食。"]
    assert corpus.words["word", "total_duration"].rows() == list(
        zip(["猫头鹰", "在", "夜里", "捕食。"], TOTAL, strict=True)
    )


def test_a_passage_given_sentence_by_sentence(imported):
    steps = [(OWLS, 1, 4), (MICE, 2, 1), (OWLS, 1, 2), (MICE, 2, 3)]
    corpus, _ = imported(*(fixations(text, [(word, 200)], sentence_id=n) for text, n, word in steps))
    assert corpus.words["go_past_duration"].to_list() == [0, 0, 0, 200, 400, 0, 200, 0]


def test_a_passage_whose_sentences_count_their_own_words(imported):
    steps = [(1, 3), (2, 2), (1, 4)]
    trial = [fixations(f"{OWLS} {MICE}", [(word, 200)], sentence_id=n).drop("word") for n, word in steps]
    assert imported(*trial)[0].fixations["sentence_id", "word_id"].rows() == steps


def test_a_column_with_the_target_word_is_not_the_fixated_word(imported):
    assert_reads_owls(imported(fixations(word="hunt"))[0])


def test_only_a_first_reading_counts(imported):
    corpus, said = imported(fixations(), fixations(MICE, text_id="2"), fixations(path=[(1, 500)]))
    assert corpus.words["total_duration"].to_list() == TOTAL * 2 and "in an earlier trial" in said


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (pl.col("word_id") - 1, "from 1"),
        (pl.col("word_id") * 3, "has no word 9"),
        (pl.col("word_id") / 2, "whole number"),
        (pl.col("fixation_duration") / 1000, "--unit s"),
        (-pl.col("fixation_duration"), "at least 0"),
        (pl.lit(1).alias("fixation_number"), "already has a fixation 1"),
    ],
)
def test_what_cannot_be_right_is_refused(imported, change, complaint):
    with pytest.raises(CogjaxError, match=complaint):
        imported(fixations().drop("word").with_columns(change))


def test_rows_sorted_by_word_are_refused(imported):
    with pytest.raises(CogjaxError, match="sorted by word"):
        imported(*(fixations(reader=str(reader)).sort("word_id") for reader in range(40)))


def test_simulated_fixations_are_all_kept_and_stay_flagged(tmp_path):
    """The same sentence twice, and a fixation that a recording's limits would leave out."""
    trials = [fixations(path=[(1, 40), (3, 200)], trial=1), fixations(trial=2)]
    table = pl.concat(trials).drop("text_id", "word").with_columns(simulated=True)
    table.rename({"word_id": "word_number", "trial": "text_number"}).write_csv(tmp_path / "pilot.csv")
    assert cogjax.import_corpus(tmp_path / "pilot.csv", tmp_path / "a.csv", "en").is_simulated
    for file in tmp_path.glob("a.*"):
        file.rename(file.with_name(file.name.replace("a.", "real.", 1)))
    corpus = cogjax.load_corpus(tmp_path / "real.csv")
    assert corpus.name == "simulated_real"
    assert corpus.words["total_duration"].to_list() == [40, 0, 200, 0, *TOTAL]


def test_a_stored_table_of_format_3_opens_whole(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "format_3/imported", tmp_path / "imported")
    corpus = cogjax.load_corpus(folder / "owls.csv")
    assert_reads_owls(corpus)
    assert corpus.is_simulated and len(corpus.tables()) == 5
    side_file = folder / "owls.fixations.csv"
    side_file.write_text("".join(side_file.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(CogjaxError, match="rows were lost"):
        cogjax.load_corpus(folder / "owls.csv")


def assert_same_readings(imported, public):
    def readings(corpus):
        rows = corpus.word_readings.join(
            corpus.sentences["text_id", "sentence_id", "text"], ["text_id", "sentence_id"]
        )
        return rows.select("word", *WORD_MEASURES).sort(pl.all())

    assert_frame_equal(readings(imported), readings(public))


@pytest.mark.slow
def test_ucls_fixations_import_as_the_public_corpus(real_data):
    native = [f"subj_nr!={reader}" for reader in (22, 24, 26, 27, 34, 36)]
    corpus, _ = read_report(real_data / "ucl/eyetracking.fix.txt", "en", where=native, limits=None)
    assert_same_readings(corpus, cogjax.load_corpus("ucl"))


@pytest.mark.slow
def test_reading_brains_reports_import_as_the_public_corpus(real_data):
    paths = [real_data / name for name in files_in("reading_brain")]
    corpus, _ = read_report(paths, "en", {"word": "Words"}, limits=None)
    assert_same_readings(corpus, cogjax.load_corpus("reading_brain"))


@pytest.mark.slow
def test_copcos_reports_of_letters_find_their_paragraphs(real_data, tmp_path):
    public = cogjax.load_corpus("copco")
    paragraphs = public.sentences.group_by("text_id").agg(pl.col("text").str.join(" "))
    (tmp_path / "texts.txt").write_text("\n".join(paragraphs["text"]), encoding="utf-8")
    paths = [real_data / f"copco/fixations/FIX_report_{reader}.txt" for reader in ("P02", "P44")]
    where = ["speechid!=1327", "paragraphid!=-1"]
    # A few paragraphs fit no text, as their accents have areas of their own.
    corpus, _ = read_report(paths, "da", texts=tmp_path / "texts.txt", where=where, marks="none", as_is=True)
    own = public.word_readings.filter(pl.col("reader").is_in(["P02", "P44"]))
    assert corpus.word_readings.height > 0.9 * own.height
    np.testing.assert_allclose(
        corpus.word_readings[WORD_MEASURES].mean(), own[WORD_MEASURES].mean(), rtol=0.03
    )
