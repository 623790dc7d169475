"""Word surprisal against transformers on PyTorch, for each architecture and way of storing it."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from cogjax import CogjaxError
from cogjax.model.surprisal import LanguageModel
from tiny import byte_level_tokenizer, sample_texts, spans_of

pytestmark = [pytest.mark.slow, pytest.mark.parity]

TEXTS = [
    "The old man the boats.",
    "It's 3.5 km, isn't it? “Naïve” café 🙂",
    "A",
    " ".join(sample_texts()[:9]),
]
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "max_position_embeddings": 48}
ORIGINAL = {"factor": 4.0, "original_max_position_embeddings": 12, "rope_theta": 50.0}
LLAMA3 = {"rope_type": "llama3", "low_freq_factor": 0.5, "high_freq_factor": 1.5, **ORIGINAL}
GROUPED = {"num_key_value_heads": 2, "intermediate_size": 24}
SLIDING = {"use_sliding_window": True, "sliding_window": 5, "max_window_layers": 1}
VARIANTS = [
    ("gpt2", {"activation_function": "gelu", "scale_attn_by_inverse_layer_idx": True, "n_inner": 24}),
    ("gpt2", {"activation_function": "relu", "scale_attn_weights": False, "tie_word_embeddings": False}),
    (
        "gpt_neox",
        {"intermediate_size": 24, "rotary_pct": 0.5, "rope_scaling": {"type": "linear", "factor": 2.0}},
    ),
    ("gpt_neox", {"intermediate_size": 24, "use_parallel_residual": False, "attention_bias": False}),
    ("llama", {**GROUPED, "rope_parameters": LLAMA3, "attention_bias": True, "mlp_bias": True}),
    ("llama", {**GROUPED, "rope_scaling": {"type": "dynamic", "factor": 2.0}, "tie_word_embeddings": True}),
    ("mistral", {**GROUPED, "sliding_window": 5, "head_dim": 12}),
    ("qwen2", {**GROUPED, **SLIDING, "rope_parameters": {"rope_type": "yarn", **ORIGINAL}}),
    ("qwen3", {**GROUPED, "head_dim": 16, "tie_word_embeddings": True}),
]


@pytest.fixture
def random_model(torch, transformers, tmp_path):
    """Saves a model as transformers does, with all of its weights drawn at random."""

    def save(kind, settings, tokenizer=None, **saving):
        if tokenizer is None:
            tokenizer = transformers.PreTrainedTokenizerFast(
                tokenizer_object=byte_level_tokenizer(), bos_token="<s>", eos_token="</s>"
            )
        ends = {"bos_token_id": tokenizer.bos_token_id, "eos_token_id": tokenizer.eos_token_id}
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=len(tokenizer), **SIZES, **ends, **settings
        )
        model = transformers.AutoModelForCausalLM.from_config(config)
        torch.manual_seed(0)
        for parameter in model.parameters():
            torch.nn.init.normal_(parameter, 0.5 if parameter.ndim == 1 else 0, 0.3)
        model.save_pretrained(tmp_path, **saving)
        tokenizer.save_pretrained(tmp_path)
        return model

    return save


@pytest.fixture
def check(torch, transformers):
    """Compares with the published formula, worked out a word at a time from the oracle's probabilities."""

    def expected_bits(oracle, tokenizer, text):
        size, end = oracle.config.max_position_embeddings, oracle.config.eos_token_id
        subwords = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
        spaced = np.zeros(oracle.config.vocab_size, bool)
        spaced[: len(subwords)] = [subword[0] in "Ġ▁ " or subword == "<0x20>" for subword in subwords]
        ids, rows = [oracle.config.bos_token_id, *tokenizer.encode(text, add_special_tokens=False)], []
        for start in range(0, len(ids), size // 2):
            with torch.no_grad():
                logits = oracle(torch.tensor([ids[start : start + size]])).logits[0]
            rows += list(logits.double().softmax(-1).numpy()[len(rows) - start :])
        openings = [1, *(place for place in range(2, len(ids)) if spaced[ids[place]])]
        for first, after in zip(openings, [*openings[1:], len(ids)], strict=True):
            own = np.prod([rows[place - 1][ids[place]] for place in range(first, after)])
            previous, last = rows[first - 1], rows[after - 1]
            before = previous[spaced].sum() + previous[end] if spaced[ids[first]] else previous[~spaced].sum()
            yield -np.log2(own * (last[spaced].sum() + last[end]) / before)

    def check(name, tolerance=1e-3):
        found = LanguageModel(str(name), "float32").surprisal(TEXTS, spans_of(TEXTS))
        oracle = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()
        is_ours = Path(name, "tokenizer.json").exists()  # whose steps Qwen's class would replace with its own
        kind = transformers.PreTrainedTokenizerFast if is_ours else transformers.AutoTokenizer
        tokenizer = kind.from_pretrained(name)
        expected = [bits for text in TEXTS for bits in expected_bits(oracle, tokenizer, text)]
        np.testing.assert_allclose(found, expected, atol=tolerance, rtol=0)

    return check


@pytest.mark.parametrize(("kind", "settings"), VARIANTS)
def test_each_architecture_matches_past_its_window(random_model, check, tmp_path, kind, settings):
    random_model(kind, settings)
    check(tmp_path)


@pytest.mark.parametrize(
    "name", ["openai-community/gpt2", "EleutherAI/pythia-160m", "HuggingFaceTB/SmolLM2-135M"]
)
def test_real_weights_match_and_are_known_to_be_english(check, name):
    try:
        assert LanguageModel(name).is_english_only
    except CogjaxError as error:
        pytest.skip(f"{name} could not be downloaded: {error}")
    check(name, tolerance=0.01)


@pytest.mark.parametrize("stored", ["both", "only the head"])
def test_a_stored_head_counts_although_the_config_ties_it(random_model, check, tmp_path, stored):
    random_model("gpt2", {})
    tensors = load_file(path := tmp_path / "model.safetensors")
    tensors["lm_head.weight"] = tensors["transformer.wte.weight"][::-1].copy()
    if stored == "only the head":
        del tensors["transformer.wte.weight"]
    save_file(tensors, path, {"format": "pt"})
    check(tmp_path)


def test_shards_with_only_a_sentencepiece_model(random_model, check, transformers, tmp_path):
    import sentencepiece

    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sample_texts()),
        model_prefix=tmp_path / "tokenizer",
        model_type="bpe",
        vocab_size=400,
        byte_fallback=True,
        normalization_rule_name="identity",
        minloglevel=2,
    )
    random_model(
        "llama", GROUPED, transformers.LlamaTokenizer.from_pretrained(tmp_path), max_shard_size="40KB"
    )
    (tmp_path / "tokenizer.json").unlink()
    assert len(list(tmp_path.glob("*.safetensors"))) > 2
    check(tmp_path)


def test_the_remedy_for_old_files_works(random_model, check, torch, tmp_path):
    torch.save(random_model("gpt2", {}).state_dict(), tmp_path / "pytorch_model.bin")
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(CogjaxError, match="pass --lm converted") as refusal:
        LanguageModel(str(tmp_path))
    arguments = shlex.split(re.search(r"\npython (.*)", str(refusal.value))[1])
    subprocess.run([sys.executable, *arguments], cwd=tmp_path, check=True)
    check(tmp_path / "converted")
