"""cogjax's side of the comparisons."""

import platform

import jax
import jax.numpy as jnp
import numpy as np
from workers import Contestant, serve

import cogjax
from cogjax.fine_tuning.batches import Batches, Examples
from cogjax.fine_tuning.recipe import FineTuningRecipe
from cogjax.fine_tuning.step import Step
from cogjax.model import runtime
from cogjax.model.layers import einsum
from cogjax.model.packing import padded_mean
from cogjax.model.pretrained import Pretrained
from cogjax.model.process import tune_process
from cogjax.model.regressor import RegressorConfig, initial_weights
from cogjax_schemas.names import DEFAULT_MODEL


def step() -> Contestant:
    tune_process()  # as fine-tuning does
    pretrained, recipe, random = Pretrained(DEFAULT_MODEL), FineTuningRecipe(), np.random.default_rng(0)
    subwords = pretrained.tokenizer(cogjax.load_corpus("geco").sentences["text"].to_list())
    vocabulary = np.unique(np.concatenate([*subwords, [1]]))
    config = RegressorConfig(pretrained.config, 4, runtime.resolve_precision())
    take = Step(config, recipe.weight_decay, recipe.clip_norm)
    state = take.initial_state(initial_weights(config, pretrained, vocabulary, random))

    def work(batches: list[list[list[int]]]) -> None:
        nonlocal state
        for batch in batches:
            sentences = [padded_mean(np.array(ids), 1) for ids in batch]
            examples = Examples(sentences, random.normal(size=(len(batch), config.outputs)))
            state = jax.block_until_ready(take(state, Batches(examples, vocabulary, recipe, [0]).at(1)))

    return Contestant(config.precision, work)


def products() -> Contestant:
    """Nothing but matrix products, in the shape of a training step's largest. A request gives their FLOPs."""
    tune_process()
    precision, (tokens, inputs, outputs) = runtime.resolve_precision(), (768, 768, 3072)
    left, right = jnp.ones((tokens, inputs), precision), jnp.ones((inputs, outputs), precision)
    multiply = jax.jit(einsum, static_argnums=0)

    def work(operations: float) -> None:
        for _ in range(round(operations / (2 * tokens * inputs * outputs))):
            multiply("ti,io->to", left, right).block_until_ready()

    return Contestant(f"Its {precision} products alone", work)


def predict() -> Contestant:
    """The Python API as a user finds it, in a process that is not tuned."""
    model = cogjax.load()

    def work(request: dict) -> None:
        model.predict({"text": request["texts"], "language": request["languages"]}, **request["options"])

    return Contestant(f"Python {platform.python_version()}, {runtime.inference_precision()}", work)


if __name__ == "__main__":
    serve({own.__name__: own for own in (step, products, predict)})
