"""Word surprisal: against PyTorch, and what it may and may not depend on."""

import json
import re
import shutil

import numpy as np
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

from cogjax import CogjaxError
from cogjax.model import surprisal
from cogjax.model.checkpoint import Checkpoint
from cogjax.model.spans import Spans
from cogjax.model.surprisal import LanguageModel
from cogjax.model.word_pieces import PieceTokenizer
from tiny import sample_texts, spans_of, write_tiny_language_model

TEXTS = ["The old man the boats.", "It's 3.5 km, isn't it? “Naïve” café 🙂", "A"]
PASSAGE = " ".join(sample_texts()[:14])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_tiny_language_model(tmp_path_factory.mktemp("lm"))


@pytest.fixture(scope="module")
def model(folder):
    return LanguageModel(str(folder), "float32")


@pytest.fixture(scope="module")
def gpt2():
    try:
        return LanguageModel("openai-community/gpt2", "float32")
    except CogjaxError as error:
        pytest.skip(f"GPT-2 could not be downloaded: {error}")


def bits(model, *texts, word=r"\S+"):
    return model.surprisal(texts, spans_of(texts, word))


def bits_by_pytorch(name, texts):
    """The published formula, a word at a time, in float64."""
    torch = pytest.importorskip("torch", reason="PyTorch, the oracle, is not installed")
    import transformers

    oracle = transformers.GPT2LMHeadModel.from_pretrained(name).double().eval()
    tokenizer = tokenizers.Tokenizer.from_file(
        str(Checkpoint(name, None, option="", prefix="").folder / "tokenizer.json")
    )
    size, end = oracle.config.n_positions, oracle.config.eos_token_id
    spaced = np.array([tokenizer.id_to_token(id_)[0] == "Ġ" for id_ in range(oracle.config.vocab_size)])
    found = []
    for text in texts:
        ids, rows = [end, *tokenizer.encode(text).ids], []
        for start in range(0, len(ids), size // 2):
            with torch.no_grad():
                window = oracle(torch.tensor([ids[start : start + size]])).logits[0].softmax(-1).numpy()
            rows += list(window[len(rows) - start :])
        openings = [1, *(place for place in range(2, len(ids)) if spaced[ids[place]])]
        for first, after in zip(openings, [*openings[1:], len(ids)], strict=True):
            subwords = np.prod([rows[place - 1][ids[place]] for place in range(first, after)])
            before = (
                rows[0][~spaced].sum() if first == 1 else rows[first - 1][spaced].sum() + rows[first - 1][end]
            )
            found.append(-np.log2(subwords * (rows[after - 1][spaced].sum() + rows[after - 1][end]) / before))
    return found


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"activation_function": "gelu", "scale_attn_by_inverse_layer_idx": True, "n_inner": 24},
        {"activation_function": "relu", "scale_attn_weights": False, "tie_word_embeddings": False},
    ],
)
def test_tiny_models_match_pytorch_past_their_window(tmp_path, settings):
    name, texts = str(write_tiny_language_model(tmp_path, **settings)), [*TEXTS, PASSAGE]
    expected = bits_by_pytorch(name, texts)
    np.testing.assert_allclose(bits(LanguageModel(name, "float32"), *texts), expected, atol=1e-3)


def test_gpt2_matches_pytorch(gpt2):
    texts = [*TEXTS, PASSAGE]
    expected = bits_by_pytorch(gpt2.name, texts)
    np.testing.assert_allclose(bits(gpt2, *texts), expected, atol=1e-3)


def test_the_vocabulary_and_not_the_name_makes_a_model_english(gpt2, model, tmp_path):
    lookalike = LanguageModel(str(write_tiny_language_model(tmp_path, english_only=True)))
    assert (gpt2.is_english_only, lookalike.is_english_only, model.is_english_only) == (True, True, False)


@given(st.integers(1, len(PASSAGE.split())))
def test_a_word_depends_on_no_later_word(model, count):
    opening = " ".join(PASSAGE.split()[:count])
    found = bits(model, opening, PASSAGE)
    np.testing.assert_allclose(found[:count], found[count : 2 * count], atol=1e-4)
    assert (found > 0).all()


def test_nor_does_it_in_unspaced_text(model):
    # Read as written, "th" and "the" would each be one subword.
    found = bits(model, "atha", "athe", "atx", "at", word=".")
    np.testing.assert_allclose([found[4:6], found[8:10], found[11:]], [found[:2]] * 3, atol=1e-4)


def test_text_outside_the_spans_is_context_and_a_span_may_hold_spaces(model):
    words = bits(model, "The old man the boats.")
    region = model.surprisal(["The old man the boats."], Spans(*np.array([[0, 8, 15]]).T))
    assert region == pytest.approx([words[2] + words[3]], abs=1e-4)


def test_the_kind_and_number_of_spaces_change_nothing(model):
    np.testing.assert_allclose(bits(model, " The\u00a0old \n man\t"), bits(model, "The old man"), atol=1e-5)


def test_a_repeated_text_runs_once(model, monkeypatch):
    counts, run_batches = [], surprisal.run_batches
    monkeypatch.setattr(
        surprisal,
        "run_batches",
        lambda f, windows, v: counts.append(len(windows)) or run_batches(f, windows, v),
    )
    found = bits(model, "The old", "", "The old", "The old")
    assert counts == [2]
    np.testing.assert_array_equal(found.reshape(3, 2), [found[:2]] * 3)
    assert bits(model).shape == (0,)


def test_bfloat16_stays_close(model, folder):
    np.testing.assert_allclose(
        bits(LanguageModel(str(folder), "bfloat16"), *TEXTS), bits(model, *TEXTS), rtol=0.01
    )


def test_a_sentencepiece_tokenizer_adds_no_space_inside_unspaced_text(tiny, tmp_path):
    path = shutil.copytree(tiny, tmp_path / "model") / "tokenizer.json"
    backend = tokenizers.Tokenizer.from_file(str(path))
    backend.decoder = tokenizers.decoders.Metaspace()
    backend.save(str(path))
    tokenizer = PieceTokenizer(Checkpoint(str(path.parent), None, option="--lm", prefix=""))
    ids = tokenizer.cut("Thexy after", [3]).ids
    assert [backend.id_to_token(id_) for id_ in ids] == ["▁The", "x", "y", "▁after"]
    assert tokenizer.starts_with_space(tokenizer.size)[ids].tolist() == [True, False, False, True]
    assert (tokenizer.opening, tokenizer.closing) == (0, 2)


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
        ({"model_type": "llama"}, "runs only 'gpt2'"),
        ({"activation_function": "mish"}, "activation 'mish'"),
        ({"n_layer": 1}, "h.1.attn.c_attn.bias is not part of GPT-2"),
        ({"vocab_size": 9}, "the model has only 9"),
    ],
)
def test_another_architecture_is_refused(folder, tmp_path, settings, message):
    with pytest.raises(CogjaxError, match=re.escape(message)):
        LanguageModel(changed(folder, tmp_path, **settings))
