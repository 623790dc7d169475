"""What cogjax is compared with, each at its best settings. Imports nothing from cogjax."""

import functools
import random
from collections.abc import Iterator
from typing import Any

import torch
import transformers
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, AutoTokenizer, XLMRobertaConfig
from workers import Contestant, serve

PAD = 1
BATCH = 512 if torch.cuda.is_available() else 32  # sentences, sorted by length
# The layers of Qwen2.5-0.5B, but only four of them.
RANDOM_SIZES = {
    "hidden_size": 896,
    "intermediate_size": 4864,
    "num_hidden_layers": 4,
    "num_attention_heads": 14,
    "num_key_value_heads": 2,
    "tie_word_embeddings": True,
}
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
TORCH = f"PyTorch {torch.__version__.partition('+')[0]}"


def step(layers: str, precision: str, mode: str = "eager") -> Contestant:
    """Random weights in XLM-R's shape, with autocast and fused AdamW. `mode` is eager or compiled."""
    model = _random_encoder(int(layers))
    heads = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(model.config.hidden_size, 4))
    parameters = [*model.to(DEVICE).train().parameters(), *heads.to(DEVICE).parameters()]
    optimizer = torch.optim.AdamW(parameters, lr=1e-5, eps=1e-6, fused=True)
    forward = torch.compile(model, dynamic=True) if mode == "compiled" else model

    def take(batches: list[list[list[int]]]) -> None:
        for sentences in batches:
            ids = _padded(sentences)
            with torch.autocast(DEVICE, torch.bfloat16, enabled=precision == "bfloat16"):
                predictions = heads(forward(ids, attention_mask=ids != PAD).last_hidden_state.mean(1))
            (predictions.float() - random.random()).square().mean(0).sum().backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
        if DEVICE == "cuda":
            torch.cuda.synchronize()

    return Contestant(f"{TORCH}, {precision}", take)


def predict(name: str, layers: str, precision: str) -> Contestant:
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_pretrained(name, add_pooling_layer=False, num_hidden_layers=int(layers))
    model.to(DEVICE, getattr(torch, precision))
    return Contestant(
        f"{TORCH}, {layers} layers, {precision}",
        lambda request: _encode(model, tokenizer(request["sentences"]["text"]).input_ids),
    )


def encode(layers: str, precision: str) -> Contestant:
    """Random weights in XLM-R's shape. A request is the sentences' ids."""
    model = _random_encoder(int(layers)).eval().to(DEVICE, getattr(torch, precision))
    return Contestant(f"{TORCH}, {layers} layers, {precision}", functools.partial(_encode, model))


def surprisal(precision: str) -> Contestant:
    """Of subwords only. Padding follows the text, so a causal model needs no mask."""

    @functools.lru_cache(maxsize=1)
    def load(name: str) -> tuple[Any, Any]:
        model = AutoModelForCausalLM.from_pretrained(name, dtype=precision).to(DEVICE)
        return AutoTokenizer.from_pretrained(name), model

    @torch.inference_mode()
    def work(request: dict) -> None:
        if "create" in request:
            _save_random_language_model(request["create"], request["tokenizer"], request["lm"])
            return
        tokenizer, model = load(request["lm"])
        texts = [tokenizer.eos_token + text for text in request["sentences"]["text"]]
        for ids in _sorted_batches(tokenizer(texts).input_ids, BATCH // 4):  # few sentences, so less padding
            logits = model(ids[:, :-1], use_cache=False).logits
            logits.log_softmax(-1).gather(-1, ids[:, 1:, None]).cpu()

    return Contestant(f"transformers {transformers.__version__} on {TORCH}, {precision}", work)


def _save_random_language_model(architecture: str, tokenizer_name: str, folder: str) -> None:
    tokenizer = AutoTokenizer.from_pretrained(tokenizer_name)
    tokenizer.save_pretrained(folder)
    config = AutoConfig.for_model(architecture, vocab_size=len(tokenizer), **RANDOM_SIZES)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)


def _random_encoder(layers: int) -> Any:
    config = XLMRobertaConfig(vocab_size=250_002, max_position_embeddings=514, num_hidden_layers=layers)
    return AutoModel.from_config(config, add_pooling_layer=False)


@torch.inference_mode()
def _encode(model: Any, sentences: list[list[int]]) -> None:
    for ids in _sorted_batches(sentences, BATCH):
        model(ids, attention_mask=ids != PAD).last_hidden_state.mean(1).cpu()


def _sorted_batches(sentences: list[list[int]], size: int) -> Iterator[torch.Tensor]:
    by_length = sorted(sentences, key=len)
    return (_padded(by_length[start : start + size]) for start in range(0, len(by_length), size))


def _padded(sentences: list[list[int]]) -> torch.Tensor:
    width = max(map(len, sentences))
    return torch.tensor([ids + [PAD] * (width - len(ids)) for ids in sentences], device=DEVICE)


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    serve({peer.__name__: peer for peer in (step, predict, encode, surprisal)})
