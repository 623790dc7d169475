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
