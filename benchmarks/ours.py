"""cogjax's side of the comparisons."""

import jax
import numpy as np
from workers import Contestant, serve

import cogjax
from cogjax.fine_tuning.batches import Batches, Examples
from cogjax.fine_tuning.recipe import FineTuningRecipe
from cogjax.fine_tuning.step import Step
from cogjax.model import runtime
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


def predict() -> Contestant:
    """The Python API as a user finds it, in a process that is not tuned."""
    model = cogjax.load()

    def work(request: dict) -> None:
        model.predict(**request)

    return Contestant(runtime.inference_precision(), work)


if __name__ == "__main__":
    serve({own.__name__: own for own in (step, predict)})
