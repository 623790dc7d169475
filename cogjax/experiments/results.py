"""From a run's stored predictions to scores.csv, intervals.csv and ceilings.csv."""

import polars as pl

from cogjax.corpora import views
from cogjax.evaluation.ceilings import noise_ceilings
from cogjax.evaluation.intervals import intervals
from cogjax.evaluation.scalings import scaled
from cogjax.evaluation.scoring import score, sums_per_text
from cogjax.files.writing import write_table
from cogjax.runs import tables
from cogjax.runs.folder import Run


def update_scores(run: Run, with_uncertainty: bool = True) -> pl.DataFrame:
    """Experiments that leave the encoder's own predictions alone need no new intervals or ceilings."""
    settings = run.settings()
    results: dict[str, list[pl.DataFrame | None]] = {"scores": [], "intervals": [], "ceilings": []}
    for name in tables.corpus_names(run):
        corpus, predictions = tables.stored_corpus(run, name), tables.stored_predictions(run, name)
        for view in filter(None, (corpus, views.word_sum_view(corpus), views.word_view(corpus))):
            own = predictions.filter(corpus=view.name)
            per_text = sums_per_text(scaled(own, view, calibrate=name != settings.corpus))
            if view.name == views.names(name)[1]:
                # The paper's scaling has no meaning for single words.
                per_text = per_text.filter(pl.col("scaling") != "paper")
            if per_text.height:
                results["scores"].append(score(per_text))
                if with_uncertainty:
                    results["intervals"].append(intervals(per_text, settings.seed))
                    results["ceilings"].append(noise_ceilings(view, settings.seed))
    for file, parts in results.items():
        if found := [part for part in parts if part is not None]:
            write_table(run.path / f"{file}.csv", pl.concat(found))
    return pl.concat(part for part in results["scores"] if part is not None)
