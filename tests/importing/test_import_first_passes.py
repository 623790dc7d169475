"""A word that was passed over and read later has no first pass, whatever the report calls that visit."""

import polars as pl
import pytest

from cogjax import CogjaxError
from reports import CASES, read_report

WORDS = ["Owls", "hunt", "at", "night."]
DATA_VIEWER = {
    "reader": "RECORDING_SESSION_LABEL",
    "trial": "TRIAL_INDEX",
    "word_id": "IA_ID",
    "word": "IA_LABEL",
    "total_duration": "IA_DWELL_TIME",
    "first_pass_duration": "IA_FIRST_RUN_DWELL_TIME",
}


@pytest.fixture
def imported(tmp_path):
    """Each of 70 readers visits `hunt` late, and never fixates `at`."""

    def run(columns, names=None, **options):
        times = {"total_duration": [200, 250, 0, 300], "first_pass_duration": [200, 150, 0, 300]}
        trial = pl.DataFrame({"trial": 1, "word_id": [1, 2, 3, 4], "word": WORDS} | times | columns)
        table = pl.DataFrame({"reader": range(70)}).join(trial, how="cross")
        table.rename(names or {}).write_csv(tmp_path / "report.csv")
        corpus, said = read_report(tmp_path / "report.csv", "en", **options)
        return corpus.words, said

    return run


@pytest.mark.parametrize(
    "columns",
    [{name: [0, 1, 1, 0]} for name in ("IA_SKIP", "WORD_SKIP", "firstrun.skip", "skip")]
    + [{"FFP": [1, 0, 0, 1]}, {"IA_FIRST_FIX_PROGRESSIVE": ["1", "0", ".", "1"]}]
    + [{"first_pass_duration": [200, 0, 0, 300]}, {"IA_SKIP": [0, 1, 0, 0]}],
)
def test_late_visits_that_a_report_marks_are_no_first_pass(imported, columns):
    words, _ = imported(columns)
    assert words["first_pass_duration"].to_list() == [200, 0, 0, 300]
    assert words["first_pass_skip_rate"].to_list() == [0, 1, 1, 0]
    assert words["skip_rate"].to_list() == [0, 0, 1, 0]


def test_data_viewers_first_passes_are_left_out_without_the_mark(imported):
    words, said = imported({}, DATA_VIEWER)
    assert "first_pass_duration" not in words.columns and "Export IA_SKIP" in said
    assert imported({}, DATA_VIEWER, as_is=True)[0]["first_pass_duration"].to_list() == [200, 150, 0, 300]


def test_a_tables_own_first_passes_are_kept_with_a_note(imported):
    words, said = imported({"skip": [0, 0, 1, 0]})
    assert words["first_pass_duration"][1] == 150 and "late visits" in said
    assert "first_pass_skip_rate" not in words.columns


def test_a_regions_times_are_not_its_sentences():
    with pytest.raises(CogjaxError, match="one region"):
        read_report(CASES / "region_as_sentence.tsv", "en")
    assert read_report(CASES / "region_as_sentence.tsv", "en", as_is=True)[0].sentences.height == 3
