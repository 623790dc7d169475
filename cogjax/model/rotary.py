"""Rotary positions (Su et al., 2021), and the scalings that stretch them over longer texts."""

import dataclasses
import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from cogjax.model.attention import PerHead

Parameters = Mapping[str, Any]  # a config's rope_parameters


@dataclasses.dataclass(frozen=True)
class Rotary:
    frequencies: tuple[float, ...]  # radians per position, for each pair of a head's features that turns
    amplitude: float

    @classmethod
    def of(cls, parameters: Parameters, head_size: int) -> "Rotary":
        features = int(head_size * parameters.get("partial_rotary_factor", 1))
        plain = float(parameters["rope_theta"]) ** -(np.arange(0, features, 2) / features)
        kind = parameters["rope_type"]
        slowed = SCALINGS[kind](plain, parameters)
        frequencies = plain * (1 - slowed + slowed / (parameters.get("factor") or 1))
        return cls(tuple(frequencies.tolist()), _yarn_amplitude(parameters) if kind == "yarn" else 1.0)


class Rotation(NamedTuple):
    cosines: Float[Array, "rows 1 places pairs"]
    sines: Float[Array, "rows 1 places pairs"]

    def turn(self, x: PerHead) -> PerHead:
        """Pairs a feature in the first half with its fellow in the second. Any beyond those stay."""
        pairs = self.cosines.shape[-1]
        first, second, rest = jnp.split(x, [pairs, 2 * pairs], axis=-1)
        turned = first * self.cosines - second * self.sines, second * self.cosines + first * self.sines
        return jnp.concatenate([*turned, rest], axis=-1)


@functools.partial(jax.jit, static_argnums=0)
def rotation_at(rotary: Rotary, positions: Int[Array, "rows places"]) -> Rotation:
    """`positions` count from 1."""
    angles = (positions - 1)[:, None, :, None] * jnp.array(rotary.frequencies).reshape(1, 1, 1, -1)
    return Rotation(rotary.amplitude * jnp.cos(angles), rotary.amplitude * jnp.sin(angles))


def _llama3(frequencies: np.ndarray, parameters: Parameters) -> np.ndarray:
    turns = parameters["original_max_position_embeddings"] * frequencies / (2 * math.pi)
    return np.interp(turns, [parameters["low_freq_factor"], parameters["high_freq_factor"]], [1, 0])


def _yarn(frequencies: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Peng et al. (2023): slows the pairs that turn few times within the original window."""

    def pair_that_turns(times: float) -> float:
        period = parameters["original_max_position_embeddings"] / times
        return len(frequencies) * math.log(period / (2 * math.pi), parameters["rope_theta"])

    last_kept = pair_that_turns(parameters.get("beta_fast") or 32)
    first_slowed = pair_that_turns(parameters.get("beta_slow") or 1)
    if parameters.get("truncate", True):
        last_kept, first_slowed = math.floor(last_kept), math.ceil(first_slowed)
    last_kept, first_slowed = max(last_kept, 0), min(first_slowed, 2 * len(frequencies) - 1)
    return np.clip((np.arange(len(frequencies)) - last_kept) / (first_slowed - last_kept or 1e-3), 0, 1)


def _yarn_amplitude(parameters: Parameters) -> float:
    def growth(rate: float) -> float:
        return 1 + 0.1 * rate * math.log(max(parameters["factor"], 1))

    if parameters.get("attention_factor") is not None:
        return parameters["attention_factor"]
    if parameters.get("mscale") and parameters.get("mscale_all_dim"):
        return growth(parameters["mscale"]) / growth(parameters["mscale_all_dim"])
    return growth(1)


# How far each frequency is slowed by the config's factor: from 0, not at all, to 1.
SCALINGS: dict[str, Callable[[np.ndarray, Parameters], np.ndarray]] = {
    "default": lambda frequencies, _: np.zeros_like(frequencies),
    "dynamic": lambda frequencies, _: np.zeros_like(frequencies),  # it acts only past the model's window
    "linear": lambda frequencies, _: np.ones_like(frequencies),
    "llama3": _llama3,
    "yarn": _yarn,
}
