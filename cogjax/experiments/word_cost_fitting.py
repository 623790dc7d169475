"""From a corpus to folds of word costs in a run folder."""

import dataclasses
import itertools

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.corpora.public.meco import load_meco
from cogjax.corpora.segmenting import word_counts
from cogjax.model.pretrained import Pretrained
from cogjax.model.runtime import resolve_precision
from cogjax.prediction.predictors import FOR_NEW_TEXT, fingerprint
from cogjax.progress import progress_bar
from cogjax.runs.fold import FoldRecord
from cogjax.runs.folder import Run, Settings
from cogjax.training.folds import TRAIN
from cogjax.training.recipes import Recipe
from cogjax.word_costs import ridge
from cogjax.word_costs.design import Designer
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import MEASURES, Level

_TEXT_GROUPS = 4  # MECO's texts are held out three at a time


def learned_definition(recipe: Recipe, own: Corpus) -> str:
    """The definition that predictions for new text follow."""
    if not recipe.with_meco:
        return own.definition
    return "word_sum" if recipe.word_weight else "sentence_region"


def fit_word_costs(
    run: Run,
    settings: Settings,
    corpus: Corpus,
    pretrained: Pretrained,
    roles: np.ndarray,
    records: dict[int | None, FoldRecord],
) -> None:
    """Fits each fold in `records`. The fold None is the final model, which sees every sentence."""
    recipe = settings.recipe
    meco = load_meco() if recipe.with_meco else None
    fingerprints = [fingerprint(text) for text in meco.sentences["text"]] if meco else []
    if set(fingerprints) & set(map(fingerprint, corpus.sentences["text"])):
        raise CogjaxError(
            f"{corpus.name} holds sentences of MECO, which the {recipe.name} recipe adds itself. Use "
            "--recipe transfer."
        )
    designer = Designer(pretrained, recipe, resolve_precision(settings.precision))
    length = designer.variants["length"]
    rows, sentence_of = _rows(designer, corpus, corpus.measures, recipe, corpus.definition)
    trained = {fold: slice(None) if fold is None else roles[fold][sentence_of] == TRAIN for fold in records}
    own = {fold: ridge.Evidence(rows[chosen], length) for fold, chosen in trained.items()}

    def solve(fold: int | None, others: ridge.Evidence | None) -> np.ndarray:
        inputs = len(length) - designer.vector_size
        return ridge.fit(own[fold], others, designer.variants, inputs, recipe.ridge_penalty)

    cells = np.zeros(len(fingerprints), int)
    if meco is None:
        slopes = {fold: list(solve(fold, None)) for fold in records}
    else:
        rows, sentence_of = _rows(designer, meco, corpus.measures, recipe, learned_definition(recipe, corpus))
        everything = ridge.Evidence(rows, length)
        slopes = {fold: list(solve(fold, everything)) for fold in records}
        language, group = (
            meco.sentences["language"].to_numpy(),
            meco.sentences["text_id"].cast(int).to_numpy() % _TEXT_GROUPS,
        )
        held_out = list(itertools.product(np.unique(language), range(_TEXT_GROUPS)))
        for cell, (code, number) in enumerate(progress_bar("Holding out MECO", iterable=held_out), start=2):
            cells[(language == code) & (group == number)] = cell
            others = ridge.Evidence(rows[((language != code) & (group != number))[sentence_of]], length)
            for fold in records.keys() - {None}:
                slopes[fold].append(solve(fold, others)[FOR_NEW_TEXT])
    with_words = [source.table(Level.WORD) for source in (corpus, meco) if source and recipe.word_weight]
    word_measures = [m for m in corpus.measures if any(m in t.columns and t[m].count() for t in with_words)]
    for fold, record in records.items():
        tensors = {
            "slopes": np.stack(slopes[fold]),
            "fingerprints": np.array(fingerprints, int),
            "cells": cells,
        }
        dataclasses.replace(record, word_measures=word_measures).save(run.fold_folder(fold), tensors)


def _rows(
    designer: Designer, corpus: Corpus, measures: list[str], recipe: Recipe, definition: str
) -> tuple[ridge.Rows, np.ndarray]:
    """The corpus's sentences and, for a joint loss, its words; and the sentence of each of those rows."""
    sentences, words = corpus.sentences, corpus.table(Level.WORD)
    if corpus.definition != definition:
        sentences = sentences.drop([m for m in MEASURES if MEASURES[m].varies_by_definition], strict=False)
    by_word = recipe.word_weight > 0 and corpus.words is not None
    sums, singles = [], []
    with progress_bar(f"Encoding {corpus.name}", total=sentences.height, unit="sentence") as bar:
        for part, starts in designer.word_parts(sentences):
            sums.append(np.add.reduceat(part, starts))
            singles += [part] * by_word
            bar.update(len(starts))

    def labelled(design: list[np.ndarray], table: pl.DataFrame, weight: float, level: int) -> ridge.Rows:
        labels = np.column_stack(
            [table[m] if m in table.columns else np.full(len(table), np.nan) for m in measures]
        )
        # A word report and a sentence report of the same readers may still differ in scale.
        samples = 2 * table["language"].rank("dense").to_numpy().astype(int) + level
        return ridge.Rows(np.concatenate(design), labels, np.full(len(table), weight), samples)

    rows, sentence_of = labelled(sums, sentences, 1, 0), np.arange(sentences.height)
    if by_word:
        rows += labelled(singles, words, recipe.word_weight, 1)
        sentence_of = np.concatenate([sentence_of, np.repeat(sentence_of, word_counts(sentences))])
    known = ~np.isnan(rows.labels).all(1)
    return rows[known], sentence_of[known]
