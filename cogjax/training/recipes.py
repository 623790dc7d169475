"""A recipe is every setting that decides what a fold learns."""

import dataclasses
import math

from cogjax_schemas.errors import CogjaxError


@dataclasses.dataclass(frozen=True)
class Recipe:
    """The defaults are the settings of Pouw, Hollenstein and Beinborn (2023)."""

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
        positive = ("learning_rate", "batch_size", "epochs", "max_steps", "clip_norm", "validate_every", "patience")
        for name in positive:
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise CogjaxError(f"{name} must be above 0, and is {value}.")
        for name in ("warmup", "weight_decay", "min_gain"):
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


RECIPES = {recipe.name: recipe for recipe in [Recipe()]}


def get_recipe(name: str, **overrides: float | None) -> Recipe:
    """A named recipe, with any settings that are not None replaced."""
    if name not in RECIPES:
        raise CogjaxError(f"Unknown recipe {name!r}. Choose from: {', '.join(RECIPES)}.")
    changes: dict = {key: value for key, value in overrides.items() if value is not None}
    return dataclasses.replace(RECIPES[name], **changes)
