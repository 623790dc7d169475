"""A recipe is every setting that decides what a fold learns. Each kind of model has its own type."""

import dataclasses
from typing import Any, ClassVar

from cogjax.estimators.base import ENCODER, LENGTH, LITE, TEXTBOOK
from cogjax.fine_tuning.recipe import FineTuningRecipe, check_positive
from cogjax.inputs import named
from cogjax_schemas.errors import CogjaxError


@dataclasses.dataclass(frozen=True)
class RidgeRecipe:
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
    penalty_factor: float = 1.0  # times the penalty that cross-validation chooses

    def __post_init__(self) -> None:
        check_positive("ridge_penalty", self.ridge_penalty)

    def designs(self) -> dict[str, tuple[str, ...]]:
        """The inputs of the model, of its lite form and of its baselines."""
        own = named.inputs_of(self.inputs)
        lite = tuple(name for name in own if not named.needs_encoder(name))
        designs = {ENCODER: own, LITE: lite, LENGTH: named.LENGTH}
        return designs | {TEXTBOOK: named.TEXTBOOK} if self.learns_words else designs

    def all_inputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for names in self.designs().values() for name in names))


Recipe = FineTuningRecipe | RidgeRecipe

SHIPPED_RECIPE = "shipped"
_IN_CONTEXT = ("length", "novelty", "place")
_PER_WORD = (
    "form",
    "neighbours",
    "position",
    "skipping",
    "ending",
    "estimated_frequency",
    "subword_frequency",
    "surprisal",
    "discourse",
    "order",
)
RECIPES: dict[str, Recipe] = {
    "paper": FineTuningRecipe(),
    "transfer": RidgeRecipe("transfer", (*_IN_CONTEXT, "edges"), depth=2 / 3),
    "multilingual": RidgeRecipe("multilingual", (*_IN_CONTEXT, "order"), depth=2 / 3, adds=("meco",)),
    "words": RidgeRecipe(
        "words",
        ("length", *_PER_WORD, "novelty", "place", "opening"),
        depth=2 / 3,
        adds=("meco",),
        learns_words=True,
    ),
    SHIPPED_RECIPE: RidgeRecipe(
        SHIPPED_RECIPE,
        ("letters", *_PER_WORD),
        depth=1 / 4,
        adds=("geco", "meco", "provo", "zuco", "copco", "hindi", "psc", "reading_brain"),
        learns_words=True,
        most_words=4000,
        sentence_weight=0.3,
        # Words do as well with more than the best penalty. Sentences do better, as a bias in states adds up.
        penalty_factor=3,
    ),
}


def get_recipe(name: str, **overrides: float | None) -> Recipe:
    """A named recipe, with any settings that are not None replaced."""
    if name not in RECIPES:
        raise CogjaxError(f"Unknown recipe {name!r}. Choose from: {', '.join(RECIPES)}.")
    recipe = RECIPES[name]
    changes: dict = {key: value for key, value in overrides.items() if value is not None}
    if isinstance(recipe, RidgeRecipe):
        changes.pop("max_steps", None)  # no steps are taken, which is within any limit
    if unused := [key for key in changes if key not in recipe.options]:
        raise CogjaxError(
            f"The {name} recipe has no setting {unused[0]}. It has: {', '.join(recipe.options)}."
        )
    return dataclasses.replace(recipe, **changes)


def recipe_to_json(recipe: Recipe) -> dict[str, Any]:
    return {"kind": recipe.kind, **dataclasses.asdict(recipe)}


def recipe_from_json(stored: dict[str, Any]) -> Recipe:
    fields: dict = {key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()}
    return (
        FineTuningRecipe(**fields) if fields.pop("kind") == FineTuningRecipe.kind else RidgeRecipe(**fields)
    )
