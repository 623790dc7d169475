"""What cogjax is compared with, each at its best settings. Imports nothing from cogjax."""

import random
import tempfile
from collections.abc import Iterator
from typing import Any

import torch
import transformers
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer, XLMRobertaConfig
from workers import Contestant, serve

PAD = 1
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
TORCH = f"PyTorch {torch.__version__.partition('+')[0]}"


def step(layers: str, precision: str, mode: str = "eager") -> Contestant:
    """Random weights in XLM-R's shape, with autocast and fused AdamW. `mode` is eager or compiled."""
    config = XLMRobertaConfig(vocab_size=250_002, max_position_embeddings=514, num_hidden_layers=int(layers))
    model = AutoModel.from_config(config, add_pooling_layer=False)
    heads = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(config.hidden_size, 4))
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


def pytorch(name: str, layers: str, precision: str) -> Contestant:
    tokenizer, model = AutoTokenizer.from_pretrained(name), _encoder(name, int(layers))
    model.to(DEVICE, getattr(torch, precision))

    @torch.inference_mode()
    def predict(request: dict) -> None:
        for ids in _sorted_batches(tokenizer(request["texts"]).input_ids, request["batch"]):
            model(ids, attention_mask=ids != PAD).last_hidden_state.mean(1).cpu()

    return Contestant(f"{TORCH}, {layers} layers, {precision}", predict)


def onnx_runtime(name: str, layers: str) -> Contestant:
    """Float32, since ONNX Runtime has no bfloat16 products on x86."""
    import onnxruntime

    tokenizer, ids = AutoTokenizer.from_pretrained(name), _padded([[0, 5, 2], [0, 5, 6, 7, 2]]).cpu()
    example = {"input_ids": ids, "attention_mask": (ids != PAD).long()}
    with tempfile.TemporaryDirectory() as folder:
        model, path = _encoder(name, int(layers)), f"{folder}/model.onnx"
        shapes = dict.fromkeys(example, {0: "rows", 1: "width"})
        torch.onnx.export(model, (), path, kwargs=example, dynamic_shapes=shapes, verbose=False)
        session = onnxruntime.InferenceSession(path)

    def predict(request: dict) -> None:
        for batch in _sorted_batches(tokenizer(request["texts"]).input_ids, request["batch"]):
            ids = batch.cpu().numpy()
            session.run(None, {"input_ids": ids, "attention_mask": (ids != PAD).astype(int)})[0].mean(1)

    return Contestant(f"ONNX Runtime {onnxruntime.__version__}, {layers} layers, float32", predict)


def surprisal(name: str, precision: str) -> Contestant:
    """Of subwords only. Padding follows the text, so a causal model needs no mask."""
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name).to(DEVICE, getattr(torch, precision))

    @torch.inference_mode()
    def score(request: dict) -> None:
        texts = [tokenizer.bos_token + text for text in request["texts"]]
        for ids in _sorted_batches(tokenizer(texts).input_ids, request["batch"]):
            logits = model(ids[:, :-1], use_cache=False).logits
            logits.log_softmax(-1).gather(-1, ids[:, 1:, None]).cpu()

    return Contestant(f"transformers {transformers.__version__} on {TORCH}, {precision}", score)


def _encoder(name: str, layers: int) -> Any:
    return AutoModel.from_pretrained(name, add_pooling_layer=False, num_hidden_layers=layers)


def _sorted_batches(sentences: list[list[int]], size: int) -> Iterator[torch.Tensor]:
    by_length = sorted(sentences, key=len)
    return (_padded(by_length[start : start + size]) for start in range(0, len(by_length), size))


def _padded(sentences: list[list[int]]) -> torch.Tensor:
    width = max(map(len, sentences))
    return torch.tensor([ids + [PAD] * (width - len(ids)) for ids in sentences], device=DEVICE)


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    serve({peer.__name__: peer for peer in (step, pytorch, onnx_runtime, surprisal)})
