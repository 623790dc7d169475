"""`cogjax train`: cross-validated training, resumable at any point."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from cogjax.benchmarking.command import score_held_out
from cogjax.benchmarking.shipping import check_new_folder
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.registry import PUBLIC, without_other_definitions
from cogjax.estimators.recipes import SHIPPED_RECIPE, Recipe, get_recipe
from cogjax.estimators.trainer import Trainer
from cogjax.fine_tuning import hosts
from cogjax.fine_tuning.recipe import FineTuningRecipe
from cogjax.importing.loading import CorpusSource, load_corpus
from cogjax.inputs.surprisal import Surprisal
from cogjax.model.pretrained import Pretrained
from cogjax.model.process import tune_process
from cogjax.progress import say
from cogjax.runs import tables
from cogjax.runs.folder import Run, Settings
from cogjax.training.folds import train_folds
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level
from cogjax_schemas.names import DEFAULT_CORPUS, DEFAULT_LANGUAGE_MODEL, DEFAULT_MODEL, DEFAULT_RUN


def train(
    run: str | Path = DEFAULT_RUN,
    *,
    corpus: CorpusSource | Sequence[CorpusSource] = DEFAULT_CORPUS,
    recipe: str = "paper",
    model: str | Path = DEFAULT_MODEL,
    folds: int = 5,
    only_fold: int | None = None,
    seed: int = 42,
    precision: str = "auto",
    max_steps: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    epochs: int | None = None,
    warmup: float | None = None,
    weight_decay: float | None = None,
    clip_norm: float | None = None,
    validate_every: int | None = None,
    patience: int | None = None,
    min_gain: float | None = None,
    ridge_penalty: float | None = None,
) -> pl.DataFrame:
    """Train the folds that `run` still lacks on one corpus or several, score them, and return the scores.

    The settings from `max_steps` on replace the recipe's. A run on GECO is also scored on MECO. On several
    hosts, only the first one gets scores back. The `shipped` recipe returns the table of `benchmark`.
    """
    chosen = get_recipe(
        recipe,
        max_steps=max_steps,
        learning_rate=learning_rate,
        batch_size=batch_size,
        epochs=epochs,
        warmup=warmup,
        weight_decay=weight_decay,
        clip_norm=clip_norm,
        validate_every=validate_every,
        patience=patience,
        min_gain=min_gain,
        ridge_penalty=ridge_penalty,
    )
    if not 0 <= seed < 2**32:
        raise CogjaxError(f"The seed must be from 0 to {2**32 - 1}, and is {seed}.")
    if only_fold is not None and not 0 <= only_fold < folds:
        raise CogjaxError(f"With {folds} folds, --only-fold takes 0 to {folds - 1}, and not {only_fold}.")
    sources = [corpus] if isinstance(corpus, str | Path | Corpus) else list(corpus)
    if recipe == SHIPPED_RECIPE:
        if only_fold is not None:
            raise CogjaxError(
                "The shipped recipe holds out whole corpora, and has no folds. Drop --only-fold."
            )
        check_new_folder(run)
        language_model = Surprisal(DEFAULT_LANGUAGE_MODEL, precision, cached=True)
        trainer = Trainer(chosen, Pretrained(str(model)), precision, seed, language_model)
        return _train_shipped(Path(run), trainer, _training_corpora(sources, chosen))
    if isinstance(chosen, FineTuningRecipe):
        tune_process()
    hosts.connect()
    corpora, folder = _training_corpora(sources, chosen), Run(run, model)
    corpora = [_as_stored(folder, own) for own in corpora]
    pretrained = _pretrained(folder, str(model))
    # A run goes on under the form of the revision that it started with.
    revision = folder.settings().model_revision if folder.exists() else pretrained.checksum
    names = tuple(own.name for own in corpora)
    if folder.exists():
        chosen = _as_started(chosen, folder)
    settings = Settings(names, pretrained.name, revision, folds, seed, precision, chosen)
    wanted = [fold for fold in range(folds) if only_fold in (None, fold)]
    return train_folds(folder, settings, corpora, pretrained, wanted)


def _train_shipped(run: Path, trainer: Trainer, corpora: list[Corpus]) -> pl.DataFrame:
    """Its splits are the benchmark's, so it is also scored on the corpora that it may not learn from."""
    names = [corpus.name for corpus in corpora]
    unseen = [load_corpus(name) for name, entry in PUBLIC.items() if entry.scoring_only and name not in names]
    return score_held_out(trainer, [*corpora, *map(without_other_definitions, unseen)], run, outside={})


def _as_started(recipe: Recipe, run: Run) -> Recipe:
    """A run goes on with the inputs that its recipe had then. Format 1 had other splits, and cannot."""
    stored = run.settings().recipe
    if stored.name != recipe.name or run.manifest()["format_version"] == 1:
        return recipe
    return dataclasses.replace(stored, **{name: getattr(recipe, name) for name in recipe.options})


def _as_stored(run: Run, corpus: Corpus) -> Corpus:
    """A run goes on with its own copy of a public corpus, whose loader may have been corrected since."""
    is_stored = corpus.name in PUBLIC and corpus.name in tables.corpus_names(run)
    return tables.stored_corpus(run, corpus.name) if is_stored else corpus


def _pretrained(run: Run, name: str) -> Pretrained:
    """For an existing run, in the revision that it started from."""
    if run.exists() and name != run.settings().model and not Path(name).is_dir():
        raise run.refusal(f"other settings (model is {run.settings().model}, not {name})")
    return run.pretrained() if run.exists() else Pretrained(name)


def _training_corpora(sources: Sequence[CorpusSource], recipe: Recipe) -> list[Corpus]:
    if not sources:
        raise CogjaxError("Training needs at least one corpus.")
    added = [name for name in recipe.adds if name not in sources]
    by_checksum: dict[str, Corpus] = {}
    for source in (*sources, *added):
        corpus = load_corpus(source)
        if recipe.learns_words:
            corpus = without_other_definitions(corpus)
        checksum = corpus.checksum()
        if checksum in by_checksum:
            say(f"{corpus.name} holds the same data as {by_checksum[checksum].name}, so it counts once.")
            continue
        if any(corpus.name.lower() == other.name.lower() for other in by_checksum.values()):
            corpus = dataclasses.replace(corpus, name=f"{corpus.name}_{checksum[:6]}")
            say(f"Two corpora have the same name. {source} goes under {corpus.name}.")
        if not corpus.measures_at(Level.SENTENCE) and not recipe.learns_words:
            raise CogjaxError(f"{corpus.name} has measures only for single words. Use --recipe words.")
        by_checksum[checksum] = corpus
    return list(by_checksum.values())
