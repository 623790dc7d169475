"""Tokenizing, packing and the optimizer, on the tiny model."""

import jax
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from cogjax.estimators.splits import TEST, TRAIN, VALIDATION
from cogjax.evaluation.splitters import assign_roles
from cogjax.fine_tuning.loop import History
from cogjax.fine_tuning.optimizer import paper_adamw
from cogjax.model.dropout import Noise, mix
from cogjax.model.packing import BLOCK, fill_batches, pack_tightly, padded_mean
from cogjax.model.tokenizer import Tokenizer

LENGTHS = st.lists(st.integers(2, 200), min_size=1, max_size=40)


@pytest.mark.slow
@given(st.lists(st.text("ab Tht.<s>maské\u0301\u200b\x01ﬁ…我们的😀한국𒀀", max_size=20), max_size=3))
@example(["<mask> and </s>", "The old man the boats. Паром ушёл. 渡轮在暴风雨前离开了。"])
def test_a_narrowed_vocabulary_gives_the_same_subwords(xlmr, texts):
    xlmr.tokenizer(["long " * 100] * 100)  # from here on, it has its whole vocabulary
    fresh = Tokenizer(xlmr, xlmr.config.vocab_size, xlmr.config.max_subwords)
    found, expected = ((own(texts), own.with_spans(texts)) for own in (fresh, xlmr.tokenizer))
    np.testing.assert_equal(found, expected)
    assert "_whole" not in vars(fresh)


@pytest.mark.slow
def test_special_tokens_in_a_text_stay_text(xlmr):
    (ids,) = xlmr.tokenizer(["a <pad> b </s><s> <mask>"])
    assert not {0, 1, 2, 250001} & set(ids[1:-1].tolist())


@given(LENGTHS)
def test_packing_keeps_every_token_once(lengths):
    sentences = [padded_mean(np.arange(length) + index, 1) for index, length in enumerate(lengths)]
    for indices, packed in [
        (range(len(lengths)), pack_tightly(sentences, 4)),
        *fill_batches(sentences, 256, 3, narrow=48),
    ]:
        for place, index in enumerate(indices):
            assert packed.ids[packed.sentences == place].tolist() == sentences[index].ids.tolist()
            assert packed.shares[packed.sentences == place].sum() == pytest.approx(1, abs=1e-4)
    assert sorted(i for indices, _ in fill_batches(sentences, 256) for i in indices) == list(
        range(len(lengths))
    )


@given(LENGTHS)
def test_a_sentence_meets_the_edges_of_blocks_as_it_would_alone(lengths):
    for _, packed in fill_batches([padded_mean(np.arange(length), 1) for length in lengths], 512):
        before, after = packed.sentences[:, BLOCK - 1 : -1 : BLOCK], packed.sentences[:, BLOCK::BLOCK]
        assert (before == packed.sentences[:, :1]).all()
        assert (after == before).all()


@given(st.lists(st.integers(0, 30), min_size=1).map(lambda groups: [*groups, *range(5)]), st.integers(2, 5))
def test_each_text_is_tested_once_and_never_split(groups, folds):
    (roles,) = assign_roles([list(map(str, groups))], folds, seed=1)
    assert ((roles == TEST).sum(0) == 1).all()
    for fold in roles:
        assert set(fold) == {TRAIN, VALIDATION, TEST}
        assert len(set(zip(groups, fold, strict=True))) == len(set(groups))


def test_dropout_has_its_rate_and_independent_streams():
    noise = Noise(mix(np.uint32(1), np.arange(300)))
    first, second = (np.asarray(noise.branch(n).drop(np.ones((300, 300), np.float32), 0.1)) for n in (0, 1))
    assert ((first == 0).mean(), first.mean()) == pytest.approx((0.1, 1), abs=0.005)
    assert ((first == 0) & (second == 0)).mean() == pytest.approx(0.01, abs=0.002)


def test_the_optimizer_clips_and_has_no_bias_correction():
    optimizer, weights = paper_adamw(0.1, 0.01, 1.0), jax.numpy.array([2.0, 0.0])
    updates, _ = optimizer.update(jax.numpy.array([30.0, -40.0]), optimizer.init(weights), weights)
    clipped = np.array([0.6, -0.8])
    expected = -0.1 * (0.1 * clipped / (0.001**0.5 * abs(clipped) + 1e-6) + 0.01 * np.array([2, 0]))
    np.testing.assert_allclose(updates, expected, rtol=1e-4)


def test_a_gain_below_the_minimum_is_a_miss():
    history = History()
    for step, loss in enumerate([1.0, 0.5, 0.4995, 0.6], start=1):
        history.record(step, loss, min_gain=0.001)
    assert (history.best_step, history.misses) == (2, 2)
