"""An imported table and its side files. Never regenerate tests/format_1 or tests/format_2."""

import errno
import itertools
import os
import shutil
from pathlib import Path

import polars as pl
import pytest

import cogjax
from cogjax import CogjaxError
from cogjax_schemas.names import SENTENCE_KEY
from reports import area_report, totals

TESTS = Path(__file__).parents[1]
SIDES = ["readers", "words", "word_means"]
OLD, NEW = "Owls|hunt.|Mice|hide|well.", "Owls|sleep.|Mice|eat|well."


@pytest.fixture
def store(write, tmp_path):
    def store(labels=OLD, name="study.csv", overwrite=False):
        report = write("report.tsv", area_report(labels))
        return cogjax.import_corpus(report, tmp_path / name, "en", overwrite=overwrite)

    return store


def test_a_stored_table_of_format_2_opens_whole():
    corpus = cogjax.load_corpus(TESTS / "format_2/imported/simulated.csv")
    assert corpus.facts() == {"definition": "word_sum", "split_unit": "text"}
    assert corpus.sentences["family", "text_id", "text", "total_duration"].rows() == [
        ("owls", "7", "Owls hunt.", 450),
        ("owls", "7", "Mice hide.", 500),
    ]
    assert corpus.readings["total_duration"].to_list() == [700, 500, 200, 500]
    assert corpus.word_readings["skip_rate"].to_list() == [0, 0, 0, 0, 1, 0, 0, 0]
    assert corpus.words["word", "go_past_duration", "regression_rate", "surprisal"].rows() == [
        ("Owls", 100, 0, 12.5),
        ("hunt.", 350, 0.5, 6),
        ("Mice", 250, 0, 9),
        ("hide.", 250, 0, 7.5),
    ]


def test_a_stored_table_of_format_1_opens_whole():
    corpus = cogjax.load_corpus(TESTS / "format_1/simulated.csv")
    for table, name in [
        (corpus.sentences, ""),
        (corpus.readings, ".readers"),
        (corpus.word_readings, ".words"),
    ]:
        stored = pl.read_csv(TESTS / f"format_1/simulated{name}.csv", schema_overrides={"text_id": pl.String})
        stored = stored.drop("definition", strict=False)
        assert table.select(stored.columns).equals(stored)


def test_what_format_1_stored_is_not_read_as_a_report_again(write):
    content = (
        "language,text_id,sentence_id,text,total_duration,definition\nen,1,4,A [red] | b_c.,0.5,unknown\n"
    )
    assert cogjax.load_corpus(write("a.csv", content)).sentences.rows() == [
        ("en", "1", 4, "A [red] | b_c.", 0.5)
    ]


@pytest.mark.parametrize("side", SIDES)
def test_a_side_file_that_is_missing_stale_or_cut_short_is_refused(store, tmp_path, side):
    store(), store(NEW, "other.csv")
    file = tmp_path / f"study.{side}.csv"
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(CogjaxError, match="rows were lost"):
        cogjax.load_corpus(tmp_path / "study.csv")
    shutil.copy(tmp_path / f"other.{side}.csv", file)
    with pytest.raises(CogjaxError, match="from another import"):
        cogjax.load_corpus(tmp_path / "study.csv")
    file.unlink()
    with pytest.raises(CogjaxError, match=f"study.{side}.csv is missing"):
        cogjax.load_corpus(tmp_path / "study.csv")


def test_a_stale_side_file_of_format_1_is_refused(tmp_path):
    for file in (TESTS / "format_1").glob("simulated*.csv"):
        shutil.copy(file, tmp_path)
    readers = tmp_path / "simulated.readers.csv"
    pl.read_csv(readers).with_columns(pl.col("total_duration") * 2).write_csv(readers)
    with pytest.raises(CogjaxError, match="does not average"):
        cogjax.load_corpus(tmp_path / "simulated.csv")


def test_sentences_can_be_deleted_from_the_table(store, tmp_path):
    store()
    pl.read_csv(tmp_path / "study.csv").tail(1).write_csv(tmp_path / "study.csv")
    corpus = cogjax.load_corpus(tmp_path / "study.csv")
    assert corpus.words["word"].to_list() == ["Mice", "hide", "well."]
    assert corpus.readings.n_unique(SENTENCE_KEY) == 1


def test_overwriting_replaces_or_removes_the_tables_own_side_files(store, write, tmp_path):
    store()
    assert store(NEW, overwrite=True).checksum() == cogjax.load_corpus(tmp_path / "study.csv").checksum()
    means = write("means.csv", "text,total_duration\nOwls hunt.,500\n")
    cogjax.import_corpus(means, tmp_path / "study.csv", "en", overwrite=True)
    assert [path.name for path in tmp_path.glob("study*")] == ["study.csv"]


@pytest.mark.parametrize("content", ["word,count\nowl,3\n", "word,stamp\nowl,2024\n", ""])
def test_a_users_file_with_a_side_files_name_is_left_alone(store, write, tmp_path, content):
    theirs = write("study.words.csv", content)
    means = write("means.csv", "text,total_duration,stamp\nOwls hunt.,500,2024\n")
    for _ in range(2):
        cogjax.import_corpus(means, tmp_path / "study.csv", "en", overwrite=True)
    assert cogjax.load_corpus(tmp_path / "study.csv").words is None
    with pytest.raises(CogjaxError, match="study.words.csv is in the way"):
        store(overwrite=True)
    assert theirs.read_text() == content


@pytest.mark.slow
@pytest.mark.parametrize("files_that_fit", range(4))
@pytest.mark.parametrize("replacing", [False, True])
def test_an_import_can_be_repeated_after_a_full_disk(store, tmp_path, monkeypatch, files_that_fit, replacing):
    if replacing:
        store()
    written = itertools.count()

    def fsync(descriptor):
        if next(written) == files_that_fit:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(CogjaxError, match="No space left"):
        store(NEW, overwrite=replacing)
    if replacing:
        assert totals(cogjax.load_corpus(tmp_path / "study.csv")) == {
            "Owls hunt.": 400,
            "Mice hide well.": 600,
        }
    store(NEW, overwrite=replacing)
    assert cogjax.load_corpus(tmp_path / "study.csv").words["word"][1] == "sleep."


def test_a_later_format_is_refused(store, tmp_path):
    store()
    table = tmp_path / "study.csv"
    table.write_text(table.read_text().replace("cogjax3_", "cogjax4_"))
    with pytest.raises(CogjaxError, match="Upgrade cogjax"):
        cogjax.load_corpus(table)
