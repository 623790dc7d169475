"""Which sentences each model trains, validates and is tested on."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.estimators.splits import FINAL, TEST, TRAIN, UNUSED, VALIDATION, Split
from cogjax_schemas.errors import CogjaxError

_VALIDATION_SHARE = 0.1
_TUNING_PARTS = 4
_TEXT_PARTS = 4  # a corpus in several languages has its texts held out a quarter at a time


def cross_validation(roles: dict[str, np.ndarray], groups: Sequence[Sequence[str]]) -> list[Split]:
    """A split for each fold of `assign_roles`, and then a final one that trains on everything."""
    pooled = np.concatenate(list(roles.values()), axis=1)
    ends = np.cumsum([own.shape[1] for own in roles.values()])[:-1]
    folds = len(pooled)
    # With few folds, each is divided further, so that a fold's training texts still come in several parts.
    pieces = math.ceil(_TUNING_PARTS / (folds - 1))
    table = pl.DataFrame({"group": list(itertools.chain(*groups)), "fold": (pooled == TEST).argmax(0)})
    table = table.with_columns(piece=pl.col("group").rank("dense").over("fold") % pieces)

    def by_corpus(values: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(roles, np.split(values, ends), strict=True))

    splits = []
    for number, own in enumerate([*pooled, np.full(table.height, TRAIN, object)]):
        rank = pl.when(pl.Series(own == TRAIN)).then(pl.struct("piece", "fold")).rank("dense")
        parts = table.select((rank.fill_null(1) - 1) % _TUNING_PARTS).to_series().cast(pl.Int64).to_numpy()
        splits.append(
            Split(f"fold-{number}" if number < folds else FINAL, by_corpus(own), by_corpus(parts), number)
        )
    return splits


def without_corpus(name: str) -> str:
    return f"without {name}"


def leave_one_corpus_out(corpora: Sequence[Corpus]) -> list[Split]:
    """A split without each corpus, and then a final one that trains on everything.

    A corpus in several languages is instead tested by splits that see neither the language nor the text.
    """
    parts = {corpus.name: np.full(corpus.sentences.height, place) for place, corpus in enumerate(corpora)}
    everything = {corpus.name: _all(corpus, TRAIN) for corpus in corpora}
    splits = []
    for corpus in corpora:
        is_multilingual = corpus.sentences["language"].n_unique() > 1
        roles = everything | {corpus.name: _all(corpus, UNUSED if is_multilingual else TEST)}
        splits.append(without := Split(without_corpus(corpus.name), roles, parts))
        if is_multilingual:
            splits += _by_language_and_text(corpus, corpora, without)
    return [*splits, Split(FINAL, everything, parts)]


def _by_language_and_text(corpus: Corpus, corpora: Sequence[Corpus], without: Split) -> list[Split]:
    """Other corpora in the language are left out too."""
    texts = corpus.sentences["text_id"].unique(maintain_order=True).to_list()
    text_parts = np.array([texts.index(text) % _TEXT_PARTS for text in corpus.sentences["text_id"]])
    splits = []
    for language in corpus.sentences["language"].unique(maintain_order=True):
        in_language = (corpus.sentences["language"] == language).to_numpy()
        others = {
            own.name: _all(own, UNUSED if language in own.sentences["language"] else TRAIN) for own in corpora
        }
        for part in range(_TEXT_PARTS):
            in_part = text_parts == part
            own_roles = np.select([in_language & in_part, in_language | in_part], [TEST, UNUSED], TRAIN)
            name, roles = f"{without.name}, {language}, part {part}", others | {corpus.name: own_roles}
            splits.append(Split(name, roles, without.tuning_parts, tuned_like=without))
    return splits


def _all(corpus: Corpus, role: str) -> np.ndarray:
    return np.full(corpus.sentences.height, role, object)


def assign_roles(groups: Sequence[Sequence[str]], folds: int, seed: int) -> list[np.ndarray]:
    """For each corpus's list of groups, roles of shape (folds, sentences). A group has one role everywhere.

    Each corpus's groups are dealt out on their own, so that every fold tests on every corpus.
    """
    if folds < 2:
        raise CogjaxError(
            f"Cross-validation needs at least 2 folds, and got {folds}. --only-fold trains just one."
        )
    needed = 4 if folds == 2 else folds
    dealt: dict[str, np.ndarray] = {}
    waiting: set[str] = set()
    for own in groups:
        waiting |= set(own) - set(dealt)
        if len(waiting) >= needed:
            dealt |= _deal(waiting, folds, seed)
            waiting = set()
    if not dealt:
        raise CogjaxError(
            f"{folds} folds need at least {needed} different texts, so that each fold "
            f"can train, validate and test on separate ones. There are {len(waiting)}."
        )
    for place, name in enumerate(sorted(waiting)):  # too few to set any aside for validation
        dealt[name] = np.where(np.arange(folds) == place % folds, TEST, TRAIN).astype(object)
    return [np.column_stack([dealt[name] for name in own]) for own in groups]


def _deal(groups: set[str], folds: int, seed: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(seed)
    order = random.permutation(len(groups))
    roles = np.full((folds, len(groups)), TRAIN, object)
    for fold, tested in enumerate(np.array_split(order, folds)):
        rest = random.permutation(np.setdiff1d(order, tested))
        roles[fold, tested] = TEST
        roles[fold, rest[: max(1, round(_VALIDATION_SHARE * len(rest)))]] = VALIDATION
    return dict(zip(sorted(groups), roles.T, strict=True))
