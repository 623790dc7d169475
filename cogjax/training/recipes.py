"""A recipe is every setting that decides what a fold learns."""

import dataclasses
import math

from cogjax_schemas.errors import CogjaxError

_POSITIVE = ("learning_rate", "batch_size", "epochs", "max_steps", "clip_norm", "validate_every", "patience")
_FRACTIONS = ("warmup", "weight_decay", "min_gain")
_FINE_TUNING = _POSITIVE + _FRACTIONS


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
    # With any inputs (see cogjax.word_costs.inputs) the encoder stays frozen and the settings above are
    # unused: a sentence's prediction is a sum of word costs, which ridge regression fits.
    inputs: tuple[str, ...] = ()
    depth: float = 1.0  # share of the encoder's layers that run
    ridge_penalty: float = 1e5
    with_meco: bool = False
    word_weight: float = 0.0  # of a word's squared error, against a sentence's

    def __post_init__(self) -> None:
        object.__setattr__(self, "inputs", tuple(self.inputs))  # JSON has only lists
        for name in (*_POSITIVE, "ridge_penalty"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise CogjaxError(f"{name} must be above 0, and is {value}.")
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


_WORD_COSTS = Recipe(inputs=("length", "novelty", "place"), depth=2 / 3)
_WITH_MECO = dataclasses.replace(_WORD_COSTS, inputs=(*_WORD_COSTS.inputs, "order"), with_meco=True)
RECIPES = {
    "paper": Recipe(),
    "transfer": dataclasses.replace(_WORD_COSTS, name="transfer", inputs=(*_WORD_COSTS.inputs, "edges")),
    "multilingual": dataclasses.replace(_WITH_MECO, name="multilingual"),
    "words": dataclasses.replace(
        _WITH_MECO, name="words", inputs=(*_WITH_MECO.inputs, "shape", "opening"), word_weight=10.0
    ),
}


def get_recipe(name: str, **overrides: float | None) -> Recipe:
    """A named recipe, with any settings that are not None replaced."""
    if name not in RECIPES:
        raise CogjaxError(f"Unknown recipe {name!r}. Choose from: {', '.join(RECIPES)}.")
    changes: dict = {key: value for key, value in overrides.items() if value is not None}
    if RECIPES[name].inputs:
        changes.pop("max_steps", None)  # no steps are taken, which is within any limit
    allowed = ("ridge_penalty",) if RECIPES[name].inputs else _FINE_TUNING
    if unused := [key for key in changes if key not in allowed]:
        raise CogjaxError(f"The {name} recipe has no setting {unused[0]}. It has: {', '.join(allowed)}.")
    return dataclasses.replace(RECIPES[name], **changes)
