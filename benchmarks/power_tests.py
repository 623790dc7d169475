"""Checks the test inside `cogjax power`: its false positives, and its power beside lme4's.

Both analyse the very same simulated experiments. `--rscript` names an R that has lmerTest.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import cogjax
from cogjax.experiments import mixed_model
from cogjax.experiments.dealing import Square, deals, latin_square
from cogjax.experiments.design import Design, design_of
from cogjax.experiments.lists import read_items
from cogjax.experiments.outcomes import assumptions_of, outcomes_of
from cogjax.experiments.study import study_of
from cogjax.model.process import tune_process
from cogjax_schemas.power import EFFECT_SPREAD, SHARED_MISSES

HERE = Path(__file__).parent
TWO_CONDITIONS = HERE / "items/predictability.csv"
TWO_BY_TWO = HERE.parent / "docs/examples/two_by_two.csv"
_FACTORS = "frequency,context"
_MEASURES = ("first_pass_duration", "total_duration", "regression_rate")
# With two factors, the slopes are uncorrelated: the full model takes ten times as long, and is singular.
_FORMULAS = {
    1: "value ~ x0 + (x0 | reader) + (x0 | item)",
    3: "value ~ x0 + x1 + x2 + (x0 + x1 + x2 || reader) + (x0 + x1 + x2 || item)",
}


def false_positives(lite: bool) -> pl.DataFrame:
    options: dict[str, Any] = {
        "factors": _FACTORS,
        "readers": [20, 40, 100],
        "experiments": 4000,
        "lite": lite,
    }
    tables = [
        cogjax.power(TWO_BY_TWO, None, "en", effect=dict.fromkeys(_MEASURES, 0), skips=skips, **options)
        .filter(region="critical")
        .with_columns(skips=pl.lit(skips))
        for skips in ("zero", "exclude")
    ]
    return pl.concat(tables).pivot("readers", index=["skips", "condition", "measure"], values="power")


def experiments_of(
    file: Path, effect: list[str], readers: int, count: int, lite: bool, skips: str
) -> tuple[Design, Square, np.ndarray]:
    """Total times in the critical region, of shape (experiments, readers, items)."""
    factors, baseline = (_FACTORS, None) if file == TWO_BY_TWO else (None, "predictable")
    items = read_items(file, "en", factors=factors)
    design = design_of(items, baseline)
    study = study_of(items, design, run=None, lm="auto", lite=lite, skips=skips)
    outcomes = outcomes_of(study, assumptions_of(design, effect, SHARED_MISSES, EFFECT_SPREAD), seed=0)
    square, outcome = latin_square(design, readers, None), outcomes.outcomes["critical", "total_duration"]
    dealt = deals(design, square, count, outcomes.pool_shape, seed=0)
    return design, square, np.concatenate([outcome.values(deal) for deal in dealt])


def run_lme4(rscript: str, design: Design, square: Square, values: np.ndarray, *more: str) -> np.ndarray:
    experiment, reader, item = (index.ravel() for index in np.indices(values.shape))
    condition = np.empty(values.shape[1:], int)
    for block in square.blocks:
        condition[block.readers, block.items] = block.condition
    codes = np.linalg.pinv(design.weights)[condition[reader, item]]
    table = pl.DataFrame({"experiment": experiment, "reader": reader, "item": item, "value": values.ravel()})
    table = table.fill_nan(None).with_columns(**{f"x{place}": code for place, code in enumerate(codes.T)})
    with tempfile.TemporaryDirectory() as folder:
        table.write_csv(file := Path(folder, "trials.csv"))
        command = [rscript, HERE / "mixed_models.R", file, _FORMULAS[len(design.effects)], *more]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return np.loadtxt(output.splitlines(), ndmin=2)


def beside_lme4(rscript: str, count: int, lite: bool) -> pl.DataFrame:
    rows = []
    for file, effect, readers, skips in [
        (TWO_CONDITIONS, ["total_duration=45"], 20, "zero"),
        (TWO_BY_TWO, ["total_duration=45", "frequency:context:total_duration=80"], 16, "exclude"),
    ]:
        design, square, values = experiments_of(file, effect, readers, count, lite, skips)
        ours = mixed_model.fit(values, square.blocks, design.weights).is_significant()
        theirs = run_lme4(rscript, design, square, values) < mixed_model.ALPHA
        for place, own in enumerate(design.effects):
            figures = (
                ours[:, place].mean(),
                theirs[:, place].mean(),
                np.mean(ours[:, place] == theirs[:, place]),
            )
            rows.append((own.name, readers, skips, *figures))
    return pl.DataFrame(rows, ["effect", "readers", "skips", "power", "lme4", "same verdict"], orient="row")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", help="without it, only false positives are counted")
    parser.add_argument("--experiments", type=int, default=400, help="that lme4 fits, for each design")
    parser.add_argument("--lite", action="store_true")
    arguments = parser.parse_args()
    tune_process()
    with pl.Config(tbl_rows=-1, tbl_formatting="MARKDOWN", float_precision=3, fmt_str_lengths=40):
        print(false_positives(arguments.lite), flush=True)
        if arguments.rscript:
            print(beside_lme4(arguments.rscript, arguments.experiments, arguments.lite))


if __name__ == "__main__":
    main()
