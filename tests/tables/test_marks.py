"""Marks belong to a list of items, and prose has none."""

import polars as pl
import pytest

from cogjax import CogjaxError
from cogjax.tables import sources
from cogjax.tables.stimuli import Stimuli
from cogjax.text.marks import without_marks
from reports import CASES

FOX = "The fox hid well."


def texts(source, **options):
    return Stimuli(source, **options).whole().sentences["text"].to_list()


@pytest.mark.parametrize(
    "marked",
    [
        "The fox|hid|well.",
        "The fox | hid | well|.",
        "The *fox* hid ^well.",
        "The*fox*hid*well.",
        "The fox/ hid/ well.",
        "The/fox/hid/well.",
        "The_fox hid_well.",
        "The fox\\nhid well.",
        "The fox [hid] {well}.",
        "[The fox ] hid well.",
    ],
)
def test_marks_are_dropped_and_printed(marked, capsys):
    assert texts([marked, "A filler."]) == [FOX, "A filler."]
    assert "Read as region marks" in capsys.readouterr().err
    assert texts([marked], marks="none") == texts([marked], split=True) == [marked]
    assert "If region marks, pass --marks" in capsys.readouterr().err


@pytest.mark.parametrize(
    "line",
    [
        "What the f*** is an A* in maths?",
        "He and/or she paid 1/2 of 3 * 4 for x^2.",
        "Write to jane_doe@example.com or see https://a.org/b/c/d/e/.",
        "C:\\new\\notes is the folder.",
        "The fox [sic] hid [1].",
        "The ____ hid well.",
        "Lehrer*innen und Schüler*innen kamen.",
        "वह आया |",
    ],
)
def test_signs_that_are_text_stay_and_are_printed(line, capsys):
    assert texts([line]) == [line]
    assert "Read as text" in capsys.readouterr().err


def test_the_lists_of_labs():
    assert texts(CASES / "star_separator.csv")[0] == "The gardener watered the tulips before sunrise."
    assert " its web for " in texts(CASES / "brackets_and_fillers.csv")[0]
    assert texts(["小猫/在花园里/睡觉。", '"Go|home|," he said|(twice|).']) == [
        "小猫在花园里睡觉。",
        '"Go home," he said (twice).',
    ]


def test_one_decision_holds_for_the_whole_file(monkeypatch):
    monkeypatch.setattr(sources, "CHUNK_ROWS", 1)
    assert texts(["The fox*hid well.", FOX, FOX, "The *fox* hid well."]) == [FOX] * 4


def test_the_user_names_the_marks():
    assert texts(["The fox#hid <well>.", "An *A*."], marks="#<>") == [FOX, "An *A*."]
    assert texts(["The fox|hid well."], marks="|", split=True) == [FOX]
    plain, _ = without_marks(pl.Series(["The|[fox]|hid."]), None, keep_brackets=True)
    assert plain.to_list() == ["The [fox] hid."]
    with pytest.raises(CogjaxError, match="--marks takes"):
        texts([FOX], marks="off")
