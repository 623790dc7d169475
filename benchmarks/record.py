"""Copies a run's settings, and the rows that docs/results.md cites, to results/<recipe>."""

import argparse
import shutil
from pathlib import Path

import polars as pl

from cogjax.evaluation.scoring import fold_means
from cogjax.runs.folder import Run
from cogjax.runs.tables import stored_result


def frozen_recipe_tables(run: Run) -> dict[str, pl.DataFrame]:
    means = stored_result(run, "intervals").filter(language="all", scaling="native")
    cited = pl.col("measure").is_in(["total_duration", "regression_duration"])
    return {"intervals": means.filter(cited, pl.col("metric").is_in(["r2", "pearson_r2"]))}


def paper_tables(run: Run) -> dict[str, pl.DataFrame]:
    summary = pl.col("language").is_in(["all", "en"])
    by_language = (pl.col("measure") == "total_duration") & (pl.col("scaling") == "paper")
    scores = fold_means(stored_result(run, "scores")).filter(corpus="meco", level="sentence")
    is_svr = pl.col("model").str.starts_with("svr") & (pl.col("language") == "en")
    probes = stored_result(run, "probes").filter(pl.col("layer") == pl.col("layer").max())
    not_mae = pl.col("metric") != "mae"
    return {
        "intervals": stored_result(run, "intervals").filter(summary | by_language, not_mae),
        "controls": scores.filter(is_svr | (pl.col("condition") != "normal"), by_language, not_mae),
        "ceilings": stored_result(run, "ceilings").filter(measure="total_duration"),
        "probes": fold_means(probes.rename({"r2": "value"})),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    run = Run(parser.parse_args().run)
    recipe = run.settings().recipe.name
    folder = Path(__file__).with_name("results") / recipe
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(run.path / "run.json", folder)
    for name, table in (paper_tables if recipe == "paper" else frozen_recipe_tables)(run).items():
        table.write_csv(folder / f"{name}.csv", float_precision=4)


if __name__ == "__main__":
    main()
