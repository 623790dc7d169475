"""The migration from format 1. Each file is translated as it is read, and none is changed on disk.

A folder of format 1 gains files of the current format when more is done in it, so each kind of file is told
by its own content.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from cogjax.estimators.base import ENCODER, LENGTH
from cogjax.estimators.recipes import RidgeRecipe
from cogjax.estimators.ridge.model import Slopes, WordCosts
from cogjax.files.atomic import read_json
from cogjax.files.tensors import read_tensors
from cogjax.fine_tuning.recipe import FineTuningRecipe
from cogjax.inputs import named
from cogjax.inputs.facts import Fact
from cogjax_schemas.measures import DEFINITIONS, MEASURES, SENTENCE_REGION, WORD_SUM, Level
from cogjax_schemas.names import WORD_KEY

if TYPE_CHECKING:
    from cogjax.corpora.corpus import Corpus

ADDED_CORPUS = "meco"  # what `with_meco` stood for
_FOR_NEW_TEXT, _FOR_OWN_CORPUS = 0, 1  # the first two sets of slopes; those of the held-out cells follow
_LEVEL_SUFFIXES = {"_words": Level.WORD, "_word_sum": Level.WORD_SUM}


def manifest(stored: dict[str, Any], run: Path) -> dict[str, Any]:
    settings, old = stored["settings"], stored["settings"]["recipe"]
    added = [ADDED_CORPUS] if old["with_meco"] else []
    if old["inputs"]:
        recipe = {name: old[name] for name in ("name", "inputs", "depth", "ridge_penalty")}
        recipe |= {"kind": RidgeRecipe.kind, "adds": added, "learns_words": old["word_weight"] > 0}
    else:
        recipe = {name: old[name] for name in ("name", *FineTuningRecipe.options)} | {
            "kind": FineTuningRecipe.kind
        }
    kept = {name: settings[name] for name in ("model", "model_revision", "folds", "seed", "precision")}
    return stored | {"settings": kept | {"corpora": [settings["corpus"], *added], "recipe": recipe}}


def is_its_model(folder: Path) -> bool:
    return "word_measures" in read_json(folder / "fold.json")


def record(folder: Path) -> dict[str, Any]:
    stored, definition = read_json(folder / "fold.json"), _learned_definition(folder.parent)
    del stored["word_measures"]
    return stored | {"measures": [{"name": name, "definition": definition} for name in stored["measures"]]}


def word_costs(folder: Path) -> dict[str, WordCosts]:
    slopes = read_tensors(folder / "weights.safetensors")[0]["slopes"]
    return _word_costs(folder, slopes[_FOR_NEW_TEXT], _learned_definition(folder.parent))


def has_held_out_models(folder: Path) -> bool:
    return is_its_model(folder) and bool(_settings(folder.parent)["recipe"]["inputs"])


def held_out_models(folder: Path, corpus: "Corpus") -> Iterator[tuple[dict[str, WordCosts], np.ndarray]]:
    """For one of its training corpora, a fold's models, each with the sentences that it is for."""
    tensors = read_tensors(folder / "weights.safetensors")[0]
    if corpus.name == _settings(folder.parent)["corpus"]:
        everything = np.ones(corpus.sentences.height, bool)
        yield _word_costs(folder, tensors["slopes"][_FOR_OWN_CORPUS], corpus.definition), everything
        return
    for cell in np.unique(tensors["cells"]):
        model = _word_costs(folder, tensors["slopes"][cell], _learned_definition(folder.parent))
        yield model, tensors["cells"] == cell


def splits(stored: pl.DataFrame, run: Path) -> pl.DataFrame:
    """They listed only the user's corpus."""
    return stored.with_columns(corpus=pl.lit(_settings(run)["corpus"]))


def predictions(stored: pl.DataFrame, run: Path, corpus: "Corpus") -> pl.DataFrame:
    """A word's `sentence_id` was its place among all words of the corpus."""
    table = _with_levels(stored, run)
    keys = corpus.table(Level.WORD).select(*WORD_KEY[2:], place=pl.int_range(pl.len()))
    words = table.filter(level=Level.WORD.value).rename({"sentence_id": "place"}).join(keys, "place")
    table = pl.concat(
        [table.filter(pl.col("level") != Level.WORD.value), words.drop("place")], how="diagonal"
    )
    return table.with_columns(pl.when(_has_paper_scaling(run)).then("relative"))


def results(stored: pl.DataFrame, run: Path) -> pl.DataFrame:
    """Scores, intervals or ceilings."""
    table = _with_levels(stored, run)
    return (
        table.filter((pl.col("scaling") != "paper") | _has_paper_scaling(run))
        if "scaling" in table
        else table
    )


def calibration(stored: dict[str, dict[str, float]]) -> dict[str, Any]:
    """It had one factor per language and measure, for every way of predicting."""
    populations = {}
    for language, factors in stored.items():
        speeds = {
            MEASURES[name].defined_as(definition).key: factor
            for name, factor in factors.items()
            for definition in DEFINITIONS
        }
        populations[language] = {"measures": list(speeds), "fits": {ENCODER: {"speeds": speeds}}}
    return {"populations": populations}


def _settings(run: Path) -> dict[str, Any]:
    return read_json(run / "run.json")["settings"]


def _learned_definition(run: Path) -> str:
    settings = _settings(run)
    if settings["recipe"]["with_meco"]:
        return WORD_SUM if settings["recipe"]["word_weight"] else SENTENCE_REGION
    return read_json(run / "corpora" / settings["corpus"] / "corpus.json")["definition"]


def _word_costs(folder: Path, slopes: np.ndarray, definition: str) -> dict[str, WordCosts]:
    """`slopes` has the shape (variants, inputs and then states, measures)."""
    stored, groups = read_json(folder / "fold.json"), _settings(folder.parent)["recipe"]["inputs"]
    inputs = named.inputs_of(groups)
    measures = [MEASURES[name].defined_as(definition) for name in stored["measures"]]
    word_measures = [measure for measure in measures if measure.name in stored["word_measures"]]
    in_context, alone, length = (Slopes(own[: len(inputs)], own[len(inputs) :]) for own in slopes)
    by_facts = {frozenset({Fact.CONTEXT}): in_context, frozenset(): alone}
    length = length._replace(inputs=length.inputs[[inputs.index(name) for name in named.LENGTH]])
    return {
        ENCODER: WordCosts(inputs, measures, word_measures, by_facts),
        LENGTH: WordCosts(named.LENGTH, measures, word_measures, {frozenset(): length}),
    }


def _with_levels(table: pl.DataFrame, run: Path) -> pl.DataFrame:
    """Words, and their sums, passed for corpora of their own."""
    names, levels = {}, {}
    for name in table["corpus"].unique():
        for suffix, level in _LEVEL_SUFFIXES.items():
            if name.endswith(suffix) and not (run / "corpora" / name).is_dir():
                names[name], levels[name] = name.removesuffix(suffix), level.value
    corpus = pl.col("corpus")
    level_of = corpus.replace_strict(levels, default=Level.SENTENCE.value, return_dtype=pl.String)
    return table.with_columns(corpus.replace(names), level=level_of)


def _has_paper_scaling(run: Path) -> pl.Expr:
    return (pl.col("level") != Level.WORD.value) & (not _settings(run)["recipe"]["with_meco"])
