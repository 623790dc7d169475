import polars as pl
import pytest

from cogjax.corpora.building import from_fixations
from cogjax.corpora.corpus import Corpus
from cogjax.fixations.strays import are_strays
from cogjax_schemas.measures import Level

TEXT = {"language": "en", "text_id": "a"}
WORDS = pl.DataFrame(
    TEXT | {"sentence_id": [1, 1, 2, 2], "word_id": [1, 2, 1, 2], "word": ["Owls", "hunt.", "Mice", "hide."]}
)


@pytest.fixture
def corpus():
    """Ann passes over `hunt.` and returns to it from the next sentence. Bob's rows lie between hers."""
    rows = [
        ("ann", 1, 1, 200),
        ("bob", 1, 2, 100),
        ("ann", 2, 1, 250),
        ("ann", 1, 2, 150),
        ("bob", 2, 2, 300),
    ]
    fixations = pl.DataFrame(rows, ["reader", "sentence_id", "word_id", "fixation_duration"], orient="row")
    return from_fixations("owls", fixations.with_columns(**{k: pl.lit(v) for k, v in TEXT.items()}), WORDS)


def test_a_trial_spans_the_sentences_of_its_text(corpus):
    ann = corpus.word_readings.filter(reader="ann")
    assert ann["go_past_duration"].to_list() == [200, 0, 400, 0]
    assert ann["total_duration"].to_list() == [200, 150, 250, 0]
    assert corpus.sentences["regression_duration"].to_list() == [0, 75]
    assert corpus.tables()["fixations"].height == 5


def test_first_pass_means_if_fixated_are_over_readers_with_a_first_pass(corpus):
    only_means = Corpus("owls", "word_sum", corpus.sentences, words=corpus.words)
    for words in (corpus.table(Level.WORD), only_means.table(Level.WORD)):
        assert words["first_pass_duration_if_fixated"].to_list() == [200, 100, 250, 300]
        assert words["total_duration_if_fixated"].to_list() == [200, 125, 250, 300]


@pytest.mark.parametrize(
    ("places", "strays"),
    [
        ([76, 76, 1, 1, 5], [0, 1]),  # left over from the last screen
        ([1, 3, 5, 21, 22, 7, 9], [3, 4]),  # on the line below
        ([1, 3, 6, 9, 12, 1, 1, 2], []),  # a second reading
        ([1, 4, 8, 12, 2, 13, 14, 3], []),  # two long regressions
        ([1, 3, 20, 22, 24, 26, 5], []),  # reading on after a leap
        ([1, 3, 20], []),
    ],
)
def test_strays(places, strays):
    fixations = pl.DataFrame({"trial": [1] * len(places) + [2] * len(places), "place": places * 2})
    found = are_strays(fixations, ["trial"], "place").arg_true().to_list()
    assert found == strays + [len(places) + index for index in strays]
