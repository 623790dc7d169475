"""`cogjax benchmark`."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from cogjax.benchmarking import shipping
from cogjax.benchmarking.outside import read_outside
from cogjax.benchmarking.scores import only_scored, score_corpus
from cogjax.benchmarking.suite import Suite, public_corpora
from cogjax.calibration.bounds import Bounds
from cogjax.calibration.held_out_bounds import pooled_bounds
from cogjax.corpora.corpus import Corpus
from cogjax.estimators.recipes import SHIPPED
from cogjax.files.atomic import atomic_path
from cogjax.files.writing import check_output, write_table
from cogjax.inputs.surprisal import Surprisal
from cogjax.model.pretrained import Pretrained
from cogjax.progress import progress_bar
from cogjax.report.benchmark_figure import save_benchmark_figure
from cogjax.runs.folder import Run
from cogjax_schemas.errors import CogjaxError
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
    are another system's. `save_model` is a new folder for the model that learns from all training corpora.
    """
    path = Path(out) / (f"benchmark-{Path(predictions).stem}.csv" if predictions else "benchmark.csv")
    check_output(path, overwrite)
    if save_model and (Run(save_model).is_occupied() or Path(save_model).is_file()):
        raise CogjaxError(f"{save_model} is not empty. Choose a new folder.")
    corpora = public_corpora()
    outside = read_outside(Path(predictions), corpora) if predictions else {}
    pretrained = Pretrained(str(model))
    suite = Suite(corpora, SHIPPED, pretrained, Surprisal(str(lm), precision, cached=True), precision)
    held_out = {
        corpus.name: suite.held_out_predictions(corpus)
        for corpus in progress_bar("Holding out", iterable=corpora, unit="corpus")
    }
    parts = []
    for corpus in corpora:
        rows = pl.concat([held_out[corpus.name], outside.get(corpus.name, pl.DataFrame())], how="diagonal")
        others = [other for other in suite.training if other is not corpus]
        parts.append(score_corpus(corpus, only_scored(rows, corpus), _bounds(others, held_out)))
    table = pl.concat(parts).fill_nan(None)
    write_table(path, table, overwrite=overwrite)
    with atomic_path(path.with_suffix(".png")) as partial:
        save_benchmark_figure(table, partial)
    if save_model:
        # A measure that only one corpus teaches has no held-out errors, so its own have to do.
        fitted = {corpus.name: suite.fitted_predictions(corpus) for corpus in suite.training}
        bounds = _bounds(suite.training, fitted) | _bounds(suite.training, held_out)
        shipping.save_model(Path(save_model), suite, pretrained, bounds, table)
    return table


def _bounds(corpora: list[Corpus], predictions: Mapping[str, pl.DataFrame]) -> Bounds:
    pairs = [(corpus, predictions[corpus.name].lazy()) for corpus in corpora]
    return pooled_bounds(pairs, for_new_corpora=True)
