"""Every setting that decides what fine-tuning learns."""

import dataclasses
import math
from typing import ClassVar

from cogjax_schemas.errors import CogjaxError

_POSITIVE = ("learning_rate", "batch_size", "epochs", "max_steps", "clip_norm", "validate_every", "patience")
_FRACTIONS = ("warmup", "weight_decay", "min_gain")


def check_positive(name: str, value: float | None) -> None:
    if value is not None and not 0 < value < math.inf:
        raise CogjaxError(f"{name} must be above 0, and is {value}.")


@dataclasses.dataclass(frozen=True)
class FineTuningRecipe:
    """The defaults are the settings of Pouw, Hollenstein and Beinborn (2023)."""

    kind: ClassVar[str] = "fine_tuning"
    options: ClassVar[tuple[str, ...]] = _POSITIVE + _FRACTIONS
    # As a ridge's recipe has them: it adds no corpus, and learns neither from words nor from frozen states.
    adds: ClassVar[tuple[str, ...]] = ()
    learns_words: ClassVar[bool] = False
    depth: ClassVar[float] = 0.0

    name: str = "paper"
    learning_rate: float = 1e-5
    batch_size: int = 32
    epochs: int = 15
    max_steps: int | None = None
    warmup: float = 0.1  # share of the steps
    weight_decay: float = 0.01
    clip_norm: float = 1.0
    validate_every: int = 40
    patience: int = 6  # validations in a row without a gain
    min_gain: float = 0.001

    def __post_init__(self) -> None:
        for name in _POSITIVE:
            check_positive(name, getattr(self, name))
        for name in _FRACTIONS:
            if not 0 <= (value := getattr(self, name)) < 1:
                raise CogjaxError(f"{name} must be at least 0 and below 1, and is {value}.")

    def total_steps(self, sentences: int) -> int:
        """The length of the learning-rate schedule. Early stopping may end training sooner."""
        steps = self.epochs * math.ceil(sentences / self.batch_size)
        return min(steps, self.max_steps or steps)

    def rate_at(self, step: int, total_steps: int) -> float:
        """Linear warm-up from 0, then linear decay to 0."""
        warmup_steps = int(self.warmup * total_steps)
        if step < warmup_steps:
            return self.learning_rate * step / warmup_steps
        return self.learning_rate * (total_steps - step) / (total_steps - warmup_steps)
