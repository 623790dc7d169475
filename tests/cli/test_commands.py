"""The commands in turn, and what they say to a mistake."""

import polars as pl
import pytest


@pytest.mark.slow
def test_from_a_report_to_predictions_at_the_command_line(cli, tiny, english, tmp_path, write, monkeypatch):
    monkeypatch.chdir(tmp_path)
    english.words.rename({"total_duration": "Dwell"}).drop("language").write_csv("words.csv")
    importing = "data import words.csv --out mine.tsv --lang en --column total_duration=Dwell"
    assert cli(*importing.split())[0] == 0
    code, output = cli("train", "--corpus", "mine.tsv", "--model", tiny, "--recipe", "transfer", "--folds", 3)
    assert code == 0 and "Length" in output and len(output.splitlines()) <= 30
    svrs = cli("baselines")[1]
    assert "SVR, length" in svrs and len(svrs.splitlines()) <= 30
    assert "Scrambled" in cli("scramble", "--shuffles", 1)[1]
    assert "mean absolute error" in cli("calibrate", "mine.tsv")[1]
    new = write("new.txt", "The cook slept.\n")
    assert cli("predict", new, "--run", "runs/default", "--lang", "en", "--out", "new.parquet")[0] == 0
    assert pl.read_parquet("new.parquet")["predicted_total_duration"][0] > 0
    assert "Devices: " in cli("doctor")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate", "There is no run"),
        ("report", "There is no run"),
        ("train --recipe best", "Unknown recipe"),
        ("train --corpus nothing.csv", "no file"),
        ("train --only-fold 5", "0 to 4"),
        ("train --learning-rate nan", "above 0"),
        ("probe --langs sv", "sv=FILE"),
        ("features a.txt --lang en --out a.docx", "End it in .csv"),
        ("data export dundee --out a.csv", "Unknown corpus"),
    ],
)
def test_mistakes_end_with_a_message_and_leave_nothing_behind(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in cli(*arguments.split())[0]
    assert not list(tmp_path.iterdir())
