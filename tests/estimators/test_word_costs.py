"""Inputs, the streamed ridge and the agreement of measures, against independent answers."""

import dataclasses

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import linear_model

from cogjax.estimators.base import ENCODER
from cogjax.estimators.consistency import consistent
from cogjax.estimators.recipes import RECIPES
from cogjax.estimators.ridge import equations
from cogjax.estimators.ridge.fitting import fit_designs
from cogjax.estimators.ridge.model import WordCosts
from cogjax.estimators.ridge.sums import Sums
from cogjax.inputs import extraction
from cogjax.inputs.extraction import Extractor
from cogjax.inputs.facts import Fact
from cogjax.inputs.named import INPUTS, LENGTH
from cogjax_schemas.measures import MEASURES, Level

TOTAL = MEASURES["total_duration"]


def made_up_states(sentences, words):
    """Stands in for the encoder, with three numbers that follow from each word."""
    seeds = [sum(map(ord, word)) for word in words["word"]]
    states = np.array([np.random.default_rng(seed).normal(size=3) for seed in seeds], np.float32)
    return pl.DataFrame({"subwords": [1.0 + seed % 3 for seed in seeds], "log_probability": -9.0}), states


def read(texts, names=tuple(INPUTS), *, in_context=True, **columns):
    sentences = pl.DataFrame({"text": texts, "language": "en", "text_id": "a"} | columns)
    [part] = Extractor(names, made_up_states).extract(
        sentences.cast({"language": str}), in_context=in_context
    )
    return part, pl.DataFrame(part.values, list(names))


def fitted(corpora, penalty):
    extractor, sums = Extractor(LENGTH, made_up_states), Sums(LENGTH)
    for corpus in corpora:
        groups = corpus.sentences["text_id"].cast(int).to_numpy()
        sums.add(corpus, extractor.extract(corpus.texts, in_context=False), groups, RECIPES["transfer"])
    return fit_designs(sums, {ENCODER: LENGTH}, {TOTAL.key: penalty})[ENCODER]


def test_novelty_and_place_start_again_in_each_text():
    inputs = read(["Readers", "reader, go", "go on"], text_id=list("aab"))[1]
    assert inputs["new"].to_list() == [1, 0, 1, 1, 1]
    assert inputs["opens_text"].to_list() == [1, 0, 0, 1, 0]
    assert inputs["characters_by_text_progress"].to_list() == [0, 7, 2, 0, 0]


def test_no_input_looks_across_a_sentence_boundary_without_context():
    texts = ["The cook slept.", "Extraordinary neighbours painted 3 doors."]
    together = read(texts, in_context=False)[1]
    assert together.equals(pl.concat(read([text], in_context=False)[1] for text in texts))


def test_the_opening_of_a_sentence_has_no_end():
    inputs = read(["The cook slept", "The cook slept"], goes_on=[True, False])[1]
    assert inputs["closes"].to_list() == inputs["last"].to_list() == [0, 0, 0, 0, 0, 1]
    assert inputs["next_width"].to_list() == [4, 5, 0] * 2


def test_a_fact_is_known_only_where_it_has_values():
    part = read(["Owls hunt.", "Mice hide."], language=["en", None], surprisal=[None, [3.0, 4.0]])[0]
    assert part.known[Fact.FREQUENCY].tolist() == [True, True, False, False]
    assert part.known[Fact.SURPRISAL].tolist() == [False, False, True, True]
    assert part.known[Fact.CONTEXT].all()
    alone = read(["Owls hunt."], in_context=False)[0].known
    assert alone[Fact.FREQUENCY].all() and not alone[Fact.SURPRISAL].any() and not alone[Fact.CONTEXT].any()


def test_the_streamed_sums_give_scikit_learns_ridge(english, monkeypatch):
    [part] = Extractor(LENGTH, made_up_states).extract(english.texts, in_context=False)
    monkeypatch.setattr(extraction, "_WORDS_AT_ONCE", 100)
    monkeypatch.setattr(equations, "_SHARED_PENALTY", 1e-6)
    model = fitted([english], penalty=50.0).for_corpus(english.name, Level.SENTENCE)
    # Inputs this large are as good as unpenalized.
    design = part.per_sentence(np.hstack([part.values * 1e4, part.states]))
    theirs = linear_model.Ridge(50.0, fit_intercept=False).fit(design, english.sentences["total_duration"])
    ours = model.predict(part).sentences[:, model.measures.index(TOTAL)]
    np.testing.assert_allclose(ours, theirs.predict(design), rtol=1e-4)


def test_slower_readers_change_the_speed_and_not_the_slopes(english, tmp_path):
    slow = dataclasses.replace(
        english, name="slow", sentences=english.sentences.with_columns(pl.col(TOTAL.name) * 3)
    )
    [part] = Extractor(LENGTH, made_up_states).extract(english.texts, in_context=False)
    fitted([english, slow], penalty=50.0).save(tmp_path)
    model = WordCosts.load(tmp_path)
    column = model.measures.index(TOTAL)
    shared = model.predict(part).sentences[:, column]
    usual, slower = (
        model.for_corpus(corpus.name, Level.SENTENCE).predict(part).sentences[:, column]
        for corpus in (english, slow)
    )
    np.testing.assert_allclose(slower, 3 * usual, rtol=1e-4)
    np.testing.assert_allclose(usual + slower, 2 * shared, rtol=0.03)
    assert shared.sum() == pytest.approx(2 * english.sentences[TOTAL.name].sum(), rel=0.01)


@given(st.integers(0, 1000))
def test_measures_agree_with_each_other(seed):
    measures = list(MEASURES.values())
    values = np.random.default_rng(seed).normal(100, 200, (50, len(measures)))
    result = consistent(values.copy(), measures)
    column = dict(zip(MEASURES, result.T, strict=True))
    for suffix in ("", "_if_fixated"):
        first, gaze, total, go_past = (
            column[f"{name}_duration{suffix}"]
            for name in ("first_fixation", "first_pass", "total", "go_past")
        )
        assert (first >= 0).all() and (first <= gaze).all() and (gaze <= np.minimum(total, go_past)).all()
    assert all(((column[name] >= 0) & (column[name] <= 1)).all() for name in ("skip_rate", "regression_rate"))
    np.testing.assert_array_equal(column["total_duration"], values[:, measures.index(TOTAL)].clip(0))
    np.testing.assert_array_equal(consistent(result.copy(), measures), result)
