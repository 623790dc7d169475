"""What `predict` and `features` take for the text."""

import io
import sys

import pandas as pd
import polars as pl
import pytest

from cogjax import CogjaxError
from cogjax.files import limits
from cogjax.tables.passages import in_reading_order
from cogjax.tables.stimuli import Stimuli
from cogjax.text.segmenting import split_sentences
from reports import CASES, area_report

FOX = ["The fox hid well.", "The fox ran off."]


def texts(source, language="en", **options):
    return Stimuli(source, language, **options).whole().sentences["text"].to_list()


@pytest.mark.parametrize(
    ("name", "language", "expected"),
    [
        ("markers.txt", "en", ["The tall nurse locked the door."] * 5),
        ("items.txt", "en", FOX),
        ("plain_rds.rds", "en", ["The lamp flickered twice.", "A crow sat on the barn."]),
        ("position.csv", "en", ["The baker sold a warm loaf to her son and then went home."]),
        ("front_matter.md", "en", ["The cat slept."]),
        ("html_block.md", "en", ["Tides", "The moon pulls the sea twice a day.", "The cat slept."]),
        ("tr_cp1254.txt", None, ["Yaşlı adam kayığı sürüyor."]),
        ("fi_cp1252.txt", None, ["Älä päästä häntä.", "Hääyöaie on tässä."]),
        ("regex.csv", "en", ["Hi there."]),
    ],
)
def test_files_that_are_understood(name, language, expected):
    assert texts(CASES / name, language) == expected


@pytest.mark.parametrize("name", ["marks.md", "no_full_stops.txt", "starts_with_number.txt", "hash.txt"])
@pytest.mark.parametrize("split", [False, True])
def test_ordinary_lines_come_back_as_written(write, name, split):
    lines = (CASES / name).read_text().splitlines()
    assert texts(CASES / name, split=split) == texts(write("a.txt", "\n".join(lines)), split=split) == lines


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("text_is_id.csv", "could both be the text"),
        ("text_is_label.csv", "--column text=sentence"),
        ("probabilities.csv", "probabilities"),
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
        ("1,a,The fox hid.\n2,b,The fox ran.\n", "--header column_1,column_2,text"),
        ("1\ta\tThe fox hid.\n1\tb\tThe fox ran.\n", "--header column_1,column_2,text"),
        ('"item" "cond" "sentence"\n1 "a" "The fox hid."\n', "spaces between its columns"),
        ("1a. The fox hid.\n1b. The fox ran.\n2a. It woke.\n", "numbers its lines"),
        ("(12) a. The fox hid.\nb. The fox ran.\n", "--header item,text"),
        ("Item 7: The fox hid.\nItem 3: The fox ran.\n", "--header item,text"),
        ("stim\tkind\nThe fox hid.\ta\n", "--column text=stim"),
        ("high;1;The fox hid.;x-x-x dog ran away.\n" * 2, "--header column_1,column_2,text,column_4"),
        ("high attach, 1, The fox hid.\n" * 2, "--header column_1,column_2,text"),
        ("high|1|The fox hid.\n" * 2, "--header column_1,column_2,text"),
        ("1、他来了。\n2、他走了。\n", "--header item,text"),
        ("text\n1. The fox hid.\n2. The fox ran.\n", "numbers its sentences"),
        ("# fox 1 a\nThe fox hid.\n? Did it? Y\n", "Linger"),
        ('{"text": "The fox hid."}\n', "JSON"),
        ("<html><p>The fox hid.</p></html>", "HTML"),
        ("text,content\nFoxes,The fox hid well in the wood.\n", "could both be the text"),
        ("IA_LABEL\nthe\nfox\nhid\n", "one word of a text in each row"),
        ("The fox hid. </s>\n", "language model's token"),
        ("item,pos,word\n1,1,The\n1,3,hid.\n1,2,fox\n", "--column word_id=pos"),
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
        ['"Go," he said.', '"No," she said.'],
        ["On May 3, 1990, Smith, 42, said that a,b is no word."],
        ["About 1,000 people came.", "Some 2,000,000 stayed."],
        ["the dog barked", "the cat slept"],
        ["1,000 people came.", "2,000 stayed at home."],
        ["He and/or she paid 1/2 of 3 * 4."],
        ["他来了,我走了。", "你来了,他走了。"],
        ["वह आया |"],
    ],
)
def test_plain_lines_stay_as_they_are(write, lines):
    assert texts(write("a.txt", "\n".join(lines)), None) == lines


def test_a_table_on_standard_input_is_a_table(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((CASES / "items.txt").read_bytes())))
    assert texts("-") == FOX


def test_sentences_that_are_glued_together_are_named(capsys):
    assert len(texts(CASES / "glued_sentences.txt", split=True)) == 1
    assert "row 1: 'noon.Most' is one word" in capsys.readouterr().err


def test_markdown_loses_only_its_markup(write, capsys):
    source = (
        "---\n# settings\ntitle: Hi\n---\nMail <jo@a.org> a <b>List<T></b>.<!-- todo -->\n\n    x = 1\n\n"
        "<div>Fish &amp; chips<br>sell.<script>go()</script></div>\n"
    )
    assert texts(write("a.md", source)) == ["Mail jo@a.org a List<T>.", "Fish & chips sell."]
    assert capsys.readouterr().err.count("Left out") == 2


@pytest.mark.slow
def test_text_in_another_language_is_asked_about():
    english = ["When the old man reached the harbour, he found that nobody had waited for him."]
    words = {"item": [1] * 15, "word": english[0].split()}
    for source in (english, words):
        with pytest.raises(CogjaxError, match="looks like en, and not like de. Pass --lang en"):
            texts(source, "de")
        assert texts(source, "de", as_is=True) == texts(source, "en") == english


def test_a_title_is_left_out_and_that_is_said(write, capsys):
    assert texts(write("a.csv", "My items\n\nitem,text\n1,The fox hid well.\n")) == FOX[:1]
    assert capsys.readouterr().err.count("Left out the title") == 1


def test_one_column_of_sentences_needs_no_header(write):
    lines = ["While he hunted, the deer ran.", "Later, it slept.", "The end."]
    assert texts(write("a.csv", "\n".join(lines))) == lines
    assert texts(write("b.csv", pl.DataFrame({"a": lines}).write_csv(include_header=False))) == lines


def test_lines_have_the_limit_of_rows(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    assert texts(write("a.txt", "\n".join(FOX) + "\n")) == texts(write("a.csv", "\n".join(["text", *FOX])))
    for ending in ("\n", "\r"):
        with pytest.raises(CogjaxError, match="more than 2 rows"):
            texts(write("a.txt", ending.join([*FOX, "It slept."])))


@pytest.mark.parametrize(("name", "readings"), [("context_readers.csv", 3), ("context_shuffled.csv", 1)])
def test_each_reading_of_a_text_stands_alone_and_in_order(name, readings):
    ordered = in_reading_order(Stimuli(CASES / name).whole().sentences)
    assert [own["sentence_id"].to_list() for _, own in ordered.group_by("text_id")] == [
        ["1", "2", "3"]
    ] * readings


def test_sentence_ids_sort_as_numbers_and_tell_repeats_apart():
    table = {"text_id": ["a"] * 4, "sentence_id": ["s10", "s2"] * 2, "text": [*reversed(FOX)] * 2}
    ordered = in_reading_order(Stimuli(table).whole().sentences)
    assert ordered["text"].to_list() == FOX * 2 and ordered["text_id"].rle_id().to_list() == [0, 0, 1, 1]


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
    (chunk,) = Stimuli(write("a.txt", line), "en", split=True)
    assert chunk.rows.height == 13_000
    assert len(chunk.rows.write_csv()) < 3 * len(line)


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
        ("de", "Es begann Anfang 20. Jahrhundert.| Seit 3. Oktober ruht es.| Er war 20.| Dann ging er."),
        ("nb", "Vi kom kl. 10 i dag.| Det var ca. 20 der."),
        ("km", "ខ្ញុំទៅផ្សារ។| គាត់នៅផ្ទះ។"),
        ("ja", "彼は来た．|値は３．５だ．|終わる．"),
        ("en", "It\u00a0rained.\u200f|  We  le\u00adft.|\tThey stayed."),
        ("hi", "वह आया।| डॉ. शर्मा गए।"),
        ("zh", "他说：“走吧。|天黑了。”|我们走了。"),
        ("ja", "彼は来た。|「行こう。」と言った。"),
    ],
)
def test_where_sentences_end(language, joined):
    assert split_sentences(joined.replace("|", ""), language) == [text.strip() for text in joined.split("|")]


@pytest.mark.parametrize("columns", [None, {"word": "IA_LABEL"}])
def test_a_report_gives_each_sentence_once_however_many_read_it(write, columns):
    report = write("a.xls", area_report("The|fox|hid|well|.|The|fox|ran off.", readers=100))
    (chunk,) = Stimuli(report, "en", columns=columns)
    assert chunk.sentences["text"].to_list() == FOX
    assert chunk.rows.height == 800
    last_reader = chunk.links.filter(pl.col("origin") >= 792)
    assert (last_reader["origin"] - 792).to_list() == [0, 1, 2, 3, 5, 6, 7, 7]  # the lone stop has no link
    assert last_reader["sentence"].to_list() == [0] * 4 + [1] * 4
    assert last_reader["word"].to_list() == [0, 1, 2, 3] * 2


def test_a_column_of_words_is_a_text_or_a_list():
    running = {"item": [1] * 3 + [2] * 3, "token": ["the", "fox", "hid", "the", "owl", "flew"]}
    with pytest.raises(CogjaxError, match="--column word=token"):
        texts(running, columns={"text": "token"})
    assert texts(running, columns={"text": "token"}, as_is=True) == running["token"]
    assert texts(running, columns={"word": "token"}) == ["the fox hid", "the owl flew"]
    choices = {"item": [1] * 3, "condition": ["a", "b", "c"], "word": ["cat", "lynx", "ocelot"]}
    assert texts(choices) == ["cat", "lynx", "ocelot"]
    assert texts({"item": [1], "sentence": [FOX[0]], "word": ["fox"]}) == [FOX[0]]


def test_a_headers_escape_sequences_reach_no_terminal(write):
    with pytest.raises(CogjaxError) as error:
        texts(write("a.csv", "item,\x1b]0;title\x07\n1,a\n"))
    assert str(error.value).isprintable()
