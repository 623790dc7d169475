"""Several files, the options of `data import`, and the measures of each format."""

import pytest

import cogjax
from cogjax import CogjaxError
from reports import CASES, area_report, read_report, totals

PER_WORD = ["first_fixation_duration", "go_past_duration", "skip_rate", "regression_rate"]


def one_reader(time):
    return "item,word,total_duration\n" + "".join(f"1,{word},{time}\n" for word in ("Owls", "hunt", "mice."))


def test_each_file_is_a_reader_unless_a_column_is(cli, write, tmp_path):
    files = [write("ann.csv", one_reader(100)), write("bob.csv", one_reader(300), "utf-16")]
    assert cli("data", "import", *files, "--lang", "en", "--out", tmp_path / "out.csv")[0] == 0
    corpus = cogjax.load_corpus(tmp_path / "out.csv")
    assert corpus.readings["reader", "total_duration"].rows() == [("ann", 300), ("bob", 900)]
    files = [write(f"{day}.tsv", area_report(text)) for day, text in enumerate(["Owls|hunt.", "Mice|hide."])]
    assert set(read_report(files, "en")[0].readings["reader"]) == {"r0", "r1"}


def test_files_that_all_name_the_same_reader_are_refused(write):
    files = [write(f"{name}.tsv", area_report("Owls|hunt.", readers=1)) for name in "ab"]
    with pytest.raises(CogjaxError, match="b.tsv, row 2: reader r0 reads the same sentences again"):
        read_report(files, "en")


def test_practice_trials_are_pointed_out_and_can_be_left_out():
    assert "--where 'practice!=True'" in read_report(CASES / "practice.tsv", "en")[1]
    for where in (["practice!=True"], ["PRACTICE=false"], ["TRIAL_INDEX=2"]):
        corpus, said = read_report(CASES / "practice.tsv", "en", where=where)
        assert totals(corpus) == {"The fox hid well.": 800}
        assert "practice trials" not in said


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("practice!=Ture", "No row has the value"),
        ("phase=test", "no column phase"),
        ("practice", "takes"),
        ("TRIAL_INDEX!=1.0", "include: 1, 2"),
    ],
)
def test_a_mistyped_condition_is_refused(where, message):
    with pytest.raises(CogjaxError, match=message):
        read_report(CASES / "practice.tsv", "en", where=[where])


def test_a_condition_matches_text_as_it_is_written():
    assert list(totals(read_report(CASES / "where.tsv", "en", where="ver=1.1")[0])) == ["Owls hunt mice."]
    corpus, _ = read_report(CASES / "where.tsv", "en", where=["ver!=1.1", "RECORDING_SESSION_LABEL=1"])
    assert totals(corpus) == {"The fox hid well.": 800, "A dog ran.": 600}


def test_rows_that_are_left_out_may_have_any_number_of_cells():
    report, columns = CASES / "ibex_ragged.tsv", {"total_duration": "ReadingTime"}
    with pytest.raises(CogjaxError, match="row 2 has 6 cells.*--where"):
        read_report(report, "en", columns)
    corpus, _ = read_report(report, "en", columns, where="Controller=DashedSentence")
    assert totals(corpus) == {"The cook salted the stew.": 1020}


def test_a_report_without_a_header_row(cli, write, tmp_path):
    report = write("a.csv", one_reader(200).partition("\n")[2])
    options = ["--lang", "en", "--out", tmp_path / "out.csv"]
    assert "--header" in cli("data", "import", report, *options)[0]
    assert cli("data", "import", report, *options, "--header", "item,word,total_duration")[0] == 0
    assert totals(cogjax.load_corpus(tmp_path / "out.csv")) == {"Owls hunt mice.": 600}


def test_seconds_become_milliseconds():
    assert totals(read_report(CASES / "seconds.tsv", "en", unit="s")[0]) == {"Owls hunt mice.": 600}


@pytest.mark.parametrize(("time", "unit"), [(5.4, None), (200_000, None), (200, "s")])
def test_times_that_are_not_credible_are_refused(write, time, unit):
    with pytest.raises(CogjaxError, match="not credible"):
        read_report(write("a.csv", one_reader(time)), "en", unit=unit)


def test_all_problems_come_in_one_message(write):
    rows = "a,1,1,Owls,fast,1\na,1,2,hunt,200,one\n,1,3,mice.,200,1\na,1,2,hunt,200,1\n"
    with pytest.raises(CogjaxError) as error:
        read_report(write("a.csv", "reader,item,word_id,word,total_duration,fixation_count\n" + rows))
    for problem in ("'fast'", "'one'", "row 4, column reader is empty", "--lang", "rows 3 and 5"):
        assert problem in str(error.value)


def test_a_family_and_an_encoding_can_be_named(cli, write, tmp_path):
    report = write("a.csv", "item,text,total_duration\n7,Die Tür klemmt.,900\n", "mac_roman")
    options = ["--lang", "de", "--family", "meco", "--encoding", "mac_roman", "--unit", "ms"]
    assert cli("data", "import", report, *options, "--out", tmp_path / "out.csv")[0] == 0
    stored = cogjax.load_corpus(tmp_path / "out.csv").sentences
    assert stored["family", "text_id", "text"].rows() == [("meco", "7", "Die Tür klemmt.")]


def test_a_family_needs_text_ids(write):
    with pytest.raises(CogjaxError, match="text_id=NAME"):
        read_report(write("a.csv", "text,total_duration\nOwls hunt.,900\n"), "en", family="meco")


@pytest.mark.parametrize(
    "header",
    [
        "RECORDING_SESSION_LABEL,TRIAL_INDEX,IA_ID,IA_LABEL,IA_DWELL_TIME,IA_FIRST_RUN_DWELL_TIME,"
        "IA_FIRST_FIXATION_DURATION,IA_REGRESSION_PATH_DURATION,IA_REGRESSION_OUT,IA_SKIP",
        "subid,trialid,ianum,ia,dur,firstrun.dur,firstfix.dur,firstrun.gopast,firstrun.reg.out,firstrun.skip",
        "PP_NR,PART,WORD_ID,WORD,WORD_TOTAL_READING_TIME,WORD_GAZE_DURATION,WORD_FIRST_FIXATION_DURATION,"
        "WORD_GO_PAST_TIME,unused,WORD_SKIP",
        "reader,text_id,word_id,word,total_duration,first_pass_duration,first_fixation_duration,"
        "go_past_duration,regression_rate,unused",
    ],
)
def test_every_format_gives_the_measures_per_word(write, header):
    rows = [
        "a,1,1,Uilen,300,200,200,200,0,0",
        "a,1,2,jagen.,400,300,100,500,1,0",
        "b,1,1,Uilen,.,.,.,.,.,1",
        "b,1,2,jagen.,200,200,200,200,0,0",
    ]
    corpus, _ = read_report(write("a.csv", "\n".join([header, *rows])), "nl")
    assert corpus.words.select(PER_WORD).rows() == [(100, 100, 0.5, 0), (150, 350, 0, 0.5)]


@pytest.mark.parametrize("measure", PER_WORD)
def test_one_measure_is_enough_and_surprisal_is_kept(write, tmp_path, measure):
    values = (0.25, 0.5) if measure.endswith("rate") else (180, 220)
    content = f"item,word,{measure},surprisal\n1,Owls,{values[0]},\n1,hunt.,{values[1]},7.5\n"
    cogjax.import_corpus(write("a.csv", content), tmp_path / "out.csv", "en")
    words = cogjax.load_corpus(tmp_path / "out.csv").words
    assert words[measure, "surprisal"].rows() == [(values[0], None), (values[1], 7.5)]
