"""The model that learns from all training corpora, as a run folder with its card."""

from collections.abc import Mapping
from pathlib import Path

import jinja2
import numpy as np
import polars as pl

from cogjax.benchmarking.held_out import HeldOutCorpora
from cogjax.calibration import bounds
from cogjax.calibration.held_out_bounds import bounds_for_new_corpora
from cogjax.corpora.registry import PUBLIC, file_checksums
from cogjax.estimators.base import ENCODER
from cogjax.estimators.pool import Pool
from cogjax.evaluation import holdout
from cogjax.evaluation.scored_run import SEEN
from cogjax.files.atomic import write_json, write_text
from cogjax.files.folders import new_folder
from cogjax.files.writing import write_table
from cogjax.inputs.extraction import identity
from cogjax.readers.model import Readers
from cogjax.runs.fold import FoldRecord
from cogjax.runs.folder import Run, Settings
from cogjax.runs.models import save_estimators
from cogjax_schemas.errors import CogjaxError


def check_new_folder(folder: str | Path) -> None:
    if Run(folder).is_occupied() or Path(folder).is_file():
        raise CogjaxError(f"{folder} is not empty. Choose a new folder.")


def save_model(
    folder: Path,
    held_out: HeldOutCorpora,
    predictions: Mapping[str, pl.DataFrame],
    scores: pl.DataFrame,
    readers: Readers | None,
) -> None:
    """`predictions` and `scores` are the held-out ones, which give its intervals and its card."""
    trainer, corpora = held_out.trainer, held_out.training
    names, pretrained = tuple(corpus.name for corpus in corpora), trainer.pretrained
    settings = Settings(
        corpora=names,
        model=pretrained.name,
        model_revision=pretrained.checksum,
        folds=0,
        seed=trainer.seed,
        precision="auto",
        recipe=trainer.recipe,
    )
    facts: dict = {"source_checksums": file_checksums(names)}
    if trainer.language_model:
        facts["language_model"] = identity(trainer.language_model)
    estimators = {name: own.for_new_readers() for name, own in held_out.without(None).items()}
    subwords = np.concatenate([part.subwords() for name in names for part in held_out.parts[name]])
    record = FoldRecord(Pool.of(corpora).scale(held_out.splits[-1]), int(subwords.max()))
    # A measure that only one corpus teaches has no held-out errors, so its own have to do.
    fitted = {corpus.name: held_out.fitted_predictions(corpus) for corpus in corpora}
    margins = bounds_for_new_corpora(corpora, fitted) | bounds_for_new_corpora(corpora, predictions)
    totals = scores.filter(level="word", words="all", measure="total_duration")
    totals = totals.filter(pl.col("corpus").is_in(_in_one_language(held_out)))
    teachers = readers.corpora if readers else ()
    card = jinja2.Template(Path(__file__).with_name("card.md").read_text(encoding="utf-8"), trim_blocks=True)
    text = card.render(
        encoder=pretrained.name,
        layers=trainer.encoder().layers,
        inputs=len(estimators[ENCODER].inputs),
        measures=list(dict.fromkeys(measure.recorded_name for measure in estimators[ENCODER].measures)),
        corpora=[PUBLIC[name] for name in names if name in PUBLIC],
        readers=[PUBLIC[name].title if name in PUBLIC else name for name in teachers],
        scored=totals["corpus"].n_unique(),
        r2=dict(totals.group_by("model").agg(pl.col("pearson_r2").mean()).rows()),
    )
    with new_folder(folder) as partial:
        run = Run(partial)
        run.start(settings, facts)
        save_estimators(run.final_folder, estimators, record)
        write_table(run.final_folder / SEEN, holdout.seen_marks(map(holdout.marks, corpora)).to_frame())
        if readers:
            readers.save(partial)
        write_json(partial / bounds.FILE, margins)
        write_text(partial / "README.md", text)


def _in_one_language(held_out: HeldOutCorpora) -> list[str]:
    """The others are not held out whole."""
    return [corpus.name for corpus in held_out.corpora if corpus.sentences["language"].n_unique() == 1]
