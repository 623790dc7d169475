"""A checkpoint of the real architecture at a tiny size, with random weights."""

import dataclasses
import json
import re

import numpy as np
import tokenizers
from safetensors.numpy import save_file

from cogjax.corpora import sample
from cogjax.model.architectures import ARCHITECTURES
from cogjax.model.decoder import Decoder
from cogjax.model.encoder import Encoder, EncoderConfig
from cogjax.model.layers import shapes
from cogjax.model.pretrained import SUBWORD_TABLE, checkpoint_names, is_transposed
from cogjax.model.spans import Spans
from cogjax.model.word_pieces import ENGLISH_VOCABULARIES

SPECIALS = ["<s>", "<pad>", "</s>", "<unk>"]
# Small enough for every test to compile only a few shapes.
QUICK = {
    "folds": 2,
    "batch_size": 8,
    "max_steps": 12,
    "validate_every": 4,
    "learning_rate": 3e-3,
    "precision": "float32",
}
TINY_GPT2 = {
    "model_type": "gpt2",
    "n_embd": 16,
    "n_inner": None,
    "n_head": 2,
    "n_layer": 2,
    "n_positions": 32,
    "activation_function": "gelu_new",
    "layer_norm_epsilon": 1e-5,
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
}


def spans_of(texts, word=r"\S+"):
    found = [(index, *match.span()) for index, text in enumerate(texts) for match in re.finditer(word, text)]
    return Spans(*np.array(found, int).reshape(-1, 3).T)


def sample_texts():
    return [line[9:].strip() for line in sample.conllu_lines() if line.startswith("# text")]


def write_tiny_model(folder):
    words = sorted({f"▁{word.strip('.')}" for text in sample_texts() for word in text.split()})
    pieces = [*SPECIALS, *words, *sorted({*"".join(words), *map(chr, range(33, 127))}), "<mask>"]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram([(piece, -1.0) for piece in pieces], 3))
    tokenizer.normalizer = tokenizers.normalizers.Replace("\u200b", "")
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    tokenizer.add_special_tokens(SPECIALS)
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    config = EncoderConfig(len(pieces), 16, 2, 2, 32)
    random = np.random.default_rng(0)
    tensors = {SUBWORD_TABLE: random.normal(size=(len(pieces), 16))}
    for name, shape in shapes(Encoder(config, "float32")).items():
        tensor = random.normal(
            name.endswith("norm.weight"), 0.1, shape[::-1] if is_transposed(name) else shape
        )
        tensors |= zip(checkpoint_names(name), np.split(tensor, len(checkpoint_names(name))), strict=True)
    return _write(folder, tokenizer, {"model_type": "xlm-roberta", **dataclasses.asdict(config)}, tensors)


def byte_level_tokenizer():
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    bytes_ = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.pre_tokenizer, tokenizer.decoder = bytes_, tokenizers.decoders.ByteLevel()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=400, initial_alphabet=bytes_.alphabet(), show_progress=False
    )
    tokenizer.train_from_iterator(sample_texts(), trainer)
    return tokenizer


def write_tiny_language_model(folder, english_only=False, tokenizer=None):
    """GPT-2 with a window of 32. With `english_only`, its vocabulary passes for GPT-2's own."""
    if tokenizer is None:
        tokenizer = byte_level_tokenizer()
        if english_only:
            tokenizer.model = _with_gpt2s_landmarks(json.loads(tokenizer.to_str())["model"])
        tokenizer.add_special_tokens(["<|endoftext|>"])
    settings, gpt2 = TINY_GPT2 | {"vocab_size": tokenizer.get_vocab_size()}, ARCHITECTURES["gpt2"]
    random = np.random.default_rng(0)
    tensors = {
        gpt2.checkpoint_name(name): random.normal(name.endswith("norm.weight"), 0.3, shape)
        for name, shape in shapes(Decoder(gpt2.decoder_config(settings), "float32")).items()
    }
    tensors[gpt2.subword_table] = random.normal(0, 0.3, (settings["vocab_size"], settings["n_embd"]))
    return _write(folder, tokenizer, settings, tensors)


def _with_gpt2s_landmarks(model):
    landmarks = ENGLISH_VOCABULARIES["GPT-2"]
    free_ids = (id_ for id_ in range(50_257) if id_ not in landmarks.values())
    tokens = [token for token in model["vocab"] if token not in landmarks]
    tokens += [f"unused{number}" for number in range(50_257 - len(tokens) - len(landmarks))]
    vocabulary = dict(zip(tokens, free_ids, strict=True)) | landmarks
    return tokenizers.models.BPE(vocabulary, [tuple(pair) for pair in model["merges"]])


def _write(folder, tokenizer, config, tensors):
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps(config))
    save_file(
        {name: tensor.astype(np.float32) for name, tensor in tensors.items()}, folder / "model.safetensors"
    )
    return folder
