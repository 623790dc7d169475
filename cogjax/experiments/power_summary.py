"""A power analysis for a person: tables for the critical regions, and how many readers the study needs."""

from collections.abc import Callable, Iterator

import polars as pl

from cogjax.experiments.labels import SHOWN, SKIPS, region_label
from cogjax.experiments.mixed_model import ALPHA
from cogjax.experiments.power import Plan
from cogjax.experiments.regions import CRITICAL
from cogjax.experiments.sample_size import WANTED_POWER
from cogjax.experiments.summary import UNSEEN, Section, effect_title

_WANTED = f"{WANTED_POWER:.0%}"
_LEADING_MEASURE = "total_duration"


def power_sections(plan: Plan) -> Iterator[Section]:
    for region, rows in _critical_rows(plan).items():
        where = f"{region_label(region).lower()} region, by number of readers"
        powers = _by_readers(rows, lambda row: "–" if row["power"] is None else f"{row['power']:.0%}")
        firsts = rows.filter(readers=rows["readers"][0]).to_dicts()
        sizes = [SHOWN[row["measure"]].number(row["difference"], signed=True) for row in firsts]
        powers.insert_column(powers.columns.index("Measure") + 1, pl.Series("Size", sizes))
        yield Section(f"Power in the {where}", powers)
        errors = _by_readers(
            rows, lambda row: SHOWN[row["measure"]].number(row["standard_error"], extra_digits=1)
        )
        yield Section(f"Standard error in the {where}", errors)
        if plan.assumptions.uses_own_effects(plan.study.design):
            smallest = _by_readers(rows, lambda row: SHOWN[row["measure"]].number(row["smallest_detectable"]))
            yield Section(f"Smallest effect with {_WANTED} power in the {where}", smallest)


def power_notes(plan: Plan) -> Iterator[str]:
    study, assumptions = plan.study, plan.assumptions
    yield ""
    yield (
        f"From {plan.experiments:,} simulated experiments with {plan.table['items'][0]} items, tested at "
        f"p < {ALPHA} with random slopes for readers and items. {SKIPS[study.options.skips]}"
    )
    yield (
        f"Assumed: conditions with the same words share {assumptions.shared:.0%} of what the model misses "
        f"(--shared), and effects vary over readers by {assumptions.effect_spread:.0%} (--effect-spread)."
    )
    if plan.assumptions.uses_own_effects(plan.study.design):
        sizes = "Sizes that --effect does not give" if assumptions.sizes else "The sizes"
        yield (
            f"{sizes} are the model's own effects, which are about right for length and frequency and far "
            "too small for syntax. Give yours as in --effect total_duration=30."
        )
    if plan.table["difference"].has_nulls():
        yield UNSEEN
    yield ""
    regions = _critical_rows(plan)
    titles = {effect.name: effect_title(study, effect) for effect in study.design.effects}
    for rows in regions.values():
        for row in rows.filter(readers=rows["readers"].max()).drop_nulls("difference").to_dicts():
            is_given = (row["condition"], row["measure"]) in assumptions.sizes
            if is_given or (not assumptions.sizes and row["measure"] == _LEADING_MEASURE):
                where = f", {region_label(row['region']).lower()}" if len(regions) > 1 else ""
                yield f"{titles[row['condition']]}{where}: {_advice(plan, row)}"


def _critical_rows(plan: Plan) -> dict[str, pl.DataFrame]:
    rows = plan.table.filter(pl.col("region").str.starts_with(CRITICAL))
    return {region: own for (region,), own in rows.group_by("region", maintain_order=True)}


def _by_readers(rows: pl.DataFrame, cell: Callable[[dict], str]) -> pl.DataFrame:
    table = pl.DataFrame(
        {"Effect": name, "Measure": SHOWN[measure].label}
        | {str(row["readers"]): cell(row) for row in own.to_dicts()}
        for (name, measure), own in rows.group_by("condition", "measure", maintain_order=True)
    )
    return table if table["Effect"].n_unique() > 1 else table.drop("Effect")


def _advice(plan: Plan, row: dict) -> str:
    need, shown = plan.needs[row["condition"], row["region"], row["measure"]], SHOWN[row["measure"]]
    unit = {"%": " points", "ms": " ms"}.get(shown.unit, "")
    effect = f"{shown.number(row['difference'], signed=True)}{unit} in {shown.name.lower()}"
    if need.readers:
        return f"{need.readers:,} readers reach {_WANTED} power for {effect}, with {row['items']} items."
    remedy = f"; {need.items:,} items and {row['readers']:,} readers would" if need.items else ""
    return (
        f"no number of readers reaches {_WANTED} power for {effect} with {row['items']} items, where it "
        f"levels off near {min(need.highest_power, WANTED_POWER - 0.01):.0%}{remedy}."
    )
