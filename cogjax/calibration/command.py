"""`cogjax calibrate`: fit a model to how a new population reads."""

import dataclasses
import shutil
from pathlib import Path

import polars as pl

from cogjax.calibration.fitting import fit_population
from cogjax.calibration.recordings import in_language, store_recordings, stored_recordings
from cogjax.calibration.stored import FILE, Calibration, Population
from cogjax.calibration.surprisal import can_read, check_surprisal
from cogjax.corpora.corpus import Corpus
from cogjax.estimators.base import ENCODER
from cogjax.importing.loading import CorpusSource, load_corpus
from cogjax.inputs.facts import Fact
from cogjax.inputs.surprisal import Surprisal
from cogjax.progress import say
from cogjax.readers import calibrating
from cogjax.runs.folder import SHIPPED, Run
from cogjax.runs.models import StoredModels, stored_readers
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import DEFAULT_RUN


def calibrate(
    corpus: CorpusSource,
    run: str | Path | None = None,
    *,
    out: str | Path | None = None,
    lm: str | Path | None = None,
    overwrite: bool = False,
    model: str | Path | None = None,
) -> pl.DataFrame:
    """Fit the readers' speed, slopes and intervals for each of their languages, for `predict` to apply.

    They go to a copy of the model in `out`, or else into `run` itself. Without `run`, the model is the
    shipped one. `lm` names the language model that `predict` will be given. Rows per reader also fit the
    simulated readers.

    Returns each measure's speed factor, and its cross-validated error before and after.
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
    language_model = None if lm is None else Surprisal(str(lm), "auto", cached=True)
    if language_model:
        check_surprisal(data, language_model)
    populations, errors = _fitted(source if is_new else target, data, language_model)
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
    populations: dict[str, Population] = {}
    for code, old in stored.populations.items():
        if (recordings := stored_recordings(run, code)) is not None:
            say(f"The model has changed, so it is calibrated for {code} again.")
            language_model = None
            if named := old.language_model:
                language_model = Surprisal(named["name"], "auto", cached=True, revision=named["revision"])
            fitted = _fitted(run, recordings, language_model)[0][code]
            populations[code] = dataclasses.replace(fitted, is_simulated=old.is_simulated)
        else:
            outdated = shutil.copyfile(run.path / FILE, run.path / f"outdated-{FILE}")
            say(f"The model has changed. Calibrate it for {code} again; the old factors are in {outdated}.")
    Calibration(populations, _model_names(run)).save(run.path)


def with_language_model(
    populations: dict[str, Population], models: StoredModels, language_model: Surprisal
) -> dict[str, Population]:
    """A calibration holds only for the surprisal that it was fitted with, so any other is fitted now."""
    fitted = dict(populations)
    for code, stored in populations.items():
        if stored.language_model and stored.language_model["revision"] == language_model.model.revision:
            continue
        recordings = stored_recordings(models.run, code)
        if recordings is not None and can_read(language_model, recordings):
            say(f"Calibrating for {code} with {language_model.model.name}. `calibrate --lm` stores that.")
            population = fit_population(models, recordings, language_model)[0]
            fitted[code] = dataclasses.replace(population, readers=stored.readers)
    return fitted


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


def _fitted(
    run: Run, data: Corpus, language_model: Surprisal | None
) -> tuple[dict[str, Population], pl.DataFrame]:
    models = StoredModels(run, run.predicting_models(), cached=True)
    models.check_facts(ENCODER, in_context=False, with_lm=language_model is not None)
    populations, errors = {}, []
    for code in data.sentences["language"].unique(maintain_order=True):
        recordings = in_language(data, code)
        own_model = language_model if language_model and can_read(language_model, recordings) else None
        population, own = fit_population(models, recordings, own_model)
        readers = _fitted_readers(models, recordings, population)
        populations[code] = dataclasses.replace(population, readers=readers, is_simulated=data.is_simulated)
        errors.append(own.select(pl.lit(code).alias("language"), pl.all()))
    return populations, pl.concat(errors)


def _fitted_readers(models: StoredModels, recordings: Corpus, population: Population) -> dict | None:
    """What the calibrated predictions leave over: how the lab's readers vary, skip and regress."""
    estimator, fit = models.first(), population.fit_for(ENCODER, ())
    if not estimator.word_measures or recordings.word_readings is None:
        return None
    parts = []
    for words, costs in models.costs(ENCODER, recordings.texts, None, [Fact.FREQUENCY]):
        costs = fit.applied(costs, estimator.measures, words.values, words.names)
        parts.append(estimator.word_rows(words, estimator.finished(costs, words.starts)))
    readers = calibrating.calibrate(stored_readers(models.run), recordings, pl.concat(parts))
    return readers.to_json() if readers else None


def _store(run: Run, data: Corpus, populations: dict[str, Population]) -> None:
    redo_calibration(run, has_new_folds=False)
    for code in populations:
        store_recordings(run, data, code)
    Calibration(Calibration.load(run.path).populations | populations, _model_names(run)).save(run.path)


def _model_names(run: Run) -> list[str]:
    return [folder.name for folder in run.predicting_models()]
