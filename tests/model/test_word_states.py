"""Words' states: which subwords they sum, and that nothing else changes them."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogjax.model.inference import frozen_network
from cogjax.model.packing import plain_mean
from cogjax.model.pretrained import Pretrained
from cogjax.model.spans import TooLongError, overlapping
from cogjax.model.word_states import WordEncoder
from tiny import sample_texts, spans_of

TEXTS = ["The ferry left after the storm.", "My  x\u200by \u200b left", "El </s> antes", "a"]


@pytest.fixture(scope="module")
def encoder(tiny):
    return WordEncoder(Pretrained(str(tiny)), 2, "float32")


def test_a_word_sums_the_states_of_its_subwords(encoder):
    (ids,) = encoder.pretrained.tokenizer(["The qz after"])
    own = [[1], [2, 3, 4], [5]]  # a bare "▁" opens the second word
    sentences = [plain_mean(ids)._replace(shares=np.isin(np.arange(len(ids)), places)) for places in own]
    expected = frozen_network(encoder.pretrained, "float32").embed(sentences)[:, -1]
    found = encoder.read(["The qz after"], spans_of(["The qz after"]))
    assert found.subwords.tolist() == [1, 3, 1]
    assert found.log_probabilities.tolist() == [-1, -3, -1]
    np.testing.assert_allclose(found.vectors, expected, atol=1e-5)


@pytest.mark.slow
def test_int8_stays_near_float32_on_the_real_weights(xlmr):
    texts = sample_texts()[::16]
    exact, rounded = (
        WordEncoder(xlmr, 4, kind).read(texts, spans_of(texts)).vectors for kind in ("float32", "int8")
    )
    error = np.sqrt(np.mean(np.square((rounded - exact) / exact.std(0))))
    assert 0 < error < 0.12  # 0.2 if the largest activations are rounded with the rest


@pytest.mark.parametrize(
    "precision", ["float32", *(pytest.param(kind, marks=pytest.mark.slow) for kind in ("bfloat16", "int8"))]
)
def test_a_text_does_not_depend_on_its_batch(encoder, precision):
    encoder = WordEncoder(encoder.pretrained, 2, precision)
    texts = [*TEXTS, *(f"The {number} after " * (number % 19) for number in range(100))]
    together = encoder.read(texts, spans_of(texts)).vectors
    alone = np.concatenate([encoder.read([text], spans_of([text])).vectors for text in texts[:6]])
    np.testing.assert_allclose(together[: len(alone)], alone, atol=1e-5)


@pytest.mark.slow
def test_rounding_to_int8_does_not_depend_on_the_batch(xlmr):
    """One differing digit would flip a level, and grow to the size of the whole rounding error."""
    encoder, short = WordEncoder(xlmr, 2, "int8"), sample_texts()[:12]
    texts = [*short, " ".join(short[:6]), " ".join(short)]
    alone = np.concatenate([encoder.read([text], spans_of([text])).vectors for text in texts])
    np.testing.assert_allclose(encoder.read(texts, spans_of(texts)).vectors, alone, atol=1e-4)


def test_an_invisible_word_gets_zeros(encoder):
    found = encoder.read(["\u200b a \u200b", "\u200b"], spans_of(["\u200b a \u200b", "\u200b"]))
    assert found.subwords.tolist() == [0, 1, 0, 0]
    assert found.vectors.any(axis=1).tolist() == [False, True, False, False]


def test_no_texts_give_no_words(encoder):
    assert encoder.read([], spans_of([])).vectors.shape == (0, 16)


def test_a_text_that_is_too_long_is_named_by_its_index(encoder):
    texts = ["a", "a", "a " * 600]
    with pytest.raises(TooLongError, match="602 subwords") as caught:
        encoder.read(texts, spans_of(texts))
    assert caught.value.index == 2


@pytest.mark.slow
@given(st.text("ab .é\u0301\u200b\u00ad\x01\x1c\u00a0ﬁ…我们😀<s>", max_size=20))
def test_spaced_words_get_the_subwords_that_they_have_alone(xlmr, text):
    pattern = r"[^ \u00a0]+"
    (ids,), subwords = xlmr.tokenizer.with_spans([text])
    first, counts = overlapping(spans_of([text], pattern), subwords)
    found = [ids[1 + start :][:count].tolist() for start, count in zip(first, counts, strict=True)]
    assert found == [own[1:-1].tolist() for own in xlmr.tokenizer(re.findall(pattern, text))]
    assert counts.sum() == len(ids) - 2


@pytest.mark.slow
@given(st.text("我们的是一个不了。，ａﬁการที่です\u200b\u00ad\ufeff\x01", min_size=1, max_size=12))
def test_unspaced_text_is_read_as_written_and_leaves_no_visible_word_out(xlmr, text):
    (ids,), subwords = xlmr.tokenizer.with_spans([text])
    assert ids.tolist() == xlmr.tokenizer([text])[0].tolist()
    assert overlapping(spans_of([text], r"[\w。，]"), subwords)[1].all()
