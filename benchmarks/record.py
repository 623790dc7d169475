"""Copies a run's settings and main results to results/<recipe>, where the docs take their figures from."""

import argparse
import shutil
from pathlib import Path

import polars as pl

from cogjax.evaluation.scoring import fold_means
from cogjax.runs.folder import Run
from cogjax.runs.tables import stored_result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    run = Run(parser.parse_args().run)
    recipe = run.settings().recipe.name
    scores, probes = stored_result(run, "scores"), stored_result(run, "probes")
    main_scores = pl.col("model").is_in(["encoder", "length"]) & (pl.col("condition") == "normal")
    tables = {
        "intervals": stored_result(run, "intervals").filter(pl.col("metric").is_in(["r2", "pearson_r2"]))
    }
    if recipe == "paper":
        others = scores.filter(~main_scores, corpus="meco", scaling="paper", measure="total_duration")
        tables |= {
            "scores": scores.filter(main_scores),
            "controls": fold_means(others),
            "ceilings": stored_result(run, "ceilings"),
            "probes": fold_means(
                probes.filter(pl.col("layer") == pl.col("layer").max()).rename({"r2": "value"})
            ),
        }
    (folder := Path(__file__).with_name("results") / recipe).mkdir(parents=True, exist_ok=True)
    shutil.copy(run.path / "run.json", folder)
    for name, table in tables.items():
        table.write_csv(folder / f"{name}.csv", float_precision=4)


if __name__ == "__main__":
    main()
