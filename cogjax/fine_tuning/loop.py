"""Training one fold: rounds of steps, validation, early stopping and resuming."""

import dataclasses
import math
import time
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

from cogjax.files.tensors import read_tensors, write_tensors
from cogjax.fine_tuning import hosts
from cogjax.fine_tuning.batches import Batches, Examples
from cogjax.fine_tuning.recipe import FineTuningRecipe
from cogjax.fine_tuning.step import Batch, Step, summed_mse
from cogjax.model.inference import Network
from cogjax.model.layers import Weights, as_multiplied
from cogjax.model.pretrained import Pretrained
from cogjax.model.regressor import initial_weights
from cogjax_schemas.errors import CogjaxError

# A checkpoint of XLM-R base is 1.4 GB. This keeps writing it to about 2% of the time.
CHECKPOINT_SECONDS = 120.0


@dataclasses.dataclass
class History:
    """The validation losses so far, and what early stopping makes of them."""

    steps: list[int] = dataclasses.field(default_factory=list)
    losses: list[float] = dataclasses.field(default_factory=list)
    best_step: int = 0
    best_loss: float = math.inf
    misses: int = 0
    seconds: float = 0.0

    @property
    def step(self) -> int:
        return self.steps[-1] if self.steps else 0

    def record(self, step: int, loss: float, min_gain: float) -> None:
        if not math.isfinite(loss):
            raise CogjaxError(
                f"Training diverged by step {step}. Start a new run with a lower --learning-rate."
            )
        self.steps.append(step)
        self.losses.append(loss)
        self.misses += 1
        if loss < self.best_loss - min_gain:
            self.best_step, self.best_loss, self.misses = step, loss, 0


@dataclasses.dataclass(frozen=True)
class Task:
    """What all folds of a run share."""

    pretrained: Pretrained
    step: Step
    recipe: FineTuningRecipe
    vocabulary: np.ndarray
    seed: int


class FoldTrainer:
    def __init__(
        self, task: Task, fold: int, training: Examples, validation: Examples, checkpoint: Path
    ) -> None:
        self.task, self.fold, self.validation, self.checkpoint = task, fold, validation, checkpoint
        self.batches = Batches(training, task.vocabulary, task.recipe, [task.seed, fold])
        self.history = History()
        random = np.random.default_rng([task.seed, fold])
        self.state = task.step.initial_state(
            initial_weights(task.step.config, task.pretrained, task.vocabulary, random)
        )
        self.best: Weights = {}
        if checkpoint.exists():
            self._resume()
        hosts.check_agreement(fold, self.history.step)
        self._saved_at = self._counted_until = time.monotonic()

    @property
    def finished(self) -> bool:
        return (
            self.history.step >= self.batches.total_steps or self.history.misses >= self.task.recipe.patience
        )

    def next_round(self) -> list[Batch]:
        """The batches up to the next validation."""
        return [self.batches.at(step) for step in range(self.history.step, self._round_end())]

    def end_round(self) -> None:
        """Validate `state`, which the caller has advanced through `next_round()`."""
        task = self.task
        weights = as_multiplied(self.state.weights, task.step.config.precision)
        network = Network(task.step.config, task.pretrained, weights, task.vocabulary)
        loss = float(summed_mse(network.predict(self.validation.sentences), self.validation.targets))
        self.history.record(self._round_end(), hosts.writers_value(loss), task.recipe.min_gain)
        if not self.history.misses:
            self.best.clear()
            self.best = jax.tree.map(jnp.copy, weights)
        now = time.monotonic()
        self.history.seconds += now - self._counted_until
        self._counted_until = now
        if now - self._saved_at >= CHECKPOINT_SECONDS and not self.finished and hosts.is_writer():
            self._save()
            self._saved_at = time.monotonic()

    def release(self) -> None:
        """Free the weights now, and not only after the next fold has allocated its own."""
        for array in jax.tree.leaves((self.state, self.best)):
            array.delete()

    def _round_end(self) -> int:
        return min(self.history.step + self.task.recipe.validate_every, self.batches.total_steps)

    def _save(self) -> None:
        leaves = jax.tree.leaves_with_path((self.state, self.best))
        tensors = {jax.tree_util.keystr(path): leaf for path, leaf in leaves}
        write_tensors(self.checkpoint, tensors, dataclasses.asdict(self.history))

    def _resume(self) -> None:
        paths, structure = jax.tree.flatten_with_path((self.state, self.state.weights))
        names = [jax.tree_util.keystr(path) for path, _ in paths]
        del paths, self.state  # make room for the stored state
        tensors, history = read_tensors(self.checkpoint)
        self.state, self.best = jax.tree.unflatten(
            structure, [jnp.array(tensors.pop(name)) for name in names]
        )
        self.history = History(**history)
