"""A recipe is every setting that decides what a fold learns. Each kind of model has its own type."""

import dataclasses
import math
from typing import Any, ClassVar

from cogjax_schemas.errors import CogjaxError

_POSITIVE = ("learning_rate", "batch_size", "epochs", "max_steps", "clip_norm", "validate_every", "patience")
_FRACTIONS = ("warmup", "weight_decay", "min_gain")


def _check_positive(name: str, value: float | None) -> None:
    if value is not None and not 0 < value < math.inf:
        raise CogjaxError(f"{name} must be above 0, and is {value}.")


@dataclasses.dataclass(frozen=True)
class Recipe:
    """Fine-tuning. The defaults are the settings of Pouw, Hollenstein and Beinborn (2023)."""

    kind: ClassVar[str] = "fine_tuning"
    options: ClassVar[tuple[str, ...]] = _POSITIVE + _FRACTIONS
    adds: ClassVar[tuple[str, ...]] = ()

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
            _check_positive(name, getattr(self, name))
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


@dataclasses.dataclass(frozen=True)
class WordRecipe:
    """Word costs on a frozen encoder, fitted by ridge regression."""

    kind: ClassVar[str] = "word_costs"
    options: ClassVar[tuple[str, ...]] = ("ridge_penalty",)

    name: str
    inputs: tuple[str, ...]  # groups of cogjax.inputs.named
    depth: float  # share of the encoder's layers that run
    adds: tuple[str, ...] = ()  # public corpora that it learns from besides the user's
    learns_words: bool = False
    ridge_penalty: float | None = None  # None leaves it to cross-validation
    most_words: int | None = None  # a larger sample of readers weighs only as much as this many words
    sentence_weight: float = 1.0  # below 1, the slopes follow single words more and their sums less

    def __post_init__(self) -> None:
        _check_positive("ridge_penalty", self.ridge_penalty)

    def layers(self, available: int) -> int:
        return max(1, round(self.depth * available))


AnyRecipe = Recipe | WordRecipe

_IN_CONTEXT = ("length", "novelty", "place")
_PER_WORD = ("form", "neighbours", "position", "frequency", "surprisal", "discourse", "order")
RECIPES: dict[str, AnyRecipe] = {
    "paper": Recipe(),
    "transfer": WordRecipe("transfer", (*_IN_CONTEXT, "edges"), depth=2 / 3),
    "multilingual": WordRecipe("multilingual", (*_IN_CONTEXT, "order"), depth=2 / 3, adds=("meco",)),
    "words": WordRecipe(
        "words",
        ("length", *_PER_WORD, "novelty", "place", "opening"),
        depth=2 / 3,
        adds=("meco",),
        learns_words=True,
    ),
}
SHIPPED = WordRecipe(
    "shipped", ("letters", *_PER_WORD), depth=1 / 4, learns_words=True, most_words=4000, sentence_weight=0.3
)


def get_recipe(name: str, **overrides: float | None) -> AnyRecipe:
    """A named recipe, with any settings that are not None replaced."""
    if name not in RECIPES:
        raise CogjaxError(f"Unknown recipe {name!r}. Choose from: {', '.join(RECIPES)}.")
    recipe = RECIPES[name]
    changes: dict = {key: value for key, value in overrides.items() if value is not None}
    if isinstance(recipe, WordRecipe):
        changes.pop("max_steps", None)  # no steps are taken, which is within any limit
    if unused := [key for key in changes if key not in recipe.options]:
        raise CogjaxError(
            f"The {name} recipe has no setting {unused[0]}. It has: {', '.join(recipe.options)}."
        )
    return dataclasses.replace(recipe, **changes)


def recipe_to_json(recipe: AnyRecipe) -> dict[str, Any]:
    return {"kind": recipe.kind, **dataclasses.asdict(recipe)}


def recipe_from_json(stored: dict[str, Any]) -> AnyRecipe:
    fields: dict = {key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()}
    return Recipe(**fields) if fields.pop("kind") == Recipe.kind else WordRecipe(**fields)
