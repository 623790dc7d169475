"""A checkpoint of the real architecture at a tiny size, with random weights."""

import dataclasses
import json
import re

import numpy as np
import tokenizers
from safetensors.numpy import save_file

from cogjax.corpora import sample
from cogjax.model.encoder import Encoder, EncoderConfig
from cogjax.model.layers import shapes
from cogjax.model.pretrained import SUBWORD_TABLE, checkpoint_names, is_transposed
from cogjax.model.spans import Spans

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


def spans_of(texts, word=r"\S+"):
    found = [(index, *match.span()) for index, text in enumerate(texts) for match in re.finditer(word, text)]
    return Spans(*np.array(found, int).reshape(-1, 3).T)


def write_tiny_model(folder):
    texts = [line[9:] for line in sample.conllu_lines() if line.startswith("# text")]
    words = sorted({f"▁{word.strip('.')}" for text in texts for word in text.split()})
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
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(
        json.dumps({"model_type": "xlm-roberta", **dataclasses.asdict(config)})
    )
    save_file(
        {name: tensor.astype(np.float32) for name, tensor in tensors.items()}, folder / "model.safetensors"
    )
    return folder
