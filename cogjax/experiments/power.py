"""`cogjax power`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
import polars as pl

from cogjax.experiments import mixed_model
from cogjax.experiments.dealing import Square, deals, latin_square
from cogjax.experiments.design import design_of
from cogjax.experiments.differences import rounded
from cogjax.experiments.labels import USUAL_MEASURES, names_in
from cogjax.experiments.lists import read_items
from cogjax.experiments.mixed_model import Fit
from cogjax.experiments.one_experiment import experiment_table
from cogjax.experiments.outcomes import (
    Assumptions,
    EffectSizes,
    Outcomes,
    assumptions_of,
    outcomes_of,
)
from cogjax.experiments.outputs import check_files, table_and_plot
from cogjax.experiments.sample_size import MOST_ITEMS, MOST_READERS, Need, Variances, need_of
from cogjax.experiments.study import AUTO, Study, study_of
from cogjax.files.atomic import atomic_path
from cogjax.files.writing import write_table
from cogjax.progress import progress_bar
from cogjax.tables.options import ReadOptions
from cogjax.tables.stimuli import StimulusSource
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.power import EFFECT_SPREAD, EXPERIMENTS, READERS, SHARED_MISSES

_MOST_TRIALS = 10**9  # over all experiments


class Plan(NamedTuple):
    table: pl.DataFrame
    needs: dict[tuple[str, str, str], Need]  # by effect, region and measure, where the effect has a size
    study: Study
    assumptions: Assumptions
    experiments: int
    files: list[Path]  # those written


def power(
    stimuli: StimulusSource, baseline: str | None = None, language: str | None = None, **options: Any
) -> pl.DataFrame:
    """The standard error and the power of each effect, region and measure, at each number of readers.

    It takes the options of `plan_study`, which are those of `cogjax power`.

    >>> power("items.csv", "frequent", "en", readers=40, effect={"total_duration": 30})  # doctest: +SKIP
    """
    return plan_study(stimuli, baseline, language, **options).table


def plan_study(
    stimuli: StimulusSource,
    baseline: str | None = None,
    language: str | None = None,
    *,
    readers: int | str | Sequence[int] = READERS,
    items: int | None = None,
    effect: EffectSizes = None,
    shared: float = SHARED_MISSES,
    effect_spread: float = EFFECT_SPREAD,
    experiments: int = EXPERIMENTS,
    seed: int = 0,
    out: str | Path | None = None,
    trials: str | Path | None = None,
    factors: str | Sequence[str] | None = None,
    regions: str | Sequence[str] | None = None,
    critical: str | int | None = None,
    run: str | Path | None = None,
    lm: str | Path | None = AUTO,
    lite: bool = False,
    skips: str = "zero",
    overwrite: bool = False,
    **read_options: Unpack[ReadOptions],
) -> Plan:
    """`out` names a table, beside which goes the power curve. `trials` names one for a single experiment."""
    counts = _reader_counts(readers)
    files = _checked_files(out, trials, [stimuli, run, lm], overwrite)
    found = read_items(stimuli, language, factors=factors, regions=regions, critical=critical, **read_options)
    design = design_of(found, baseline)
    assumptions = assumptions_of(design, effect, shared, effect_spread)
    _check_size(counts, design.item_count if items is None else items, experiments, seed)
    squares = [latin_square(design, count, items) for count in counts]
    study = study_of(found, design, run=run, lm=lm, lite=lite, skips=skips)
    outcomes = outcomes_of(study, assumptions, seed)
    fits = _fits(study, outcomes, assumptions.named_measures or USUAL_MEASURES, squares, experiments, seed)
    plan = Plan(*_results(study, outcomes, squares, fits), study, assumptions, experiments, files)
    if out is not None:
        from cogjax.experiments.plots import save_power_curves

        with atomic_path(files[1], overwrite=overwrite) as partial:
            save_power_curves(plan.table, partial)
            write_table(files[0], plan.table, overwrite=overwrite)
    if trials is not None:
        first = next(deals(design, squares[-1], experiments, outcomes.pool_shape, seed))
        write_table(Path(trials), experiment_table(study, outcomes, assumptions, first), overwrite=overwrite)
    return plan


def _reader_counts(readers: int | str | Sequence[int]) -> list[int]:
    given = names_in(readers) if isinstance(readers, str) else list(map(str, np.atleast_1d(readers)))
    if not given or not all(count.isdecimal() and int(count) <= MOST_READERS for count in given):
        raise CogjaxError(f"--readers takes numbers up to {MOST_READERS}, as in 20,40, and got {readers}.")
    return sorted(set(map(int, given)))


def _check_size(readers: list[int], items: int, experiments: int, seed: int) -> None:
    if not 0 < items <= MOST_ITEMS:
        raise CogjaxError(f"A study has from 1 to {MOST_ITEMS:,} items, and this has {items:,}. Set --items.")
    most = _MOST_TRIALS // max(sum(readers) * items, 1)
    if not 1 <= experiments <= most:
        raise CogjaxError(f"With these readers and items, --experiments runs from 1 to {most:,}.")
    if not 0 <= seed < 2**32:
        raise CogjaxError(f"--seed runs from 0 to {2**32 - 1}, and got {seed}.")


def _checked_files(
    out: str | Path | None, trials: str | Path | None, inputs: list[object], overwrite: bool
) -> list[Path]:
    """The table and the plot of `out`, and then `trials`, as far as they are wanted."""
    files = [] if out is None else list(table_and_plot(out, "power.csv"))
    experiment = [] if trials is None else [Path(trials)]
    if files and experiment and files[0].resolve() == experiment[0].resolve():
        raise CogjaxError(f"--out and --trials both name {trials}. Give each its own file.")
    check_files(files[:1] + experiment, files[1:], inputs, overwrite)
    return files + experiment


def _fits(
    study: Study,
    outcomes: Outcomes,
    measures: Sequence[str],
    squares: list[Square],
    experiments: int,
    seed: int,
) -> dict[tuple[str, str], list[Fit]]:
    """For each region and measure, a fit at each number of readers."""
    keys = [
        (region, name)
        for region in study.word_regions
        for name in measures
        if (region, name) in outcomes.sizes
    ]
    fits: dict[tuple[str, str], list[Fit]] = {key: [] for key in keys}
    with progress_bar("Simulating", total=experiments * len(squares), unit="experiment", delay=4) as bar:
        for square in squares:
            parts: dict[tuple[str, str], list[Fit]] = {key: [] for key in keys}
            for dealt in deals(study.design, square, experiments, outcomes.pool_shape, seed):
                for key in keys:
                    values = outcomes.outcomes[key].values(dealt)
                    parts[key].append(mixed_model.fit(values, square.blocks, study.design.weights))
                bar.update(len(dealt.trial))
            for key in keys:
                fits[key].append(Fit.joined(parts[key]))
    return fits


def _results(
    study: Study, outcomes: Outcomes, squares: list[Square], fits: dict[tuple[str, str], list[Fit]]
) -> tuple[pl.DataFrame, dict[tuple[str, str, str], Need]]:
    rows, needs = [], {}
    for place, effect in enumerate(study.design.effects):
        for (region, measure), own in fits.items():
            size, powers = outcomes.sizes[region, measure][place], {}
            for square, fit in zip(squares, own, strict=True):
                variances = Variances.of(fit, place, square.readers, square.items)
                powers[square.readers] = np.nan if np.isnan(size) else fit.is_significant()[:, place].mean()
                rows.append(
                    {
                        "condition": effect.name,
                        "baseline": effect.baseline,
                        "region": region,
                        "measure": measure,
                        "readers": square.readers,
                        "items": square.items,
                        "difference": size,
                        "standard_error": fit.standard_error()[place],
                        "power": powers[square.readers],
                        "smallest_detectable": variances.smallest_detectable(),
                    }
                )
            if not np.isnan(size):
                needs[effect.name, region, measure] = need_of(size, variances, powers)
    return rounded(pl.DataFrame(rows)), needs
