"""Prints the table of docs/effects.md: classic effects as `cogjax contrast` predicts them.

The syntactic items and their recorded effects are those of Huang et al. (2024). No model learns from them.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl
import rdata

from cogjax.contrasts.command import compare
from cogjax.contrasts.differences import mean_differences
from cogjax.contrasts.items import read_items
from cogjax.corpora.sources import fetch
from cogjax.files.reading import from_pandas
from cogjax.prediction.options import Options

_ITEMS = Path(__file__).with_name("items")


class Effect(NamedTuple):
    name: str
    items: pl.DataFrame
    hard: str
    easy: str
    recorded: str = "–"


def model_written() -> Iterator[Effect]:
    for name, file, hard, easy in [
        ("Word length", "length", "long", "short"),
        ("Word frequency", "frequency", "rare", "frequent"),
        ("Predictability", "predictability", "unpredictable", "predictable"),
        ("Plausibility: impossible", "plausibility", "anomalous", "plausible"),
        ("Plausibility: unlikely", "plausibility", "implausible", "plausible"),
        ("Reflexive of the wrong gender", "gender", "mismatch", "match"),
    ]:
        yield Effect(name, pl.read_csv(_ITEMS / f"{file}.csv"), hard, easy)


def syntactic() -> Iterator[Effect]:
    garden_path = ("ClassicGP", pl.col("disambPosition_0idx"))
    for name, (file, position), hard, easy, coefficient in [
        ("Garden path: reduced relative", garden_path, "MVRR_AMB", "MVRR_UAMB", "GPE_MVRR"),
        ("Garden path: NP/Z", garden_path, "NPZ_AMB", "NPZ_UAMB", "GPE_NPZ"),
        ("Garden path: NP/S", garden_path, "NPS_AMB", "NPS_UAMB", "GPE_NPS"),
        ("Agreement error", ("Agreement", pl.col("disambPosition") - 1), "UNAGREE", "AGREE", "Agr"),
        ("Object relative", ("RelativeClause", pl.col("targetPosition") - 1), "RC_Obj", "RC_Subj", "RC"),
    ]:
        table = pl.read_csv(fetch(f"sap/items_{file}.pivot.csv"))
        texts = [_bracketed(text, place) for text, place in table.select("Sentence", position).rows()]
        items = table.select("item", "condition", text=pl.Series(texts))
        yield Effect(name, items, hard, easy, _recorded(file, coefficient))


def _bracketed(text: str, place: int) -> str:
    words = text.split()
    words[place] = f"[{words[place]}]"
    return " ".join(words)


def _recorded(file: str, coefficient: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # about R's classes
        effects = from_pandas(rdata.read_rds(fetch(f"sap/effects_{file}.rds")))
    per_word = effects.filter(coef=coefficient).group_by("ROI").agg(pl.col("mean").mean()).sort("ROI")["mean"]
    return f"{per_word[0]:.0f}; {per_word.sum():.0f}"


def predicted(effect: Effect, options: Options, run: str | None = None) -> dict[str, dict]:
    """The rows of differences for gaze and total duration, the total over three words, and surprisal."""
    items = effect.items.filter(pl.col("condition").is_in([effect.hard, effect.easy]))
    result = compare(read_items(items, "en", None, None), effect.easy, options, run=run)
    rows = {row["measure"]: row for row in result.differences.filter(region="critical").to_dicts()}
    totals = result.items.filter(pl.col("region") != "sentence", measure="total_duration")
    sums = totals.group_by("item", "condition", "baseline", "measure").agg(pl.col("difference").sum())
    rows["three_words"] = mean_differences(sums.with_columns(region=pl.lit("both"))).row(0, named=True)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", help="in place of the shipped model")
    parser.add_argument("--lm", default="auto")
    parser.add_argument("--skips", default="zero")
    arguments = parser.parse_args()
    options = Options(lm=arguments.lm, skips=arguments.skips)
    columns = {
        "Gaze": "first_pass_duration",
        "Go-past": "go_past_duration",
        "Total": "total_duration",
        "Total, three words": "three_words",
    }
    header = ["Effect", "Items", "Surprisal", *columns, "Recorded: word; three words"]
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for effect in (*model_written(), *syntactic()):
        rows = predicted(effect, options, arguments.run)
        bits = f"{rows['surprisal']['difference']:z.1f}" if "surprisal" in rows else "–"
        cells = [
            "{difference:z.0f} ({low:z.0f} to {high:z.0f})".format(**rows[name]) for name in columns.values()
        ]
        print(
            f"| {effect.name} | {rows['three_words']['items']} | {bits} | {' | '.join(cells)} | {effect.recorded} |"
        )


if __name__ == "__main__":
    main()
