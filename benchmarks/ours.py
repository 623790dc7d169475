"""cogjax's side of the comparisons, through the Python API."""

import sys
from collections.abc import Callable

import numpy as np
from workers import serve

import cogjax
from cogjax_schemas.names import DEFAULT_MODEL


def step(precision: str) -> Callable[[list], None]:
    import jax

    from cogjax.model.packing import padded_mean
    from cogjax.model.pretrained import Pretrained
    from cogjax.model.regressor import RegressorConfig, initial_weights
    from cogjax.model.runtime import resolve_precision
    from cogjax.training.batches import Batches, Examples
    from cogjax.training.recipes import Recipe
    from cogjax.training.step import Step

    pretrained, recipe, random = Pretrained(DEFAULT_MODEL), Recipe(), np.random.default_rng(0)
    subwords = pretrained.tokenizer(cogjax.load_corpus("geco").sentences["text"].to_list())
    vocabulary = np.unique(np.concatenate([*subwords, [1]]))
    take = Step(
        RegressorConfig(pretrained.config, 4, resolve_precision(precision)),
        recipe.weight_decay,
        recipe.clip_norm,
    )
    state = take.initial_state(initial_weights(take.config, pretrained, vocabulary, random))

    def work(batches: list[list[list[int]]]) -> None:
        nonlocal state
        for batch in batches:
            examples = Examples(
                [padded_mean(np.array(ids), 1) for ids in batch], random.normal(size=(len(batch), 4))
            )
            state = jax.block_until_ready(take(state, Batches(examples, vocabulary, recipe, [0]).at(1)))

    return work


def predict(run: str, precision: str) -> Callable[[dict], object]:
    model = cogjax.load(run, fold=0, precision=precision)
    return lambda request: model.predict(request["texts"])


if __name__ == "__main__":
    serve(lambda: globals()[sys.argv[1]](*sys.argv[2:]))
