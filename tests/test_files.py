"""Files as people really save them."""

import csv
import tempfile
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from cogjax import CogjaxError
from cogjax.files import limits, text
from cogjax.files.numbers import parse_numbers
from cogjax.files.reading import read_table
from cogjax.files.writing import check_output, write_table
from cogjax_schemas.names import ROW

CLEAN = "word\ttime\ncafé\t1\nnaïve’s\t2\n"
EXPECTED = [("café", "1"), ("naïve’s", "2")]


def rows(path):
    return read_table(path, ["word", "time"]).drop(ROW).rows()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings(write, encoding, ending):
    assert rows(write("report.xls", CLEAN.replace("\n", ending), encoding)) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_a_file_larger_than_the_encoding_sample(write, monkeypatch, encoding):
    monkeypatch.setattr(text, "_SAMPLE_BYTES", 1000)
    content = "\ufeff" * (encoding == "utf-16-be") + "Паром ушёл до шторма.\n" * 200
    assert set(text.read_lines(write("long.txt", content, encoding))) == {"Паром ушёл до шторма.\n"}


@given(st.lists(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1), min_size=1))
def test_utf8_is_never_taken_for_another_encoding(lines):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "a.txt").write_text("\n".join(lines), encoding="utf-8")
        assert [line.rstrip("\n") for line in text.read_lines(path)] == lines


def test_another_code_page_is_refused(write):
    with pytest.raises(CogjaxError, match="Save it as UTF-8"):
        list(text.read_lines(write("a.txt", "Паром ушёл до начала шторма, и мы остались.\n", "cp1251")))


def test_title_semicolons_empty_rows_and_letter_case(write):
    table = read_table(
        write("a.csv", "My study, part 2\n\nWORD; Time;\ncafé;1;\n;;\n\nnaïve’s;2;\n"), ["word", "time"]
    )
    assert table.select(ROW, "WORD", "Time").rows() == [(4, *EXPECTED[0]), (7, *EXPECTED[1])]


@pytest.mark.parametrize("words", [['"Go', "on", 'now"'], ['"Go"', "on", "now"], ['"Go', "on", "now"]])
def test_quotes_in_an_unquoted_tsv_merge_no_rows(write, words):
    assert rows(write("a.tsv", "word\ttime\n" + "".join(f"{w}\t1\n" for w in words))) == [
        (w, "1") for w in words
    ]


def test_a_quoted_tsv_loses_its_quotes(write):
    assert rows(write("a.tsv", 'word\ttime\n"say ""no"""\t1\n')) == [('say "no"', "1")]


def test_words_that_look_like_values_stay_words(write):
    words = ["NA", "null", "nan", "None", "true", "1", "."]
    assert [
        row[0] for row in rows(write("a.csv", "word,time\n" + "".join(f"{w},1\n" for w in words)))
    ] == words


def test_a_workbook_keeps_row_numbers_and_typed_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Ask about the consent forms")
        sheet = book.add_worksheet()
        for number, row in [
            (1, ["Title"]),
            (3, ["word", "time"]),
            (4, [True, 1.5]),
            (5, [7, "."]),
            (6, ["NA", 2]),
        ]:
            sheet.write_row(number, 0, row)
    table = read_table(tmp_path / "a.xlsx", ["word", "time"])
    assert table.rows() == [(5, "true", "1.5"), (6, "7", "."), (7, "NA", "2")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("word,time\na, b,1\n", "row 2 has 3 cells"),
        ("word,time\nb\n", "row 2 has 1 cells"),
        ('word,time\n"a,1\nb,2\n', "row 2 has a quotation mark"),
        ("word,word\na,b\n", "two columns called word"),
    ],
)
def test_broken_tables_are_refused(write, content, message):
    with pytest.raises(CogjaxError, match=message):
        rows(write("a.csv", content))


def numbers(*cells):
    table = pl.DataFrame({"total_duration": cells}).with_row_index(ROW, 2)
    return parse_numbers(table, ["total_duration"], "a.csv")["total_duration"].to_list()


def test_numbers_as_people_write_them():
    assert numbers("1234,5", "1.234", ".", "NA", " 7 ") == [1234.5, 1234, None, None, 7]
    assert numbers("1,234.5", "1,234", "1e3", "1 234") == [1234.5, 1234, 1000, 1234]
    assert numbers(*["1"] * 200, ".")[-1] is None


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,234"], "thousands"),
        (["1.234", "950"], "thousands"),
        (["1,5", "1.5"], "mixes"),
        (["1", "12 ms"], "row 3"),
    ],
)
def test_unclear_numbers_are_refused(cells, message):
    with pytest.raises(CogjaxError, match=message):
        numbers(*cells)


def test_formulas_stay_text_in_a_spreadsheet(tmp_path):
    write_table(tmp_path / "a.csv", pl.DataFrame({"=name": ["=1+1", "@x", "- Hello", "-1.5"]}))
    cells = [row[0] for row in csv.reader((tmp_path / "a.csv").read_text().splitlines())]
    assert cells == ["'=name", "'=1+1", "'@x", "'- Hello", "-1.5"]


@given(
    st.lists(st.text("a ,;\t\"'=-é", min_size=1).filter(str.strip), min_size=1),
    st.sampled_from(["csv", "tsv", "parquet"]),
)
def test_what_is_written_reads_back(words, kind):
    with tempfile.TemporaryDirectory() as folder:
        write_table(
            path := Path(folder) / f"a.{kind}", pl.DataFrame({"word": words}).with_columns(time=pl.lit("1"))
        )
        assert [word.strip() for word, _ in rows(path)] == [word.strip() for word in words]


def test_outputs_are_not_overwritten(write):
    with pytest.raises(CogjaxError, match="--overwrite"):
        check_output(write("a.csv", "x"), overwrite=False)


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_ROWS", "rows, which is"), ("MAX_LINE_CHARACTERS", "characters, which is")]
)
def test_limits(write, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(CogjaxError, match=message):
        rows(write("a.tsv", CLEAN))


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(CogjaxError, match="limit is 4 GB"):
        rows(tmp_path / "a.csv")
