"""Prints the tables of docs/effects.md: classic effects as `cogjax contrast` predicts them.

The syntactic items and their recorded effects are those of Huang et al. (2024). No model learns from them.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import rdata

import cogjax
from cogjax.corpora.sources import fetch
from cogjax.experiments.command import compare
from cogjax.experiments.differences import mean_differences
from cogjax.experiments.items import read_items
from cogjax.files.reading import from_pandas
from cogjax.prediction.options import Options
from cogjax_schemas.measures import Level
from cogjax_schemas.names import DEFAULT_LANGUAGE_MODEL

_ITEMS = Path(__file__).with_name("items")
_COLUMNS = {"Gaze": "first_pass_duration", "Total": "total_duration", "Total, three words": "three_words"}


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


def effect_rows(options: Options, run: str | None) -> Iterator[list[str]]:
    for effect in (*model_written(), *syntactic()):
        rows = predicted(effect, options, run)
        bits = f"{rows['surprisal']['difference']:z.1f}" if "surprisal" in rows else "–"
        cells = [
            "{difference:z.0f} ({low:z.0f} to {high:z.0f})".format(**rows[name]) for name in _COLUMNS.values()
        ]
        yield [effect.name, str(rows["three_words"]["items"]), bits, *cells, effect.recorded]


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
    options = Options(lm=arguments.lm, skips=arguments.skips)
    header = ["Effect", "Items", "Bits", *_COLUMNS, "Self-paced: word; three words"]
    print_table(header, effect_rows(options, arguments.run))
    print_table(["Duration", "Per character", "Per Zipf unit", "Per bit"], slopes_on_ucl(arguments.run))


if __name__ == "__main__":
    main()
