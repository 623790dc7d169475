"""Linear probes from sentence vectors to features, cross-validated. Arrays in, R² out."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import optax

from cogjax.estimators.baselines import fit_lines
from cogjax.fine_tuning.optimizer import paper_adamw
from cogjax.fine_tuning.recipe import FineTuningRecipe
from cogjax.fine_tuning.step import summed_mse
from cogjax.model.encoder import EncoderConfig
from cogjax.model.layers import Weights, binder
from cogjax.model.regressor import Heads, RegressorConfig

_PENALTIES = np.logspace(-1, 6, 15)
_PAPER_PROBE = FineTuningRecipe(epochs=5)


def ridge(train: np.ndarray, targets: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Ridge on standardized vectors. Each target's penalty has the lowest leave-one-out error in `train`.

    With X'X = V diag(s) V' and P = XV, the fit is P diag(1 / (s + penalty)) P'y. Leaving a row out
    divides its residual by 1 - leverage. One decomposition serves all targets and penalties.
    """
    centre, spread, mean = train.mean(0, dtype=float), train.std(0, dtype=float) + 1e-9, targets.mean(0)
    train, test, targets = (train - centre) / spread, (test - centre) / spread, targets - mean
    strengths, axes = np.linalg.eigh(train.T @ train)
    projected = train @ axes
    inverses = 1 / (strengths[:, None] + _PENALTIES)
    slopes = inverses[:, :, None] * (projected.T @ targets)[:, None]
    residuals = targets[:, None] - np.tensordot(projected, slopes, 1)
    leverages = projected**2 @ inverses + 1 / len(train)
    best = ((residuals / (1 - leverages)[:, :, None]) ** 2).sum(0).argmin(0)
    return test @ (axes @ slopes[:, best, np.arange(len(best))]) + mean


def paper_probe(train: np.ndarray, targets: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
    """The paper's probe: five epochs of its fine-tuning settings, on the heads alone."""
    recipe, random = _PAPER_PROBE, np.random.default_rng(seed)
    mean, spread = targets.mean(0), targets.std(0) + 1e-9
    # The last row, without targets, fills up each epoch's last batch.
    inputs = np.vstack([train, train[:1]])
    standard = np.vstack([(targets - mean) / spread, mean * np.nan]).astype(np.float32)
    filler = np.full(-len(train) % recipe.batch_size, len(train))
    epochs = [np.append(random.permutation(len(train)), filler) for _ in range(recipe.epochs)]
    order = np.reshape(epochs, (-1, recipe.batch_size))
    rates = np.array([recipe.rate_at(step, len(order)) for step in range(len(order))], np.float32)
    size, bound = train.shape[1], train.shape[1] ** -0.5
    shapes = {"slopes": (targets.shape[1], size), "intercepts": (targets.shape[1],)}
    weights = {
        name: jnp.array(random.uniform(-bound, bound, shape), "float32") for name, shape in shapes.items()
    }
    config = RegressorConfig(EncoderConfig(hidden_size=size), targets.shape[1], "float32")
    return np.asarray(_train_heads(config, weights, inputs, standard, order, rates, test)) * spread + mean


@functools.partial(jax.jit, static_argnums=0)
def _train_heads(config: RegressorConfig, weights: Weights, *arrays: jax.Array) -> jax.Array:
    inputs, targets, order, rates, test = arrays
    heads = binder(Heads(config))
    optimizer = functools.partial(
        paper_adamw, weight_decay=_PAPER_PROBE.weight_decay, clip_norm=_PAPER_PROBE.clip_norm
    )

    def step(state: tuple, now: tuple) -> tuple[tuple, None]:
        (weights, moments), (rows, rate, seed) = state, now
        gradients = jax.grad(lambda w: summed_mse(heads(w)(inputs[rows], seed), targets[rows]))(weights)
        updates, moments = optimizer(rate).update(gradients, moments, weights)
        return (optax.apply_updates(weights, updates), moments), None

    seeds = jnp.arange(len(order), dtype=jnp.uint32)
    (weights, _), _ = jax.lax.scan(step, (weights, optimizer(0.0).init(weights)), (order, rates, seeds))
    return heads(weights)(test, None)


def probe_fold(
    vectors: np.ndarray, targets: np.ndarray, lengths: np.ndarray, tested: np.ndarray, seed: int
) -> dict[tuple[str, int], np.ndarray]:
    """R² per target for each (method, layer). `vectors` is as `Network.embed` returns them."""
    train, layers = ~tested, vectors.shape[1] - 1
    counts = np.column_stack([np.ones(len(lengths)), lengths, np.log(lengths)])
    from_length = counts @ fit_lines(counts[train], targets[train])
    tasks = {
        "ridge": targets,
        "shuffled": np.random.default_rng(seed).permutation(targets),
        "length_removed": (targets - from_length).round(6),  # nothing is left of length itself
    }
    stacked = np.hstack(list(tasks.values()))
    results: dict[tuple[str, int], np.ndarray] = {}
    for layer in range(layers):
        predicted = ridge(vectors[train, layer], stacked[train], vectors[tested, layer])
        scores = np.split(_r2(stacked[tested], predicted), len(tasks))
        results |= {(method, layer): score for method, score in zip(tasks, scores, strict=True)}
        results["length_only", layer] = _r2(targets[tested], from_length[tested])
    predicted = paper_probe(vectors[train, -1], targets[train], vectors[tested, -1], seed)
    return results | {("paper", layers - 1): _r2(targets[tested], predicted)}


def _r2(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return 1 - ((truth - predicted) ** 2).mean(0) / np.where(np.ptp(truth, axis=0) > 0, truth.var(0), np.nan)
