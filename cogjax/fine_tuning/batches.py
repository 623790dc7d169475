"""The batch of any step, computed from the step's number, so that resuming needs no iterator state."""

import dataclasses
import math
from collections.abc import Sequence

import jax
import numpy as np

from cogjax.fine_tuning.recipe import FineTuningRecipe
from cogjax.fine_tuning.step import Batch
from cogjax.model.packing import Tokens, pack_tightly

# Four sentences to a row balance well, and keep attention a small part of the work.
_SENTENCES_PER_ROW = 4
_DROPOUT_STREAM, _ORDER_STREAM = 1, 2  # of random numbers


@dataclasses.dataclass(frozen=True)
class Examples:
    sentences: Sequence[Tokens]
    targets: np.ndarray


class Batches:
    """Shuffled epochs over the examples. An epoch's last batch may be short."""

    def __init__(
        self, examples: Examples, vocabulary: np.ndarray, recipe: FineTuningRecipe, seed: Sequence[int]
    ) -> None:
        self._sentences = [
            tokens._replace(ids=np.searchsorted(vocabulary, tokens.ids)) for tokens in examples.sentences
        ]
        self._targets = examples.targets
        self._recipe = recipe
        self._seed = seed
        multiple = math.lcm(2, jax.device_count())  # devices share the rows
        self._rows = multiple * math.ceil(recipe.batch_size / _SENTENCES_PER_ROW / multiple)
        self._epoch, self._order = -1, np.empty(0, int)
        self.total_steps = recipe.total_steps(len(self._sentences))

    def at(self, step: int) -> Batch:
        size = self._recipe.batch_size
        indices = self._indices(step)
        sentences = [self._sentences[index] for index in indices]
        targets = np.full((size, self._targets.shape[1]), np.nan, np.float32)
        targets[: len(indices)] = self._targets[indices]
        return Batch(
            pack_tightly(sentences, self._rows),
            targets,
            np.asarray(np.random.SeedSequence([*self._seed, _DROPOUT_STREAM, step]).generate_state(1)[0]),
            np.asarray(self._recipe.rate_at(step, self.total_steps), np.float32),
        )

    def _indices(self, step: int) -> np.ndarray:
        size = self._recipe.batch_size
        epoch, number = divmod(step, math.ceil(len(self._sentences) / size))
        if epoch != self._epoch:
            self._epoch = epoch
            self._order = np.random.default_rng([*self._seed, _ORDER_STREAM, epoch]).permutation(
                len(self._sentences)
            )
        return self._order[number * size : (number + 1) * size]
