"""A sentence that recurs is predicted once, and each of its rows gets that prediction."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import cogjax
from cogjax.inputs.extraction import Extractor

ROWS = pl.DataFrame(
    {
        "text": ["Die Hand.", "The cook slept here.", None, "Die Hand.", "Die Hand.", "The cook slept here."],
        "language": ["de", "en", "en", "en", "de", "en"],
    }
)


@pytest.mark.parametrize("level", ["sentence", "word"])
def test_repeats_are_read_once_and_equal_what_they_get_alone(level, monkeypatch):
    model, rows, heights, read = cogjax.load(), ROWS.drop_nulls(), [], Extractor.extract
    alone = pl.concat(model.predict(row, level=level, lite=True) for row in rows.iter_slices(1))

    def counting(self, sentences, **options):
        heights.append(sentences.height)
        return read(self, sentences, **options)

    monkeypatch.setattr(Extractor, "extract", counting)
    assert_frame_equal(model.predict(ROWS, level=level, lite=True).drop_nulls("text"), alone)
    assert heights == [3]


def test_each_reader_of_a_text_gets_the_same_context_whatever_the_order_of_the_rows():
    texts = ["The baker opened the shop.", "The baker sold bread to the neighbours.", "The neighbours left."]
    text = pl.DataFrame({"text_id": 1, "sentence_id": [1, 2, 3], "text": texts})
    rows = text.join(pl.DataFrame({"reader": list("abc")}), how="cross").sample(
        fraction=1, shuffle=True, seed=0
    )
    model, total = cogjax.load(), "predicted_total_duration"
    expected = model.predict(text, "en", in_context=True, lite=True)[total]
    assert not expected.equals(model.predict(text, "en", lite=True)[total])
    found = model.predict(rows, "en", in_context=True, lite=True)
    assert found[rows.columns].equals(rows)
    assert found[total].equals(expected.gather(rows["sentence_id"] - 1))
