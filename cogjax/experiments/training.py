"""`cogjax train`: cross-validated training, resumable at any point."""

import contextlib
from pathlib import Path

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.corpora.loading import CorpusSource, load_corpus
from cogjax.corpora.sources import sources
from cogjax.experiments.fine_tuning import fine_tune
from cogjax.experiments.transfer import predict_and_score
from cogjax.experiments.word_cost_fitting import fit_word_costs
from cogjax.model import runtime
from cogjax.model.devices import unused_accelerator
from cogjax.model.pretrained import Pretrained
from cogjax.progress import say
from cogjax.runs import tables
from cogjax.runs.fold import FoldRecord
from cogjax.runs.folder import Run, Settings
from cogjax.training import hosts
from cogjax.training.folds import TRAIN, assign_roles
from cogjax.training.recipes import get_recipe
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import DEFAULT_MODEL, DEFAULT_RUN


def train(
    run: str | Path = DEFAULT_RUN,
    *,
    corpus: CorpusSource = "geco",
    recipe: str = "paper",
    model: str | Path = DEFAULT_MODEL,
    folds: int = 5,
    only_fold: int | None = None,
    seed: int = 42,
    precision: str = "auto",
    **hyperparameters: float | None,
) -> pl.DataFrame:
    """Train the folds that `run` still lacks, score them, and return the scores.

    `hyperparameters` replace fields of `Recipe`, as in `max_steps=100`. A run on GECO is also scored on
    MECO. On several hosts, only the first one gets scores back.
    """
    hosts.connect()
    folder, chosen = Run(run), get_recipe(recipe, **hyperparameters)
    product_precision = runtime.resolve_precision(precision)
    if not 0 <= seed < 2**32:
        raise CogjaxError(f"The seed must be from 0 to {2**32 - 1}, and is {seed}.")
    if only_fold is not None and not 0 <= only_fold < folds:
        raise CogjaxError(f"With {folds} folds, --only-fold takes 0 to {folds - 1}, and not {only_fold}.")
    data = load_corpus(corpus)
    # GECO is split by sentence, as in the paper. Its few repeated sentences stay together.
    roles = assign_roles(data.sentences["text" if data.name == "geco" else "text_id"].to_list(), folds, seed)
    # Loaded now, so that a missing file stops the command before the training and not after it.
    others = [load_corpus("meco")] if data.name == "geco" or chosen.with_meco else []
    pretrained = folder.pretrained(str(model))
    settings = Settings(
        data.name, data.checksum(), pretrained.name, pretrained.revision, folds, seed, precision, chosen
    )
    records = _records(data, pretrained, roles)
    say(f"Device: {runtime.describe_devices()}, with {product_precision} products.")
    if advice := unused_accelerator():
        say(advice)
    with folder.writing() if hosts.is_writer() else contextlib.nullcontext():
        if hosts.is_writer():
            names = {source.name for source in (data, *others)}
            checksums = {path: file.sha256 for path, file in sources().items() if path.split("/")[0] in names}
            facts = {"device": runtime.describe_devices(), "product_precision": product_precision}
            folder.start(settings, facts | {"source_checksums": checksums})
            tables.save_corpus(folder, data)
            tables.save_roles(folder, data, roles)
        missing = {
            k: record for k, record in records.items() if only_fold in (None, k) and not folder.is_trained(k)
        }
        hosts.check_agreement(*(fold in missing for fold in records))
        if missing and not chosen.inputs:
            fine_tune(folder, settings, data, pretrained, roles, missing)
        hosts.disconnect()
        if not hosts.is_writer():
            return pl.DataFrame()
        wanted: dict[int | None, FoldRecord] = {**missing}  # type: ignore[dict-item]
        if chosen.with_meco and only_fold is None and not folder.is_trained(None):
            wanted[None] = FoldRecord.of(
                data.measures, data.labels(), max(r.longest_subwords for r in records.values()), 0
            )
        if wanted and chosen.inputs:
            fit_word_costs(folder, settings, data, pretrained, roles, wanted)
        return predict_and_score(folder, others)


def _records(corpus: Corpus, pretrained: Pretrained, roles: np.ndarray) -> dict[int, FoldRecord]:
    lengths = np.array(list(map(len, pretrained.tokenizer(corpus.sentences["text"].to_list()))))
    return {
        fold: FoldRecord.of(corpus.measures, corpus.labels()[training], int(lengths[training].max()), fold)
        for fold, training in enumerate(roles == TRAIN)
    }
