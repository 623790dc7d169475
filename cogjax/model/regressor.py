"""The encoder with pooling and one linear head per measure."""

import dataclasses
import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float, UInt32

from cogjax.model.dropout import Noise, mix
from cogjax.model.encoder import Encoder, EncoderConfig
from cogjax.model.layers import Weights, binder, parameter, shapes
from cogjax.model.packing import Packed
from cogjax.model.pretrained import Pretrained


@dataclasses.dataclass(frozen=True)
class RegressorConfig:
    encoder: EncoderConfig
    outputs: int
    precision: str


@functools.partial(jax.jit, static_argnames="count")
def pool(hidden: Float[Array, "tokens size"], packed: Packed, count: int) -> Float[Array, "count size"]:
    return jax.ops.segment_sum(hidden * packed.shares.reshape(-1, 1), packed.sentences.ravel(), count)


@jax.jit
def _token_noise(seed: UInt32[Array, ""], packed: Packed) -> Noise:
    return Noise(mix(mix(mix(seed, 0), jnp.asarray(packed.sentences)), jnp.asarray(packed.positions)))


class Heads(nnx.Module):
    """One linear head per output, each behind its own dropout."""

    def __init__(self, config: RegressorConfig) -> None:
        self.rate = config.encoder.hidden_dropout_prob
        self.slopes = parameter(config.outputs, config.encoder.hidden_size)
        self.intercepts = parameter(config.outputs)

    @jax.jit
    def __call__(self, pooled: Float[Array, "count size"], seed: UInt32[Array, ""] | None) -> Array:
        outputs = len(self.intercepts[...])
        noise = Noise() if seed is None else Noise(mix(mix(seed, 1), jnp.arange(len(pooled) * outputs)))
        per_head = noise.drop(jnp.repeat(pooled[:, None], outputs, axis=1), self.rate)
        return (per_head * self.slopes[...][None]).sum(-1) + self.intercepts[...][None]


class Regressor(nnx.Module):
    def __init__(self, config: RegressorConfig) -> None:
        self.encoder = Encoder(config.encoder, config.precision)
        self.heads = Heads(config)

    def __call__(
        self,
        subword_table: Float[Array, "subwords size"],
        packed: Packed,
        count: int,
        seed: UInt32[Array, ""] | None = None,
    ) -> Float[Array, "count outputs"]:
        """Standardized predictions for `count` sentences. A seed turns dropout on."""
        noise = Noise() if seed is None else _token_noise(seed, packed)
        return self.heads(pool(self.encoder(subword_table, packed, noise)[-1], packed, count), seed)


@functools.cache
def regressor_binder(config: RegressorConfig) -> Callable[[Weights], Regressor]:
    return binder(Regressor(config))


def initial_weights(
    config: RegressorConfig, pretrained: Pretrained, vocabulary: np.ndarray, random: np.random.Generator
) -> Weights:
    """The pretrained encoder, heads drawn as PyTorch draws them, and the subword rows in `vocabulary`."""
    bound = config.encoder.hidden_size**-0.5
    weights = {
        name: jnp.array(
            pretrained.encoder_tensor(name.removeprefix("encoder."))
            if name.startswith("encoder.")
            else random.uniform(-bound, bound, shape).astype(np.float32)
        )
        for name, shape in shapes(Regressor(config)).items()
    }
    return weights | {
        "subword_table": jnp.array(pretrained.subword_vectors(vocabulary)),
        # Gets no gradient, so it records what weight decay does to the rows that are left out.
        "unseen_subword_scale": jnp.ones(1, jnp.float32),
    }
