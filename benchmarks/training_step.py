"""One training step on 32 GECO sentences: cogjax beside the PyTorch peers, taking turns."""

import argparse
import json
import statistics
import sys

import numpy as np
from workers import Worker, serve

MODEL = "FacebookAI/xlm-roberta-base"
BATCH = 32


def geco_subwords() -> list[np.ndarray]:
    from cogjax.corpora.geco import load_geco
    from cogjax.model.pretrained import Pretrained

    return Pretrained(MODEL).tokenizer(load_geco().sentences["text"].to_list())


def serve_cogjax(precision: str) -> None:
    import jax

    from cogjax.model.packing import padded_mean
    from cogjax.model.pretrained import Pretrained
    from cogjax.model.regressor import RegressorConfig, initial_weights
    from cogjax.model.runtime import resolve_precision
    from cogjax.training.batches import Batches, Examples
    from cogjax.training.recipes import Recipe
    from cogjax.training.step import Step

    pretrained, recipe, random = Pretrained(MODEL), Recipe(), np.random.default_rng(0)
    vocabulary = np.unique(np.concatenate([*geco_subwords(), [1]]))
    config = RegressorConfig(pretrained.config, 4, resolve_precision(precision))
    step = Step(config, recipe.weight_decay, recipe.clip_norm)
    state = step.initial_state(initial_weights(config, pretrained, vocabulary, random))

    def work(sentences: list[list[int]]) -> None:
        nonlocal state
        examples = Examples(
            [padded_mean(np.array(ids), 1) for ids in sentences], random.normal(size=(BATCH, 4))
        )
        state = jax.block_until_ready(step(state, Batches(examples, vocabulary, recipe, [0]).at(1)))

    serve(work)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch-python", default=sys.executable, help="a Python with torch and transformers")
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--peers", default="A,B,C", help="any of A, B, C and C-compiled")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve_cogjax(options.precision)
        return
    subwords = [ids.tolist() for ids in geco_subwords()]
    order = np.random.default_rng(0).permutation(len(subwords))
    shuffled = [[subwords[i] for i in order[n * BATCH : (n + 1) * BATCH]] for n in range(options.steps)]
    by_length = sorted(subwords, key=len)
    starts = ((np.arange(options.steps) + 0.5) / options.steps * (len(subwords) - BATCH)).astype(int)
    grouped = [by_length[start : start + BATCH] for start in starts]

    ours = Worker(sys.executable, "training_step.py", "--serve", "--precision", options.precision)
    first_pass = sum(map(ours.time, shuffled))
    results = {}
    for name in options.peers.split(","):
        # A pads everything to one shape, and its steps are long and all alike.
        count = 2 if name == "A" else options.steps
        batches = (grouped if name.startswith("C") else shuffled)[:count]
        peer = Worker(options.torch_python, "peers.py", name, MODEL)
        for batch in batches[: 1 if name == "A" else count]:
            peer.time(batch)
        turns = [
            (ours.time(mine), peer.time(theirs)) for mine, theirs in zip(shuffled, batches, strict=False)
        ]
        mine, theirs = map(statistics.mean, zip(*turns, strict=True))
        results[name] = {"cogjax_s": mine, "peer_s": theirs, "ratio": theirs / mine, "peer_gb": peer.peak_gb}
        peer.close()
    results["cogjax"] = {"gb": ours.peak_gb, "compile_s": first_pass - mine * count if count > 2 else None}
    ours.close()
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
