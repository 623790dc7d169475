"""A calibrated model's predictions for a corpus, without a leak from the recordings that calibrated it."""

import functools
import hashlib
from collections.abc import Iterator

import numpy as np

from cogjax.calibration.fitting import fits_without_each_block
from cogjax.calibration.recordings import stored_recordings
from cogjax.calibration.stored import FILE, Calibration, Fit
from cogjax.corpora.corpus import Corpus
from cogjax.estimators.base import ENCODER
from cogjax.evaluation import holdout
from cogjax.evaluation.held_out import predict_planned
from cogjax.evaluation.scored_run import Chosen, FoldTables, ScoredRun
from cogjax.evaluation.series import ALONE, Series
from cogjax.progress import say
from cogjax.runs.models import StoredModels
from cogjax_schemas.measures import Level

CALIBRATED = "encoder_calibrated"


def fill_calibrated(scored: ScoredRun) -> None:
    """Stores them in place of those of any earlier calibration."""
    run, calibration = scored.run, Calibration.load(scored.run.path)
    is_current = bool(calibration.populations) and calibration.is_for(run.predicting_models())
    digest = hashlib.sha256((run.path / FILE).read_bytes()).hexdigest()[:12] if is_current else "none"
    for path in run.path.glob("predictions/*/calibrated-*"):
        if digest not in path.name:
            path.unlink()
    for corpus in scored.other_corpora() if is_current else ():
        if set(corpus.sentences["language"]) & set(calibration.populations):
            predict = functools.partial(_predict, scored, corpus, calibration)
            scored.fill(f"calibrated-{digest}", corpus, predict)
        else:
            say(f"The model is not calibrated for the language of {corpus.name}, and is scored as it is.")


def _predict(scored: ScoredRun, corpus: Corpus, calibration: Calibration, chosen: Chosen) -> FoldTables:
    fits = [
        pair for language in calibration.populations for pair in _fits(scored, corpus, calibration, language)
    ]

    def plans(fold: int, level: Level) -> Iterator[tuple[dict[str, Series], np.ndarray]]:
        for fit, sentences in fits:
            yield {CALIBRATED: Series(scored.estimators(fold)[ENCODER], ALONE, fit)}, sentences

    return predict_planned(scored, corpus, chosen, plans)


def _fits(
    scored: ScoredRun, corpus: Corpus, calibration: Calibration, language: str
) -> Iterator[tuple[Fit, np.ndarray]]:
    """A sentence that helped to calibrate gets a fit that was made without it."""
    remaining, marks = (corpus.sentences["language"] == language).to_numpy(), holdout.marks(corpus)
    recordings = stored_recordings(scored.run, language)
    recorded = marks.clear() if recordings is None else holdout.marks(recordings)
    shared = remaining & ~holdout.is_unseen(marks, holdout.seen_marks([recorded]))
    if recordings is not None and shared.any():
        say(f"{shared.sum():,} sentences of {corpus.name} calibrated the model, and are cross-validated.")
        models = StoredModels(scored.run, scored.run.predicting_models(), cached=True)
        texts = recorded["text"].fill_null(recorded["content"])  # a family's text is left out whole
        for block, fit in fits_without_each_block(models, recordings, texts):
            yield fit, remaining & ~holdout.is_unseen(marks, holdout.seen_marks([recorded.filter(block)]))
    yield calibration.populations[language].fit_for(ENCODER, ()), remaining & ~shared
