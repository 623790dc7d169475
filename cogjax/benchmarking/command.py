"""`cogjax benchmark`."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from cogjax.benchmarking import shipping
from cogjax.benchmarking.held_out import HeldOutCorpora
from cogjax.benchmarking.outside import public_corpora, read_outside
from cogjax.benchmarking.readers import final_readers, score_readers
from cogjax.benchmarking.scores import score_corpus
from cogjax.calibration.held_out_bounds import bounds_for_new_corpora
from cogjax.corpora.corpus import Corpus
from cogjax.estimators.recipes import RECIPES, SHIPPED_RECIPE
from cogjax.estimators.trainer import Trainer
from cogjax.files.atomic import atomic_path
from cogjax.files.writing import check_output, write_table
from cogjax.inputs.surprisal import Surprisal
from cogjax.model.pretrained import Pretrained
from cogjax.progress import progress_bar
from cogjax.report.benchmark_figure import save_benchmark_figure
from cogjax.report.reader_tables import READER_SCORES
from cogjax_schemas.names import BENCHMARK_FOLDER, DEFAULT_LANGUAGE_MODEL, DEFAULT_MODEL


def benchmark(
    out: str | Path = BENCHMARK_FOLDER,
    *,
    predictions: str | Path | None = None,
    save_model: str | Path | None = None,
    model: str | Path = DEFAULT_MODEL,
    lm: str | Path = DEFAULT_LANGUAGE_MODEL,
    precision: str = "auto",
    overwrite: bool = False,
) -> pl.DataFrame:
    """Score the shipped design on every public corpus, each with a model that never saw it.

    Writes the table and its figure to `out`, named `benchmark`, or after the file of `predictions`, which
    are another system's. Without those, the simulated readers' scores go to `readers.csv`. `save_model` is a
    new folder for the model that learns from all training corpora.
    """
    path = Path(out) / (f"benchmark-{Path(predictions).stem}.csv" if predictions else "benchmark.csv")
    readers_path = None if predictions else Path(out) / READER_SCORES
    check_output(path, overwrite, inputs=[predictions])
    check_output(readers_path, overwrite)
    if save_model:
        shipping.check_new_folder(save_model)
    corpora = public_corpora()
    outside = read_outside(Path(predictions), corpora) if predictions else {}
    language_model = Surprisal(str(lm), precision, cached=True)
    trainer = Trainer(
        RECIPES[SHIPPED_RECIPE], Pretrained(str(model)), precision, language_model=language_model
    )
    table = score_held_out(trainer, corpora, Path(save_model) if save_model else None, outside, readers_path)
    write_table(path, table, overwrite=overwrite)
    with atomic_path(path.with_suffix(".png")) as partial:
        save_benchmark_figure(table, partial)
    return table


def score_held_out(
    trainer: Trainer,
    corpora: Sequence[Corpus],
    model_folder: Path | None,
    outside: dict[str, pl.DataFrame],
    readers_path: Path | None = None,
) -> pl.DataFrame:
    """The benchmark's table, with another system's `outside` predictions.

    The final model, and the simulated readers' scores, are written where they are given a place.
    """
    held_out = HeldOutCorpora(trainer, corpora)
    predictions = {corpus.name: held_out.predictions(corpus) for corpus in corpora}
    parts = []
    for corpus in progress_bar("Scoring", iterable=corpora, unit="corpus", delay=2):
        rows = pl.concat([predictions[corpus.name], outside.get(corpus.name, pl.DataFrame())], how="diagonal")
        others = [other for other in held_out.training if other is not corpus]
        parts.append(score_corpus(corpus, rows, bounds_for_new_corpora(others, predictions)))
    table = pl.concat(parts).fill_nan(None)
    readers = final_readers(held_out) if model_folder or readers_path else None
    if model_folder:
        shipping.save_model(model_folder, held_out, predictions, table, readers)
    if readers and readers_path:
        write_table(readers_path, score_readers(held_out, readers))
    return table
