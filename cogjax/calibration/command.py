"""`cogjax calibrate`: fit a model to how a new population reads."""

import dataclasses
import shutil
from pathlib import Path

import polars as pl

from cogjax.calibration.fitting import fit_population
from cogjax.calibration.stored import FILE, Calibration, Population
from cogjax.corpora.corpus import Corpus
from cogjax.importing.loading import CorpusSource, load_corpus
from cogjax.progress import say
from cogjax.runs import tables
from cogjax.runs.folder import SHIPPED, Run
from cogjax.runs.models import StoredModels
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import DEFAULT_RUN

_RECORDINGS = "calibration"  # a folder with each language's means, to calibrate again if the model changes


def calibrate(
    corpus: CorpusSource,
    run: str | Path | None = None,
    *,
    out: str | Path | None = None,
    overwrite: bool = False,
    model: str | Path | None = None,
) -> pl.DataFrame:
    """Fit the readers' speed, slopes and intervals for each of their languages, for `predict` to apply.

    They go to a copy of the model in `out`, or else into `run` itself. Without `run`, the model is the
    shipped one. Returns each measure's speed factor, and its cross-validated error before and after.
    """
    if run is None and out is None:
        if not Run(DEFAULT_RUN).exists():
            raise CogjaxError("Name a new folder for the calibrated model with --out, or a run with --run.")
        say(f"Calibrating {DEFAULT_RUN}. To calibrate the shipped model, pass --out.")
        run = DEFAULT_RUN
    source, data = Run(SHIPPED if run is None else run, model), load_corpus(corpus)
    target = source if out is None else Run(out, model)
    is_new = not target.exists() and not target.is_occupied()
    if not is_new:
        _check_target(source, target, data, overwrite)
    populations, errors = _fitted(source if is_new else target, data)
    if is_new:
        source.copy_to(target.path)
    with target.writing():
        _store(target, data, populations)
    say(f"Calibrated for {', '.join(populations)}. Use it with: cogjax predict --run {target.path}")
    return errors


def redo_calibration(run: Run, *, has_new_folds: bool) -> None:
    """After training: a calibration holds only for the models that it was fitted to."""
    stored = Calibration.load(run.path)
    is_stale = has_new_folds if stored.models is None else stored.models != _model_names(run)
    if not stored.populations or not is_stale:
        return
    kept = {code: run.path / _RECORDINGS / code for code in stored.populations}
    populations: dict[str, Population] = {}
    for code, folder in kept.items():
        if folder.is_dir():
            say(f"The model has changed, so it is calibrated for {code} again.")
            populations |= _fitted(run, tables.read_corpus_folder(folder, code))[0]
        else:
            outdated = shutil.copyfile(run.path / FILE, run.path / f"outdated-{FILE}")
            say(f"The model has changed. Calibrate it for {code} again; the old factors are in {outdated}.")
    Calibration(populations, _model_names(run)).save(run.path)


def _check_target(source: Run, target: Run, data: Corpus, overwrite: bool) -> None:
    if target is not source and (not target.exists() or target.settings() != source.settings()):
        raise CogjaxError(
            f"{target.path} holds something other than a copy of this model. Choose a new --out."
        )
    again = set(data.sentences["language"]) & set(Calibration.load(target.path).populations)
    if again and not overwrite:
        raise CogjaxError(
            f"{target.path} is already calibrated for {', '.join(sorted(again))}. Pass --overwrite."
        )


def _fitted(run: Run, data: Corpus) -> tuple[dict[str, Population], pl.DataFrame]:
    models = StoredModels(run, run.predicting_models(), cached=True)
    populations, errors = {}, []
    for code in data.sentences["language"].unique(maintain_order=True):
        populations[code], own = fit_population(models, _means_in(data, code))
        errors.append(own.select(pl.lit(code).alias("language"), pl.all()))
    return populations, pl.concat(errors)


def _store(run: Run, data: Corpus, populations: dict[str, Population]) -> None:
    redo_calibration(run, has_new_folds=False)
    for code in populations:
        shutil.rmtree(run.path / _RECORDINGS / code, ignore_errors=True)
        tables.write_corpus_folder(run.path / _RECORDINGS / code, _means_in(data, code))
    Calibration(Calibration.load(run.path).populations | populations, _model_names(run)).save(run.path)


def _means_in(corpus: Corpus, language: str) -> Corpus:
    parts = {part: table.filter(language=language) for part, table in corpus.tables().items()}
    filled: dict = {part: table if table.height else None for part, table in parts.items()}
    return dataclasses.replace(corpus, **filled)


def _model_names(run: Run) -> list[str]:
    return [folder.name for folder in run.predicting_models()]
