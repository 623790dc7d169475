"""From a run's stored predictions to scores.csv, intervals.csv, ceilings.csv and bounds.json."""

import polars as pl

from cogjax.calibration import bounds
from cogjax.calibration.held_out_bounds import pooled_bounds
from cogjax.evaluation.ceilings import noise_ceilings
from cogjax.evaluation.intervals import intervals
from cogjax.evaluation.scalings import scaled
from cogjax.evaluation.scored_run import ScoredRun
from cogjax.evaluation.scoring import pooled_over_folds, score, sums_per_text
from cogjax.files.atomic import write_json
from cogjax.files.writing import write_table
from cogjax.runs import tables
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level


def update_scores(scored: ScoredRun, *, with_uncertainty: bool = True) -> pl.DataFrame:
    """Experiments that leave the model's own predictions alone need no new intervals or ceilings."""
    run, seed = scored.run, scored.settings.seed
    results: dict[str, list[pl.DataFrame]] = {"scores": [], "intervals": [], "ceilings": []}
    for corpus in scored.corpora():
        predictions, is_split = tables.stored_predictions(run, corpus), scored.is_split(corpus)
        for level in Level:
            for measure in corpus.measures_at(level):
                rows = tables.with_truth(predictions, corpus, level, measure.name).collect()
                if rows.is_empty():
                    continue
                per_text = sums_per_text(scaled(rows.lazy(), corpus, calibrate=not is_split))
                results["scores"].append(score(per_text))
                if with_uncertainty:
                    results["intervals"].append(
                        intervals(pooled_over_folds(per_text) if is_split else per_text, seed)
                    )
        if with_uncertainty and (ceilings := noise_ceilings(corpus, seed)) is not None:
            results["ceilings"].append(ceilings)
    if not results["scores"]:
        raise CogjaxError(
            f"No held-out text of {run.path} has a label to be scored on. Train the other folds."
        )
    for file, parts in results.items():
        if parts:
            write_table(run.path / f"{file}.csv", pl.concat(parts))
    if with_uncertainty and scored.training_corpora:
        own = ((c, tables.stored_predictions(run, c, "transfer-*")) for c in scored.training_corpora)
        write_json(run.path / bounds.FILE, pooled_bounds(own))
    return pl.concat(results["scores"])
