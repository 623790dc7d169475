"""Words that a frequency list lacks, and languages that have none."""

import polars as pl
import pytest

import cogjax
from cogjax.text.identifying import plainly_other_language

TURKISH = "Komşumuz dün akşam kapıyı boyayamadıklarını söyledi."
SWAHILI = "Mtoto alisoma kitabu na mwalimu wake shuleni."


@pytest.fixture(scope="module")
def model():
    return cogjax.load()


@pytest.mark.parametrize("lite", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_word_below_a_short_list_gets_an_estimate_and_a_flag(model, request, lite):
    if not lite:
        request.getfixturevalue("xlmr")
    words = model.predict([TURKISH], "tr", level="word", lite=lite)
    estimated = words.filter("frequency_estimated")
    assert estimated["word"].to_list() == ["boyayamadıklarını"]
    assert (
        1
        < estimated["word_frequency"].item()
        <= 3
        <= words.filter(frequency_estimated=False)["word_frequency"].min()
    )


@pytest.mark.slow
def test_a_language_without_a_list_is_said_to_have_none_and_gets_estimates(model, xlmr, capsys):
    words = model.predict([SWAHILI], "sw", level="word")
    assert "no list of word frequencies for sw" in capsys.readouterr().err
    assert words["frequency_estimated"].all()
    assert (
        words.filter(word="na")["word_frequency"].item()
        > words.filter(word="alisoma")["word_frequency"].item() + 1
    )


def test_the_lite_model_gives_no_frequency_that_it_cannot_estimate(model, capsys):
    words = model.predict([SWAHILI], "sw", level="word", lite=True)
    assert "Without --lite they are estimated" in capsys.readouterr().err
    assert words["word_frequency"].is_null().all() and words["predicted_total_duration"].min() > 0


def test_each_word_has_the_covariates_of_the_one_before_it_in_its_sentence(model):
    table = pl.DataFrame({"text_id": list("aaabb"), "word": ["Owls", "hunt", "voles.", "Mice", "hide."]})
    words = model.predict(table.with_columns(surprisal=pl.Series([9.0, 5, 12, 8, 7])), "en", lite=True)
    assert words["previous_word_length"].to_list() == [None, 4, 4, None, 4]
    assert words["previous_surprisal"].to_list() == [None, 9, 5, None, 8]
    assert words["previous_word_frequency"][1] == words["word_frequency"][0]
    assert words.to_pandas().shape == words.shape


@pytest.mark.parametrize(
    ("text", "given", "found"),
    [
        ("They stopped to look at the old house near the village.", "de", "en"),
        ("They stopped to look at the old house near the village.", "sw", "en"),
        ("They stopped to look at the old house near the village.", "en", None),
        ("blick dax wug fep toma zorb glorp", "de", None),
        ("Naboen vår malte døren sin i går kveld.", "nb", None),
        (SWAHILI, "sw", None),
    ],
)
def test_only_text_that_is_plainly_in_another_language_is_named(text, given, found):
    assert plainly_other_language(pl.Series([text]), given) == found
