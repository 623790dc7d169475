"""From corpora to cross-validated models of word costs in a run folder."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.estimators.recipes import WordRecipe
from cogjax.estimators.ridge import fitting as ridge
from cogjax.estimators.ridge.model import WordModel
from cogjax.estimators.ridge.sums import Evidence, Group
from cogjax.evaluation.pool import check_measures
from cogjax.evaluation.splitters import TEST
from cogjax.inputs.reading import Part, Reader
from cogjax.inputs.states import EncoderStates
from cogjax.model.pretrained import Pretrained
from cogjax.progress import progress_bar
from cogjax.runs.fold import FoldRecord
from cogjax.runs.folder import Settings

_INNER_PARTS = 4  # of a fold's training texts, which are left out in turn to choose the penalty


class Wanted(NamedTuple):
    held_out_fold: int | None  # None for the final model, which learns from every text
    folder: Path
    record: FoldRecord


def fit_word_costs(
    settings: Settings,
    corpora: Sequence[Corpus],
    roles: Sequence[np.ndarray],
    groups: Sequence[Sequence[str]],
    pretrained: Pretrained,
    models: Sequence[Wanted],
) -> None:
    """The corpora are read once, whatever the number of models."""
    if not models:
        return
    recipe = settings.recipe
    assert isinstance(recipe, WordRecipe)
    designs = ridge.designs_for(recipe.inputs, with_words=recipe.learns_words)
    layers = recipe.layers(pretrained.config.num_hidden_layers)
    reader = Reader(
        ridge.all_inputs(designs), EncoderStates(pretrained, layers, settings.precision, cached=True)
    )
    evidence = Evidence(reader.inputs)
    for corpus, shares in zip(corpora, _shares(roles, groups), strict=True):
        evidence.add(corpus, read_with_progress(reader, corpus), shares, recipe)

    def fit(fold: int | None) -> WordModel:
        own = evidence.only(group for group in evidence.groups() if group.key % settings.folds != fold)
        check_measures(evidence.measures(), own.measures(), fold)
        if recipe.ridge_penalty:
            penalties = {measure.key: recipe.ridge_penalty for measure in own.measures()}
        else:
            penalties = ridge.choose_penalties(own, designs, _inner_parts(own))
        return ridge.fit(own, designs, penalties)

    fitted = ridge.in_parallel(fit, [wanted.held_out_fold for wanted in models])
    for wanted, model in zip(
        progress_bar("Fitting", iterable=models, unit="model", delay=2), fitted, strict=True
    ):
        model.save(wanted.folder)
        wanted.record.save(wanted.folder)


def read_with_progress(reader: Reader, corpus: Corpus) -> Iterator[Part]:
    with progress_bar(f"Encoding {corpus.name}", total=corpus.texts.height, unit="sentence", delay=2) as bar:
        for part in reader.read(corpus.texts, in_context=True):
            yield part
            bar.update(len(part.sentences))


def _inner_parts(evidence: Evidence) -> dict[Group, int]:
    keys = sorted({group.key for group in evidence.groups()})
    return {group: keys.index(group.key) % _INNER_PARTS for group in evidence.groups()}


def _shares(roles: Sequence[np.ndarray], groups: Sequence[Sequence[str]]) -> list[list[int]]:
    """For each sentence, a number that leaves the fold that tests it as its remainder.

    With few folds, each is divided further, so that a fold's training texts still come in several parts.
    """
    folds = len(roles[0])
    pieces = math.ceil(_INNER_PARTS / (folds - 1))
    table = pl.DataFrame(
        {
            "corpus": np.repeat(np.arange(len(groups)), [len(own) for own in groups]),
            "group": [name for own in groups for name in own],
            "fold": (np.concatenate(roles, axis=1) == TEST).argmax(0),
        }
    )
    piece = pl.col("group").rank("dense").over("fold").cast(pl.Int64) % pieces
    table = table.with_columns(share=piece * folds + pl.col("fold"))
    return [part["share"].to_list() for part in table.partition_by("corpus")]
