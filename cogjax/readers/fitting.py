"""Training the simulated readers on recorded fixations."""

import dataclasses
import functools
from collections.abc import Sequence

import jax
import numpy as np
import optax
from jaxtyping import Array

from cogjax.model.layers import Weights, shapes
from cogjax.readers.gaze import Words
from cogjax.readers.model import Readers, word_table
from cogjax.readers.network import Network, network_binder
from cogjax.readers.population import Population
from cogjax.readers.recordings import Recording
from cogjax.readers.steps import Steps, duration_losses, move_losses, steps_of
from cogjax.readers.texts import FACTS
from cogjax.readers.traits import measure_traits
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import MEASURES


@dataclasses.dataclass(frozen=True)
class Settings:
    measures: tuple[str, ...] = (
        "fixation_count",
        "total_duration",
        "first_pass_duration",
        "skip_rate",
        "regression_rate",
    )
    updates: int = 2500
    batch_size: int = 1024
    learning_rate: float = 6e-3
    weight_decay: float = 0.1
    speed_noise: float = 0.2  # each example is also slowed or hurried, so that any pace carries through
    seed: int = 0


def fit(recordings: Sequence[Recording], settings: Settings | None = None) -> Readers:
    """Each recording counts the same. Its predictions should come from a word model that has not seen it."""
    settings = settings or Settings()
    random, measures = np.random.default_rng(settings.seed), settings.measures
    means = [recording.texts.predicted(measures) for recording in recordings]
    if any(np.isnan(part).any() for part in means):
        raise CogjaxError(f"Simulated readers learn from a word model that predicts {', '.join(measures)}.")
    typical = np.mean([part.mean(0) for part in means], 0)
    tables = [word_table(r.texts, part - typical) for r, part in zip(recordings, means, strict=True)]
    traits = [
        np.nan_to_num(measure_traits(recording.readings, recording.texts, measures, part))
        for recording, part in zip(recordings, means, strict=True)
    ]
    steps, step_traits = _examples(recordings, traits, settings, random)
    words = jax.tree.map(lambda *columns: np.concatenate(columns), *tables)
    weights = _train(_initial_weights(len(measures), random), words, steps, step_traits, settings)
    # Labs differ by their displays and tasks, which is no difference between the readers of one study.
    covariance = np.mean([np.cov(part, rowvar=False) for part in traits if len(part) > 1], 0)
    moments = np.mean([_moments(*pair, random) for pair in zip(tables, traits, strict=True)], 0)
    # The average reader is as the word model predicts, with the habits that are usual over the recordings.
    mean = np.mean([part.mean(0) for part in traits], 0)
    mean[: len(measures)] = 0
    population = Population(measures, mean, covariance)
    return Readers(jax.device_get(weights), typical, moments, population, tuple(r.name for r in recordings))


def _examples(
    recordings: Sequence[Recording],
    traits: Sequence[np.ndarray],
    settings: Settings,
    random: np.random.Generator,
) -> tuple[Steps, np.ndarray]:
    """Every batch of steps, and the traits of their readers."""
    shape = (settings.updates, settings.batch_size // len(recordings) // 8 * 8)
    parts, first_row = [], 0
    for recording, its_traits in zip(recordings, traits, strict=True):
        steps = steps_of(recording, first_row)
        order = np.resize(random.permutation(len(steps.trial)), shape)
        steps = jax.tree.map(lambda column, order=order: column[order], steps)
        parts.append((steps, its_traits.astype(np.float32)[recording.reader[steps.trial]]))
        first_row += recording.texts.words.height
    steps, step_traits = jax.tree.map(lambda *columns: np.concatenate(columns, 1), *parts)
    slowing = settings.speed_noise * random.standard_normal(steps.trial.shape, np.float32)
    times = [column for column, name in enumerate(settings.measures) if MEASURES[name].unit == "ms"]
    step_traits[..., times] += slowing[..., None]
    return steps._replace(duration=steps.duration * np.exp(slowing)), step_traits


def _initial_weights(measures: int, random: np.random.Generator) -> dict[str, np.ndarray]:
    weights = {name: np.zeros(shape, np.float32) for name, shape in shapes(Network(measures)).items()}
    for name, values in weights.items():
        if name.endswith(".weight"):
            values[:] = random.normal(0, 0.5 / np.sqrt(len(values)), values.shape)
    # A fact that no recording shows, such as being in a passage, then has no effect.
    weights["fixation.weight"][: len(FACTS)] = weights["target.weight"][: len(FACTS)] = 0
    return weights


@functools.partial(jax.jit, static_argnames="settings")
def _train(weights: Weights, words: Words, batches: Steps, traits: Array, settings: Settings) -> Weights:
    rate = optax.linear_onecycle_schedule(
        settings.updates, settings.learning_rate, pct_start=0.05, pct_final=0.95
    )
    optimizer = optax.chain(
        optax.clip_by_global_norm(1.0), optax.adamw(rate, weight_decay=settings.weight_decay)
    )

    def loss(weights: Weights, steps: Steps, traits: Array) -> Array:
        network = network_binder(len(settings.measures))(weights)
        choices = network.choose(words, steps.gaze, traits)
        return (move_losses(network, words, steps, traits, choices) + duration_losses(steps, choices)).mean()

    def update(carry: tuple, batch: tuple[Steps, Array]) -> tuple[tuple, None]:
        weights, state = carry
        changes, state = optimizer.update(jax.grad(loss)(weights, *batch), state, weights)
        return (optax.apply_updates(weights, changes), state), None

    return jax.lax.scan(update, (weights, optimizer.init(weights)), (batches, traits))[0][0]


def _moments(words: Words, traits: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """With readers' traits in the means, a slow lab's known measures imply its missing ones."""
    count, measures = words.means.shape
    columns = np.column_stack(
        [np.ones(count), words.facts, words.means + random.choice(traits[:, :measures], count)]
    )
    return columns.T @ columns / count
