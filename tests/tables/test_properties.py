"""What holds for every file: prose is kept, items are independent, and a refusal's remedy works."""

import contextlib
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from cogjax import CogjaxError
from cogjax.tables.stimuli import Stimuli
from reports import CASES

WORDS = ["nurse", "who", "praised", "the", "old", "harbour", "café", "left", "early", "didn’t", "wall,"]
SIGNS = [
    "f***",
    "A*",
    "a|b",
    "C:\\new",
    "jane_doe",
    "x^2",
    "and/or",
    "a / b",
    "{it}",
    "e\u0301",
    "le\u00adft",
]


def sentences(words=WORDS):
    parts = st.tuples(st.sampled_from(["The", "A", "Later"]), st.lists(st.sampled_from(words), max_size=8))
    return parts.map(lambda part: " ".join([part[0], *part[1], "slept."]))


items = st.lists(sentences(), min_size=2, max_size=6)


@contextlib.contextmanager
def saved(name, lines):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        yield path


def texts(source, **options):
    return Stimuli(source, "en", **options).whole().sentences["text"].drop_nulls().to_list()


@settings(max_examples=20)
@given(
    st.lists(st.lists(sentences([*WORDS, *SIGNS]), min_size=1), min_size=1), st.sampled_from(["txt", "md"])
)
def test_prose_comes_back_character_for_character(paragraphs, kind):
    with saved(f"a.{kind}", [" ".join(own) + "\n" for own in paragraphs]) as path:
        rows = Stimuli(path, "en", split=True).whole().rows
    assert " ".join(rows["sentence_text"]) == " ".join(sentence for own in paragraphs for sentence in own)


@settings(max_examples=20)
@given(st.text(st.characters(categories=["L", "M", "N", "P", "S", "Zs", "Cf"])).map("A{}.".format))
def test_splitting_loses_nothing_but_spaces(text):
    rows = Stimuli([text], split=True, as_is=True).whole().rows
    assert "".join("".join(rows["sentence_text"]).split()) == "".join(text.split())


MARKINGS = [
    lambda text: text,
    lambda text: text.replace(" ", "*"),
    lambda text: text.replace(" ", " | "),
    lambda text: text.replace(" ", "/ "),
    lambda text: text.replace("slept", "[slept]"),
]


@settings(max_examples=15)
@given(
    st.lists(sentences().filter(lambda text: text.count(" ") > 1), min_size=1, max_size=3),
    st.sampled_from(MARKINGS),
    st.lists(sentences(), max_size=80),
    st.sampled_from([[], ["Experiment 2"], ["Items, second list", ""]]),
    st.randoms(),
)
def test_an_item_does_not_depend_on_the_rows_around_it(critical, mark, fillers, title, random):
    rows = [
        *(("critical", text, mark(text)) for text in critical),
        *(("filler", text, text) for text in fillers),
    ]
    random.shuffle(rows)
    expected = [text for _, text, _ in rows]
    with saved("a.csv", [*title, "type,text", *(f'{kind},"{text}"' for kind, _, text in rows)]) as path:
        assert texts(path) == expected
        assert sorted(texts(path, where="type!=filler" if fillers else None)) == sorted(critical)
    with saved("a.txt", [text for _, _, text in rows]) as path:
        assert texts(path) == expected


def remedy_in(message):
    """The options for the first remedy that a refusal spells out."""
    remedy = re.search(r"--header [\w,]+|--column \w+=[a-z]+|--where '[^']+'|--split", message)[0]
    option, _, value = remedy.removeprefix("--").replace("'", "").partition(" ")
    return {"columns": dict([value.split("=")])} if option == "column" else {option: value or True}


def numbered(pattern):
    return lambda own: [
        "Stimuli",
        *(pattern.format(number, text) for number, text in enumerate(own, start=1)),
    ]


def by_word(own):
    words = [(item, *word) for item, text in enumerate(own) for word in enumerate([*text.split(), "<eos>"])]
    return ["item\tword_id\tword", *("\t".join(map(str, word)) for word in words)]


@pytest.mark.parametrize(
    "spoil",
    [
        numbered("{}. {}"),
        numbered("({}a) {}"),
        numbered("{} {}"),
        numbered("high_attach;{};{}"),
        numbered("{}\t{}\tY"),
        numbered('{},a,"{}"'),
        lambda own: ["text\tsentence", *(f"T1\t{text}" for text in own)],
        lambda own: " ".join(own).replace(" slept", "\nslept").splitlines(),
        by_word,
    ],
)
@settings(max_examples=6, phases=[Phase.generate])
@given(own=items)
def test_following_a_refusals_remedy_gives_the_clean_result(spoil, own):
    with saved("a.txt", spoil(own)) as path:
        with pytest.raises(CogjaxError) as refusal:
            texts(path)
        assert texts(path, **remedy_in(str(refusal.value))) == own


@pytest.mark.parametrize(
    ("name", "first", "count"),
    [
        ("maze_headerless.txt", "The nurse praised the son of the actor who waved.", 3),
        ("numbered_with_title.txt", "The fox hid well.", 3),
        ("eos_token.tsv", "The miller sold the flour.", 2),
        ("text_is_label.csv", "The mill burned down.", 2),
        ("wordlist.csv", "house", 5),
    ],
)
def test_the_remedies_for_real_lists(name, first, count):
    with pytest.raises(CogjaxError) as refusal:
        texts(CASES / name)
    found = texts(CASES / name, **remedy_in(str(refusal.value)))
    assert (found[0], len(found)) == (first, count)
