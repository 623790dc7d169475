"""What cogjax is compared with, each at its best settings. Imports nothing from cogjax."""

import random
import sys
import tempfile
from collections.abc import Callable

import torch
from transformers import AutoModel, AutoTokenizer, XLMRobertaConfig
from workers import serve

PAD = 1
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def step(peer: str, model_name: str) -> Callable[[list[list[int]]], None]:
    """A: the authors' settings. B: bfloat16, fused AdamW, padded per batch. C is B on sorted batches.

    A number in place of the model's name means random weights with that many layers.
    """
    if model_name.isdecimal():
        config = XLMRobertaConfig(
            vocab_size=250_002, max_position_embeddings=514, num_hidden_layers=int(model_name)
        )
        model = AutoModel.from_config(config, add_pooling_layer=False)
    else:
        model = AutoModel.from_pretrained(model_name, add_pooling_layer=False)
    heads = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(model.config.hidden_size, 4))
    parameters = [*model.to(DEVICE).train().parameters(), *heads.to(DEVICE).parameters()]
    optimizer = torch.optim.AdamW(parameters, lr=1e-5, eps=1e-6, fused=peer != "A")
    forward = torch.compile(model, dynamic=True) if peer == "C-compiled" else model

    def take(batches: list[list[list[int]]]) -> None:
        for sentences in batches:
            width = 128 if peer == "A" else max(map(len, sentences))
            ids = torch.tensor([ids + [PAD] * (width - len(ids)) for ids in sentences], device=DEVICE)
            with torch.autocast(DEVICE, torch.bfloat16, enabled=peer != "A"):
                predictions = heads(forward(ids, attention_mask=ids != PAD).last_hidden_state.mean(1))
            (predictions.float() - random.random()).square().mean(0).sum().backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
        if DEVICE == "cuda":
            torch.cuda.synchronize()

    return take


def sentence_transformers(variant: str, model_name: str) -> Callable[[dict], object]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(model_name, device=DEVICE).to(torch.bfloat16)
    if variant == "compiled":
        model[0].auto_model.compile(dynamic=True)
    return lambda request: model.encode(request["texts"], batch_size=request["batch"])


def onnx_runtime(_: str, model_name: str) -> Callable[[dict], object]:
    """Float32, since ONNX Runtime has no bfloat16 products on x86."""
    import onnxruntime

    tokenizer = AutoTokenizer.from_pretrained(model_name)
    model = AutoModel.from_pretrained(model_name, add_pooling_layer=False).eval()
    example = dict(
        tokenizer(["A short one.", "And a somewhat longer one."], padding=True, return_tensors="pt")
    )
    with tempfile.TemporaryDirectory() as folder:
        shapes = dict.fromkeys(example, {0: "rows", 1: "width"})
        torch.onnx.export(model, (), f"{folder}/model.onnx", kwargs=example, dynamic_shapes=shapes)
        session = onnxruntime.InferenceSession(f"{folder}/model.onnx")

    def encode(request: dict) -> None:
        ids = sorted(tokenizer(request["texts"]).input_ids, key=len)
        for start in range(0, len(ids), request["batch"]):
            inputs = tokenizer.pad({"input_ids": ids[start : start + request["batch"]]}, return_tensors="np")
            session.run(None, dict(inputs))[0].mean(1)

    return encode


if __name__ == "__main__":
    serve(lambda: globals()[sys.argv[1]](*sys.argv[2:]))
