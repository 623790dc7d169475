"""How a text was typed changes nothing that a model reads."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import cogjax
from cogjax.text.word_table import WordTable
from tiny import write_tiny_language_model

TEXTS = {
    "fr": "La voisine a fermé l'armoire avant d'aller dormir...",
    "en": '"The plumber didn\'t find 2000 well-known files," she said - twice.',
    "zh": '他说"你好"，然后走了...',
}
RETYPINGS = [
    {"'": "’"},
    {"'": "ʼ"},
    {'"The': "“The", ',"': ",”", '"你': "“你", '好"': "好”"},
    {'"The': "„The", ',"': ",“"},
    {'"The': "«The", ',"': ",»"},
    {"...": "…"},
    {" a ": "\u00a0a\u202f", " she ": "  she\u2009"},
    {"m": "m\u034f", "v": "v\ufe0f"},
    {"2000": "2,000"},
    {"l-k": "l\u2011k", " - ": " – "},
    {" - ": " — "},
    {"fi": "ﬁ", "é": "e\u0301"},
]
retypings = st.lists(st.sampled_from(RETYPINGS), min_size=1, max_size=4)


def retyped(changes):
    texts = list(TEXTS.values())
    for old, new in (pair for change in changes for pair in change.items()):
        texts = [text.replace(old, new) for text in texts]
    return pl.DataFrame({"text": texts, "language": list(TEXTS)})


def assert_same_predictions(model, changes, **options):
    first, second = (model.predict(retyped(own), **options) for own in ([], changes))
    assert set(second["text"]) == set(retyped(changes)["text"])
    shown = ["text", "word"]
    assert_frame_equal(first.drop(shown, strict=False), second.drop(shown, strict=False), abs_tol=0.01)


@given(changes=retypings)
def test_retyping_changes_nothing_that_models_read(changes):
    first, second = WordTable.of(retyped([])), WordTable.of(retyped(changes))
    assert first.sentences.equals(second.sentences)
    assert first.words.drop("word").equals(second.words.drop("word"))


def test_retyping_changes_no_prediction_of_the_lite_model():
    assert_same_predictions(cogjax.load(), RETYPINGS[::2], level="word", lite=True)


@pytest.mark.slow
@pytest.mark.parametrize("changes", [RETYPINGS[::2], RETYPINGS[1::2]])
def test_retyping_changes_no_prediction_of_any_model(changes, trained, words_run, tmp_path):

    assert_same_predictions(cogjax.load(trained), changes)
    assert_same_predictions(
        cogjax.load(words_run), changes, level="word", lm=write_tiny_language_model(tmp_path)
    )


@pytest.mark.parametrize(
    ("shown", "language", "read"),
    [
        ("THEY STOPPED, I'M SURE, AT A HOUSE.", "en", "They stopped, I'm sure, at a house."),
        ("A NASA man was VERY GOOD and WONDERFUL.", "en", "A NASA man was very good and wonderful."),
        ("İSTANBUL IRMAK GELDİ", "tr", "İstanbul ırmak geldi"),
        ("DNA 好", "zh", "DNA 好"),
        ("$1,000,000. 1.234,56 0.125 3.14 12,34", "en", "$1000000. 1234,56 0.125 3.14 12,34"),
    ],
)
def test_words_are_read_in_one_spelling_and_shown_as_typed(shown, language, read):
    table = WordTable.of(pl.DataFrame({"text": [shown], "language": language}))
    assert table.sentences["text"].item() == read
    assert table.words["word"].to_list() == shown.split()
    assert [read[start:end] for start, end in table.words["start", "end"].rows()] == read.split()
