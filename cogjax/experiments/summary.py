"""A contrast in a few lines for a person."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from cogjax.experiments.regions import CRITICAL, REGIONS
from cogjax_schemas.names import COVARIATES

_WORST = 3
_LONGEST_WORDS = 24  # characters


class Shown(NamedTuple):
    name: str
    unit: str
    digits: int

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


# From early measures to late ones, as papers report them.
SHOWN = {
    "skip_rate": Shown("Skip rate", "", 3),
    "first_fixation_duration": Shown("First fixation", "ms", 0),
    "first_pass_duration": Shown("Gaze duration", "ms", 0),
    "go_past_duration": Shown("Go-past duration", "ms", 0),
    "regression_rate": Shown("Regression rate", "", 3),
    "regression_duration": Shown("Regression duration", "ms", 0),
    "total_duration": Shown("Total duration", "ms", 0),
    "fixation_count": Shown("Fixation count", "", 2),
    "word_length": Shown("Length", "characters", 1),
    "word_frequency": Shown("Frequency", "Zipf", 2),
    "surprisal": Shown("Surprisal", "bits", 1),
}


class Summary(NamedTuple):
    title: str
    table: pl.DataFrame
    matching: list[str]


def summaries(differences: pl.DataFrame, items: pl.DataFrame) -> Iterator[Summary]:
    """One for each condition."""
    for (condition, baseline), own in differences.group_by("condition", "baseline", maintain_order=True):
        cells = {(row["measure"], row["region"]): _cell(row) for row in own.to_dicts()}
        rows = [
            [shown.label, *(cells.get((measure, region), "–") for region in REGIONS)]
            for measure, shown in SHOWN.items()
            if measure in own["measure"]
        ]
        header = ["Measure", *(region.capitalize() for region in REGIONS)]
        count = own["items"][0]
        scope = f"{count:,} items, with 95% intervals over items" if count > 1 else "1 item"
        critical = items.filter(condition=condition, region=CRITICAL)
        yield Summary(
            f"{condition} minus {baseline}, predicted for {scope}",
            pl.DataFrame(rows, header, orient="row"),
            list(_matching(own.filter(region=CRITICAL), critical)),
        )


def _signed(value: float, measure: str) -> str:
    digits = SHOWN[measure].digits
    return f"{value:+.{digits}f}" if round(value, digits) else f"{0:.{digits}f}"


def _cell(row: dict) -> str:
    if row["difference"] == row["low"] == row["high"] == 0:
        return "0"
    difference = _signed(row["difference"], row["measure"])
    if row["low"] is None:
        return difference
    low, high = (_signed(row[bound], row["measure"]).removeprefix("+") for bound in ("low", "high"))
    return f"{difference} ({low} to {high})"


def _matching(differences: pl.DataFrame, items: pl.DataFrame) -> Iterator[str]:
    for row in differences.filter(pl.col("measure").is_in(COVARIATES)).to_dicts():
        measure = row["measure"]
        name = f"{SHOWN[measure].name} of the critical region"
        unequal = items.filter(pl.col("difference") != 0, measure=measure)
        if unequal.is_empty():
            yield f"{name}: the same in every item."
            continue
        if row["low"] is None:
            verdict = "differs"
        else:
            verdict = "matched on average" if row["low"] <= 0 <= row["high"] else "NOT matched"
        worst = unequal.sort(pl.col("difference").abs(), descending=True, maintain_order=True).head(_WORST)
        yield f"{name}: {verdict}. Worst: {', '.join(map(_item, worst.to_dicts()))}."


def _item(row: dict) -> str:
    texts = dict.fromkeys([row["words"], row["baseline_words"]])
    words = " / ".join(text if len(text) <= _LONGEST_WORDS else f"{text[:_LONGEST_WORDS]}…" for text in texts)
    return f"item {row['item']} ({words}, {_signed(row['difference'], row['measure'])})"
