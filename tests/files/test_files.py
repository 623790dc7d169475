"""Files as people really save them."""

import csv
import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from cogjax import CogjaxError
from cogjax.files import limits, text
from cogjax.files.inputs import protect_inputs
from cogjax.files.numbers import parse_numbers
from cogjax.files.reading import read_parquet, read_table
from cogjax.files.writing import check_output, write_chunks, write_table
from cogjax_schemas.names import ROW

CLEAN = "word\ttime\ncafé\t1\nnaïve’s\t2\n"
EXPECTED = [("café", "1"), ("naïve’s", "2")]


def rows(path):
    return read_table(path, ["word", "time"]).drop(ROW).rows()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings(write, encoding, ending):
    assert rows(write("report.xls", CLEAN.replace("\n", ending), encoding)) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "cp1251"])
def test_the_first_letter_beyond_ascii_may_come_late(write, monkeypatch, encoding):
    monkeypatch.setattr(text, "_BLOCK", 1000)
    lines = ["The ferry left.\n"] * 200 + ["Паром ушёл до начала шторма.\n"] * 200
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    assert list(text.read_lines(write("long.txt", mark + "".join(lines), encoding))) == lines


@given(st.lists(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1), min_size=1))
def test_utf8_is_never_taken_for_another_encoding(lines):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "a.txt").write_text("\n".join(lines), encoding="utf-8")
        assert [line.rstrip("\n") for line in text.read_lines(path)] == lines


@pytest.mark.parametrize(
    ("line", "encoding", "language"),
    [
        ("Паром ушёл до начала шторма, и мы остались.", "cp1251", None),
        ("Το πλοίο έφυγε πριν από την καταιγίδα.", "cp1253", None),
        ("הילד אכל תפוח ואחר כך הלך לישון.", "cp1255", None),
        ("고양이가 정원에서 잠을 자고 있다.", "cp949", None),
        ("小猫在花园里睡觉，小狗在门口等我们。", "gbk", None),
        ("猫が庭で寝ている。犬も寝ている。", "cp932", None),
        ("Łódź odpłynęła przed burzą.", "cp1250", None),
        ("Kapı açık.", "cp1254", "tr"),
        ("Он ушёл.", "cp1251", "ru"),
        ("The piñata broke.", "cp1252", "en"),
    ],
)
def test_windows_code_pages(write, line, encoding, language):
    assert list(text.InputFile(write("a.txt", line, encoding), language=language).lines()) == [line]


def test_a_named_encoding_is_used(write):
    assert list(text.InputFile(write("a.txt", "Tür", "mac_roman"), "mac_roman").lines()) == ["Tür"]
    with pytest.raises(CogjaxError, match="not an encoding"):
        list(text.InputFile(write("a.txt", "Tür"), "base64").lines())


@pytest.mark.parametrize(("first", "second", "line"), [("utf-8", "cp1252", 31), ("cp1252", "utf-8", 1)])
def test_mixed_encodings_are_refused_at_the_first_bad_line(tmp_path, first, second, line):
    (tmp_path / "a.txt").write_bytes("A criança comeu.\n".encode(first) * 30 + "O pão.\n".encode(second))
    with pytest.raises(CogjaxError, match=f"line {line} is not UTF-8"):
        list(text.read_lines(tmp_path / "a.txt"))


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
    write_table(
        tmp_path / "a.csv", pl.DataFrame({"=name": ["=1+1", "@x", "- Hello", "-1.5", "-", "+", "--"]})
    )
    cells = [row[0] for row in csv.reader((tmp_path / "a.csv").read_text().splitlines())]
    assert cells == ["'=name", "'=1+1", "'@x", "'- Hello", "-1.5", "-", "+", "--"]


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


def test_no_name_of_an_input_can_be_an_output(write, tmp_path, monkeypatch):
    source, other = write("in.csv", "text"), write("other.csv", "text")
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    monkeypatch.chdir(tmp_path)
    with source.open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        for read, name in itertools.product(
            [source, "soft.csv", "-", tmp_path], ["in.csv", "soft.csv", "hard.csv"]
        ):
            with pytest.raises(CogjaxError, match="would replace the input"):
                check_output(Path(name), overwrite=True, inputs=[None, "geco", read])
    protect_inputs([source, pl.DataFrame()], [other, None])
    protect_inputs([tmp_path], [tmp_path / "new.csv"])


def test_a_second_writer_of_one_file_is_refused(tmp_path):
    out, table = tmp_path / "a.csv", pl.DataFrame({"word": ["first"]})

    def chunks():
        yield table
        with pytest.raises(CogjaxError, match="Another command is writing"):
            write_table(out, pl.DataFrame({"word": ["second"]}))
        yield table

    write_chunks(out, chunks())
    with pytest.raises(CogjaxError, match="exists"):  # for a writer that checked before the first finished
        write_chunks(out, [table], overwrite=False)
    assert out.read_text().split() == ["word", "first", "first"]
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize("kind", ["csv", "parquet"])
@pytest.mark.parametrize("parts", [1, 10])
def test_a_file_that_cannot_grow_gives_a_message_and_keeps_the_old_one(write, kind, parts):
    resource = pytest.importorskip("resource", reason="Only Unix limits a file's size.")
    out = write(f"a.{kind}", "old")
    table = pl.DataFrame({"time": np.random.default_rng(0).random(1_000_000)})
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4_000_000, limit[1]))
    try:
        with pytest.raises(CogjaxError, match=f"Could not write .*a.{kind}: .*File too large"):
            write_chunks(out, table.iter_slices(table.height // parts))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert out.read_text() == "old" and list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
@pytest.mark.parametrize("read", [rows, read_parquet])
def test_a_parquet_file_that_was_cut_short_gives_a_message(tmp_path, kept, read):
    write_table(path := tmp_path / "a.parquet", pl.DataFrame({"word": ["a", "b"]}))
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(CogjaxError, match="not a readable Parquet file"):
        read(path)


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
