"""Prints the tables of docs/effects.md: classic effects as `cogjax contrast` predicts them.

The syntactic items and their recorded effects are those of Huang et al. (2024). No model learns from them.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import rdata

import cogjax
from cogjax.corpora.sources import fetch
from cogjax.experiments.command import compare
from cogjax.experiments.differences import mean_difference
from cogjax.files.reading import from_pandas
from cogjax.model.process import tune_process
from cogjax_schemas.measures import Level
from cogjax_schemas.names import DEFAULT_LANGUAGE_MODEL

_ITEMS = Path(__file__).with_name("items")
_COLUMNS = {"Gaze": "first_pass_duration", "Total": "total_duration", "Total, three words": "three_words"}


class Effect(NamedTuple):
    name: str
    items: Path
    hard: str
    easy: str
    columns: dict[str, str] | None = None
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
        yield Effect(name, _ITEMS / f"{file}.csv", hard, easy)


def syntactic() -> Iterator[Effect]:
    garden_path = ("ClassicGP", {"position_from_0": "disambPosition_0idx"})
    agreement = ("Agreement", {"position": "disambPosition"})
    relative = ("RelativeClause", {"position": "targetPosition"})
    for name, (file, columns), hard, easy, coefficient in [
        ("Garden path: reduced relative", garden_path, "MVRR_AMB", "MVRR_UAMB", "GPE_MVRR"),
        ("Garden path: NP/Z", garden_path, "NPZ_AMB", "NPZ_UAMB", "GPE_NPZ"),
        ("Garden path: NP/S", garden_path, "NPS_AMB", "NPS_UAMB", "GPE_NPS"),
        ("Agreement error", agreement, "UNAGREE", "AGREE", "Agr"),
        ("Object relative", relative, "RC_Obj", "RC_Subj", "RC"),
    ]:
        items = fetch(f"sap/items_{file}.pivot.csv")
        yield Effect(name, items, hard, easy, columns, _recorded(file, coefficient))


def _recorded(file: str, coefficient: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # about R's classes
        effects = from_pandas(rdata.read_rds(fetch(f"sap/effects_{file}.rds")))
    per_word = effects.filter(coef=coefficient).group_by("ROI").agg(pl.col("mean").mean()).sort("ROI")["mean"]
    return f"{per_word[0]:.0f}; {per_word.sum():.0f}"


def predicted(effect: Effect, **options: Any) -> dict[str, dict]:
    """The critical word's rows of differences, by measure, and one for the total over three words."""
    where = [f"condition={effect.hard}", f"condition={effect.easy}"]
    result = compare(effect.items, effect.easy, "en", columns=effect.columns, where=where, **options)
    rows = {row["measure"]: row for row in result.differences.filter(region="critical").to_dicts()}
    totals = result.values["critical", "total_duration"] + result.values["spillover", "total_duration"]
    design = result.study.design
    difference, margin, _ = mean_difference(design, design.effects[0], totals)
    rows["three_words"] = {"difference": difference, "low": difference - margin, "high": difference + margin}
    return rows


def slopes_on_ucl(run: str | None) -> Iterator[list[str]]:
    """One regression, fitted to the recorded and to the predicted means of a corpus that is never learned."""
    corpus = cogjax.load_corpus("ucl")
    words = cogjax.load(run).predict(corpus.sentences["text"], "en", level="word", lm=DEFAULT_LANGUAGE_MODEL)
    recorded = corpus.table(Level.WORD)
    assert words["word"].equals(recorded["word"])
    covariates = ["word_length", "word_frequency", "surprisal"]
    is_inner = (pl.col("word_number") > 1) & (pl.col("word_number").shift(-1) > 1)
    design = words.select(
        *covariates, pl.col(covariates).shift().name.prefix("previous_"), intercept=is_inner
    )
    for name, measure in [("Gaze", "first_pass_duration"), ("Total", "total_duration")]:
        values = {"recorded": recorded[measure], "predicted": words[f"predicted_{measure}"]}
        rows = design.with_columns(**values).filter("intercept").drop_nulls().cast(pl.Float64)
        for kind in values:
            slopes = np.linalg.lstsq(rows[design.columns].to_numpy(), rows[kind].to_numpy())[0]
            yield [f"{name}, {kind}", *(f"{slope:z.1f}" for slope in slopes[: len(covariates)])]


def effect_rows(**options: Any) -> Iterator[list[str]]:
    for effect in (*model_written(), *syntactic()):
        rows = predicted(effect, **options)
        bits = f"{rows['surprisal']['difference']:z.1f}" if "surprisal" in rows else "–"
        cells = [
            "{difference:z.0f} ({low:z.0f} to {high:z.0f})".format(**rows[name]) for name in _COLUMNS.values()
        ]
        yield [effect.name, str(rows["total_duration"]["items"]), bits, *cells, effect.recorded]


def print_table(header: list[str], rows: Iterator[list[str]]) -> None:
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", help="in place of the shipped model")
    parser.add_argument("--lm", default="auto")
    parser.add_argument("--skips", default="zero")
    arguments = parser.parse_args()
    tune_process()
    header = ["Effect", "Items", "Bits", *_COLUMNS, "Self-paced: word; three words"]
    print_table(header, effect_rows(**vars(arguments)))
    print_table(["Duration", "Per character", "Per Zipf unit", "Per bit"], slopes_on_ucl(arguments.run))


if __name__ == "__main__":
    main()
