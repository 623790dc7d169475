"""Word surprisal: what it may and may not depend on."""

import json
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

from cogjax import CogjaxError
from cogjax.inputs.surprisal import Surprisal
from cogjax.model.spans import Spans
from cogjax.model.surprisal import LanguageModel
from cogjax.text.words import word_spans
from tiny import sample_texts, spans_of, write_tiny_language_model

TEXTS = ["The old man the boats.", "It's 3.5 km, isn't it? “Naïve” café 🙂", "A"]
PASSAGE = " ".join(sample_texts()[:14])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_tiny_language_model(tmp_path_factory.mktemp("lm"))


@pytest.fixture(scope="module")
def model(folder):
    return LanguageModel(str(folder), "float32")


def bits(model, *texts, word=r"\S+"):
    return model.surprisal(texts, spans_of(texts, word))


def with_vocabulary(folder, subwords, unknown="<unk>", specials=("<s>", "</s>")):
    """A model with a SentencePiece vocabulary of these subwords."""
    vocabulary = {subword: id_ for id_, subword in enumerate(["<unk>", *subwords, "▁"])}
    merges = [(subword[:-1], subword[-1]) for subword in subwords if len(subword) > 1]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, merges, unk_token=unknown))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    tokenizer.decoder = tokenizers.decoders.Metaspace()
    tokenizer.add_special_tokens(list(specials))
    return LanguageModel(str(write_tiny_language_model(folder, tokenizer=tokenizer)), "float32")


def through_the_source(folder, texts, words, language, in_context=True):
    sentences = pl.DataFrame({"text": texts, "words": words, "language": language, "text_id": "a"})
    source = Surprisal(str(folder), "float32", cached=False).source(in_context=in_context)
    return source(sentences, word_spans(sentences))["surprisal"]


def test_the_vocabulary_and_not_the_name_makes_a_model_english(model, tmp_path):
    lookalike = LanguageModel(str(write_tiny_language_model(tmp_path, english_only=True)))
    assert (lookalike.is_english_only, model.is_english_only) == (True, False)


@pytest.mark.slow
def test_a_text_does_not_depend_on_its_batch(model):
    texts = [*TEXTS, *sample_texts()[:30]]
    alone = np.concatenate([bits(model, text) for text in texts[:6]])
    np.testing.assert_allclose(bits(model, *texts)[: len(alone)], alone, atol=1e-5)


@pytest.mark.slow
@given(st.integers(1, len(PASSAGE.split())))
def test_a_word_depends_on_no_later_word(model, count):
    opening = " ".join(PASSAGE.split()[:count])
    found = bits(model, opening, PASSAGE)
    np.testing.assert_allclose(found[:count], found[count : 2 * count], atol=1e-4)
    assert (found > 0).all()


def test_nor_does_it_in_unspaced_text(model):
    # Read as written, "th" and "the" would each be one subword.
    found = bits(model, "atha", "athe", "atx", word=".")
    np.testing.assert_allclose([found[4:6], found[8:10]], [found[:2]] * 2, atol=1e-4)


def test_text_outside_the_spans_is_context_and_a_span_may_hold_spaces(model):
    words = bits(model, "The old man the boats.")
    region = model.surprisal(["The old man the boats."], Spans(*np.array([[0, 8, 15]]).T))
    assert region == pytest.approx([words[2] + words[3]], abs=1e-4)


def test_the_kind_and_number_of_spaces_change_nothing(model):
    np.testing.assert_allclose(bits(model, " The\u00a0old \n man\t"), bits(model, "The old man"), atol=1e-5)


def test_blank_texts_have_no_words(model):
    np.testing.assert_allclose(bits(model, "", "The old", " "), bits(model, "The old"), atol=1e-5)
    assert bits(model).shape == (0,)


@pytest.mark.slow
def test_bfloat16_stays_close(model, folder):
    np.testing.assert_allclose(
        bits(LanguageModel(str(folder), "bfloat16"), *TEXTS), bits(model, *TEXTS), rtol=0.01
    )


@pytest.mark.parametrize("sentencepiece", [False, True])
def test_chinese_words_get_no_space_whatever_follows(model, tmp_path, sentencepiece):
    if sentencepiece:
        model = with_vocabulary(tmp_path, [*"a我们走", "我们"])
    found = bits(model, "我", "我们", "我们走", word=".")
    np.testing.assert_allclose(found[[0, 1, 2]], found[[3, 3, 4]], atol=1e-4)
    assert (found > 0).all()


@pytest.mark.parametrize(
    ("language", "texts", "joined"),
    [
        ("zh", ["我。", "走。"], "我。走。"),
        ("ja", ["は。", "い。"], "は。い。"),
        ("th", ["กข", "คง"], "กข คง"),
    ],
)
def test_sentences_are_joined_as_their_script_joins_them(model, folder, language, texts, joined):
    found = through_the_source(folder, texts, [list(text) for text in texts], language)
    np.testing.assert_allclose(found, bits(model, joined, word=r"\S"), atol=1e-5)


@pytest.mark.parametrize("unknown", ["<unk>", None], ids=["an unknown token", "dropped characters"])
def test_a_word_that_the_vocabulary_cannot_spell_is_empty_and_counted(tmp_path, capsys, unknown):
    with_vocabulary(tmp_path, [*"ab", "▁a"], unknown)
    found = through_the_source(tmp_path, ["ж ab aжb ba"], [["ж", "ab", "aжb", "ba"]], "ru")
    assert found.is_null().to_list() == [True, False, True, False]
    assert "characters: 2, such as 'ж'" in capsys.readouterr().err


@pytest.mark.parametrize("specials", [["<s>", "</s>"], []])
def test_an_end_of_text_outside_the_table_is_passed_over(tmp_path, specials):
    expected = bits(with_vocabulary(tmp_path, [*"ab\n", "▁a"], specials=specials), "ab ba")
    tokenizer = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    outside = tokenizer.get_vocab_size()
    tokenizer.add_special_tokens(["<|endoftext|>"])
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    other = changed(tmp_path, tmp_path / "other", bos_token_id=outside, eos_token_id=outside)
    np.testing.assert_array_equal(bits(LanguageModel(other, "float32"), "ab ba"), expected)
    assert (expected > 0).all()


def test_a_pickle_reopens_the_same_model(model):
    copy = pickle.loads(pickle.dumps(model))
    assert copy.revision == model.revision
    np.testing.assert_array_equal(bits(copy, *TEXTS), bits(model, *TEXTS))


def changed(folder, tmp_path, **settings):
    path = shutil.copytree(folder, tmp_path / "lm") / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))
    return str(path.parent)


def test_a_leftover_bos_id_in_the_config_is_passed_over(model, folder, tmp_path):
    other = LanguageModel(changed(folder, tmp_path, bos_token_id=50256, eos_token_id=7), "float32")
    np.testing.assert_array_equal(bits(other, *TEXTS), bits(model, *TEXTS))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model_type": "mamba"}, "model_type 'mamba' (none of gpt2, gpt_neox, llama"),
        ({"activation_function": "mish"}, "activation 'mish'"),
        ({"quantization_config": {"bits": 4}}, "quantized weights"),
        ({"auto_map": {"AutoModelForCausalLM": "mine.Model"}}, "the model's own code"),
        ({"model_type": "llama", "rope_scaling": {"type": "proportional"}}, "rope_type 'proportional'"),
        ({"model_type": "qwen2", "partial_rotary_factor": 0.5}, "partial_rotary_factor"),
        ({"n_layer": "two"}, "transformers could not read the config"),
        ({"vocab_size": 9}, "the model has only 9"),
    ],
)
def test_a_config_is_refused_before_the_weights_are_sought(folder, tmp_path, settings, message):
    name = changed(folder, tmp_path, **settings)
    Path(name, "model.safetensors").unlink()
    with pytest.raises(CogjaxError, match=re.escape(message)):
        LanguageModel(name)


def test_weights_that_the_config_leaves_out_are_refused(folder, tmp_path):
    with pytest.raises(CogjaxError, match="h.1.attn.c_attn.bias is not part of GPT-2"):
        LanguageModel(changed(folder, tmp_path, n_layer=1))


def test_a_model_without_a_tokenizer_is_refused(folder, tmp_path):
    name = changed(folder, tmp_path)
    Path(name, "tokenizer.json").unlink()
    with pytest.raises(CogjaxError, match="tokenizer"):
        LanguageModel(name)
