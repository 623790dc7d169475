"""PyTorch training steps to compare with, each at its best settings. Imports nothing from cogjax."""

import random
import sys
from collections.abc import Callable

import torch
from transformers import AutoModel
from workers import serve

PAD = 1


def training_step(peer: str, model_name: str) -> Callable[[list[list[int]]], None]:
    """A: the authors' settings. B: bfloat16, fused AdamW, padded per batch. C is B on sorted batches."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = AutoModel.from_pretrained(model_name, add_pooling_layer=False).to(device).train()
    heads = torch.nn.Sequential(torch.nn.Dropout(0.1), torch.nn.Linear(model.config.hidden_size, 4)).to(
        device
    )
    parameters = [*model.parameters(), *heads.parameters()]
    optimizer = torch.optim.AdamW(parameters, lr=1e-5, eps=1e-6, fused=peer != "A")
    forward = torch.compile(model, dynamic=True) if peer == "C-compiled" else model

    def step(sentences: list[list[int]]) -> None:
        width = 128 if peer == "A" else max(map(len, sentences))
        ids = torch.tensor([ids + [PAD] * (width - len(ids)) for ids in sentences], device=device)
        with torch.autocast(device, torch.bfloat16, enabled=peer != "A"):
            predictions = heads(forward(ids, attention_mask=ids != PAD).last_hidden_state.mean(1))
        (predictions.float() - random.random()).square().mean(0).sum().backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        if device == "cuda":
            torch.cuda.synchronize()

    return step


if __name__ == "__main__":
    serve(training_step(*sys.argv[1:]))
