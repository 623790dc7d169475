"""What `predict` and `features` take for the text."""

import io
import sys

import pandas as pd
import polars as pl
import pytest

from cogjax import CogjaxError
from cogjax.tables.stimuli import Stimuli
from cogjax.text.segmenting import split_sentences
from reports import CASES, area_report

FOX = ["The fox hid well.", "The fox ran off."]


def texts(source, language="en", columns=None, split=False):
    return [text for chunk in Stimuli(source, language, columns, split) for text in chunk.ours["text"]]


@pytest.mark.parametrize(
    ("name", "language", "expected"),
    [
        ("markers.txt", "en", ["The tall nurse locked the door."] * 5),
        ("items.txt", "en", FOX),
        ("wordlist.csv", "en", ["house", "tree", "sentence", "dog", "cat"]),
        ("tr_cp1254.txt", None, ["Yaşlı adam kayığı sürüyor."]),
        ("fi_cp1252.txt", None, ["Älä päästä häntä.", "Hääyöaie on tässä."]),
        ("regex.csv", "en", ["Hi there."]),
    ],
)
def test_files_that_are_understood(name, language, expected):
    assert texts(CASES / name, language) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("text_is_id.csv", "could both be the text"),
        ("wrapped.txt", "Pass --split"),
        ("stray.xlsx", "stray cell"),
        ("gaps.tsv", "follows a gap"),
    ],
)
def test_files_that_are_refused(name, message):
    with pytest.raises(CogjaxError, match=f"{name}.*{message}"):
        texts(CASES / name)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,a,The fox hid.\n2,b,The fox ran.\n", "add a header row"),
        ("1\ta\tThe fox hid.\n1\tb\tThe fox ran.\n", "add a header row"),
        ('"item" "cond" "sentence"\n1 "a" "The fox hid."\n', "spaces between its columns"),
        ("1a. The fox hid.\n1b. The fox ran.\n2a. It woke.\n", "numbers its lines"),
        ("# fox 1 a\nThe fox hid.\n? Did it? Y\n", "Linger"),
        ('{"text": "The fox hid."}\n', "JSON"),
        ("<html><p>The fox hid.</p></html>", "HTML"),
        ("text,content\nFoxes,The fox hid well in the wood.\n", "could both be the text"),
        ("IA_LABEL\nthe\nfox\nhid\n", "one word of a text in each row"),
        ("The cafÃ© closed.\n", "damaged letters"),
    ],
)
def test_what_is_not_text_is_never_read_as_words(write, content, message):
    with pytest.raises(CogjaxError, match=message):
        texts(write("a.txt", content))


@pytest.mark.parametrize(
    "lines",
    [
        ["Later, the cat slept.", "Then, it woke."],
        ["the dog barked", "the cat slept"],
        ["1,000 people came.", "2,000 stayed at home."],
        ["He and/or she paid 1/2 of 3 * 4."],
        ["他来了,我走了。", "你来了,他走了。"],
        ["वह आया |"],
    ],
)
def test_plain_lines_stay_as_they_are(write, lines):
    assert texts(write("a.txt", "\n".join(lines)), None) == lines


def test_marks_are_dropped_and_that_is_said(capsys):
    marked = ["The fox|hid|well.", "The *fox* hid ^well.", "The_fox hid_well.", "The fox\\nhid well."]
    assert texts([*marked, f"\x1b[32m{FOX[0]}\x1b[0m"]) == [FOX[0]] * 5
    assert "Region marks" in capsys.readouterr().err


def test_brackets_are_marks_only_if_the_items_all_have_them():
    assert texts(["The fox [hid] well.", "The fox {ran off}."]) == FOX
    assert texts(["The fox [sic] hid.", FOX[1]]) == ["The fox [sic] hid.", FOX[1]]


def test_a_table_on_standard_input_is_a_table(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((CASES / "items.txt").read_bytes())))
    assert texts("-") == FOX


def test_python_objects():
    assert texts({"item": [1, 2], "text": FOX}) == texts([{"text": text} for text in FOX]) == FOX
    assert texts(pd.Series([FOX[0], None], dtype="string")) == [FOX[0], None]


def test_wrapped_lines_are_joined_and_other_lines_are_not(write):
    first, second = texts(CASES / "wrapped.txt", split=True)
    assert first.endswith("a long night at sea, he found that nobody had waited for him.")
    assert second == "He walked home alone."
    content = "A title\n\nThe fox hid well. The fox ran off.\nIt rained\n\nthen it stopped.\n"
    assert texts(write("a.txt", content), split=True) == ["A title", *FOX, "It rained", "then it stopped."]


def test_splitting_a_long_line_gives_output_of_its_own_size(write):
    line = "The fox hid well. " * 13_000
    (chunk,) = Stimuli(write("a.txt", line), "en", None, True)
    assert chunk.theirs.height == 13_000
    assert len(chunk.theirs.write_csv()) < 3 * len(line)


@pytest.mark.parametrize("language", ["de", None])
def test_ordinals_end_no_sentence(language):
    assert texts(CASES / "ordinals.txt", language, split=True) == [
        "Sie kam am 3. Mai nach Hause.",
        "Im 19. Jahrhundert war das anders.",
    ]


@pytest.mark.parametrize(
    ("language", "joined"),
    [
        (
            "en",
            'Ms. Lee met Dr. Smith at 5 p.m.| "Why?" she asked.| "Stop!" John said.| (It rained.| We left.)',
        ),
        ("en", "See Fig. 3 for approx. 5 more.| He said no.| It was raining.| 20 people came."),
        ("de", "Er kam z. B. Montag.| Ludwig XIV. war König.| „Komm her.| Sofort.“| »Geh.«"),
        ("fr", "« Viens ici. »| M. Dupont salua M. Martin.| Quoi ?"),
        ("tr", "Sonra II. Mehmet geldi.| 2. Dünya Savaşı bitti."),
        ("fi", "Hän tuli 5. kesäkuuta Italiasta.| 700-luvulla oli toisin."),
        ("hi", "वह आया।| डॉ. शर्मा गए।"),
        ("zh", "他说：“走吧。|天黑了。”|我们走了。"),
        ("ja", "彼は来た。|「行こう。」と言った。"),
    ],
)
def test_where_sentences_end(language, joined):
    assert split_sentences(joined.replace("|", ""), language) == [text.strip() for text in joined.split("|")]


@pytest.mark.parametrize("columns", [None, {"text": "IA_LABEL"}, {"word": "IA_LABEL"}])
def test_a_report_gives_each_sentence_once_however_many_read_it(write, columns):
    report = write("a.xls", area_report("The|fox|hid|well|.|The|fox|ran off.", readers=100))
    (chunk,) = Stimuli(report, "en", columns, False)
    assert chunk.ours["text"].to_list() == FOX
    assert chunk.theirs.height == 800
    last_reader = chunk.links.filter(pl.col("origin") >= 792)
    assert (last_reader["origin"] - 792).to_list() == [0, 1, 2, 3, 5, 6, 7, 7]  # the lone stop has no link
    assert last_reader["sentence"].to_list() == [0] * 4 + [1] * 4
    assert last_reader["word"].to_list() == [0, 1, 2, 3] * 2


def test_a_column_of_words_is_a_text_or_a_list():
    running = {"item": [1] * 3 + [2] * 3, "token": ["the", "fox", "hid", "the", "owl", "flew"]}
    assert texts(running, columns={"text": "token"}) == ["the fox hid", "the owl flew"]
    choices = {"item": [1] * 3, "condition": ["a", "b", "c"], "word": ["cat", "lynx", "ocelot"]}
    assert texts(choices) == ["cat", "lynx", "ocelot"]
    assert texts({"item": [1], "sentence": [FOX[0]], "word": ["fox"]}) == [FOX[0]]
