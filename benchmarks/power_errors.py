"""Checks the standard errors of `cogjax power` against real readers, and prints the constants behind them.

Words of one length are paired as the two conditions of an item. Real readers are dealt into Latin squares of
24 such items, and the deviation of their differences is the real standard error. The model has seen nothing
of the corpus, or else only a pilot of 10 readers, who are dealt into no experiment.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import cogjax
from cogjax.benchmarking.command import score_held_out
from cogjax.benchmarking.outside import public_corpora
from cogjax.corpora.building import from_fixations
from cogjax.corpora.corpus import Corpus
from cogjax.estimators.recipes import RECIPES, SHIPPED_RECIPE
from cogjax.estimators.trainer import Trainer
from cogjax.experiments.misses import USUAL_MISSES, measure_misses, measures_by_reader
from cogjax.experiments.trials import counted
from cogjax.inputs.surprisal import Surprisal
from cogjax.model.pretrained import Pretrained
from cogjax.model.process import tune_process
from cogjax.prediction.options import Options
from cogjax_schemas.measures import Level
from cogjax_schemas.names import DEFAULT_LANGUAGE_MODEL, DEFAULT_MODEL, SENTENCE_KEY, WORD_KEY

CORPORA = ("psc", "ucl", "reading_brain")
_TIMES = ["first_fixation_duration", "first_pass_duration", "go_past_duration", "total_duration"]
_MEASURES = [*_TIMES, "first_pass_skip_rate", "regression_rate"]
_READERS, _ITEMS, _PILOT_READERS, _PAIRS, _EXPERIMENTS = 24, 24, 10, 300, 10_000


def paired_words(corpus: Corpus) -> pl.DataFrame:
    """A stimulus list, with each word's `row` in the corpus. The words are plain, and not near an end."""
    place = pl.int_range(pl.len()).over(SENTENCE_KEY)
    words = corpus.table(Level.WORD).select(*WORD_KEY, "word").with_row_index("row")
    words = words.with_columns(position=place + 1, text=pl.col("word").str.join(" ").over(SENTENCE_KEY))
    is_inside = place.is_between(2, pl.len().over(SENTENCE_KEY) - 3)
    words = words.filter(is_inside, pl.col("word").str.contains(r"^\p{L}\p{Ll}{3,11}$"))
    words = words.sample(fraction=1, shuffle=True, seed=0).with_columns(length=pl.col("word").str.len_chars())
    turn = pl.int_range(pl.len()).over("length")
    words = words.with_columns(
        item=pl.concat_str("length", turn // 2, separator=" "), condition=(turn % 2).cast(str)
    )
    words = words.filter(pl.col("text").n_unique().over("item") == 2)
    chosen = words["item"].unique().sort().sample(fraction=1, shuffle=True, seed=0).head(_PAIRS)
    pairs = words.filter(pl.col("item").is_in(chosen.to_list())).sort("item", "condition")
    return pairs.select("item", "condition", "text", "position", "row")


def real_error(values: np.ndarray) -> float:
    """`values` is (readers, pairs, 2). Which word of a pair is in which condition is left to chance."""
    random = np.random.default_rng(0)
    reader, pair = (
        np.argsort(random.random((_EXPERIMENTS, among)))[:, :count]
        for among, count in zip(values.shape, (_READERS, _ITEMS), strict=False)
    )
    condition = np.add.outer(np.arange(_READERS), np.arange(_ITEMS)) % 2
    word = condition ^ random.integers(2, size=(_EXPERIMENTS, 1, _ITEMS))
    trials = values[reader[:, :, None], pair[:, None, :], word]
    return float(np.std(np.nanmean(trials[:, condition == 1], 1) - np.nanmean(trials[:, condition == 0], 1)))


def errors(corpus: Corpus, pairs: pl.DataFrame, run: Path, options: dict[str, Any]) -> pl.DataFrame:
    """The real standard errors beside the simulated ones."""
    recorded = counted(measures_by_reader(corpus, corpus.table(Level.WORD).height), options["skips"])
    rows = pairs["row"].to_numpy().reshape(-1, 2)
    real = {name: real_error(recorded[name][:, rows]) for name in _MEASURES}
    language, effect = corpus.sentences["language"][0], dict.fromkeys(_MEASURES, 0)
    table = cogjax.power(
        pairs, "0", language, run=run, readers=_READERS, items=_ITEMS, effect=effect, as_is=True, **options
    )
    table = table.filter(region="critical").with_columns(real=pl.col("measure").replace_strict(real))
    return table.select("measure", "real", ratio=pl.col("standard_error") / pl.col("real"))


def pilot_and_rest(corpus: Corpus, seed: int) -> tuple[Corpus, Corpus]:
    assert corpus.fixations is not None and corpus.words is not None
    chosen = corpus.fixations["reader"].unique().sort().sample(_PILOT_READERS, seed=seed).to_list()
    in_pilot, words = pl.col("reader").is_in(chosen), corpus.words.select(*WORD_KEY, "word")
    return (
        from_fixations("pilot", corpus.fixations.filter(in_pilot), words),
        from_fixations("rest", corpus.fixations.filter(~in_pilot), words),
    )


def slope_spreads(corpus: Corpus) -> dict[str, float]:
    """The deviation of readers' slopes, less its noise, as a share of their mean. Averaged over the times."""
    words = cogjax.load().predict_words(corpus.texts, Options(lite=True))
    inputs = np.column_stack([np.ones(words.height), words["characters", "zipf"]])
    recorded, spreads = measures_by_reader(corpus, words.height), []
    for name in _TIMES:
        slopes, noise, means = [], [], np.nanmean(recorded[name], axis=0)
        for times in recorded[name]:
            known = ~np.isnan(times + inputs.sum(axis=1))
            inverse = np.linalg.inv(inputs[known].T @ inputs[known])
            slopes.append(inverse @ inputs[known].T @ times[known])
            noise.append(np.var((times - means)[known]) * np.diag(inverse))
        spreads.append(
            np.sqrt(np.var(slopes, 0, ddof=1) - np.mean(noise, 0))[1:] / np.abs(np.mean(slopes, 0))[1:]
        )
    return dict(zip(("length_slope", "frequency_slope"), np.mean(spreads, 0).round(2).tolist(), strict=True))


def constants_of(corpus: Corpus, run: Path, options: dict[str, Any]) -> dict[str, float]:
    misses = measure_misses(cogjax.load(run), corpus, Options(**options))
    return {name: miss.deviation for name, miss in misses.items()} | slope_spreads(corpus)


def print_table(table: pl.DataFrame) -> None:
    with pl.Config(
        tbl_rows=-1, tbl_cols=-1, tbl_formatting="MARKDOWN", float_precision=3, tbl_width_chars=200
    ):
        print(table, flush=True)


def held_out_run(folder: Path, name: str) -> Path:
    if not (run := folder / name).exists():
        language_model = Surprisal(DEFAULT_LANGUAGE_MODEL, "auto", cached=True)
        trainer = Trainer(
            RECIPES[SHIPPED_RECIPE], Pretrained(DEFAULT_MODEL), "auto", language_model=language_model
        )
        score_held_out(trainer, [corpus for corpus in public_corpora() if corpus.name != name], run, {})
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs", type=Path, default="runs/held_out", help="a model without each corpus; trained if absent"
    )
    parser.add_argument("--skips", default="zero")
    parser.add_argument("--pilots", type=int, default=1, help="how many to draw, one after another")
    parser.add_argument("--lite", action="store_true")
    arguments = parser.parse_args()
    tune_process()
    options, tables = {"skips": arguments.skips, "lite": arguments.lite, "lm": None}, []
    corpora = {name: cogjax.load_corpus(name) for name in CORPORA}
    runs = {name: held_out_run(arguments.runs, name) for name in CORPORA}
    constants = pl.DataFrame(constants_of(corpora[name], runs[name], options) for name in CORPORA)
    print_table(constants.transpose(include_header=True, header_name="constant", column_names=CORPORA))
    for place, (name, corpus) in enumerate(corpora.items()):
        # The usual misses come from these corpora, so each is scored with those of the other two.
        others = constants.with_row_index().filter(pl.col("index") != place)
        USUAL_MISSES.update(others.select(list(USUAL_MISSES)).mean().row(0, named=True))
        run = runs[name]
        pairs = paired_words(corpus)
        tables.append(errors(corpus, pairs, run, options).with_columns(case=pl.lit(name)))
        for seed in range(arguments.pilots):
            pilot, rest = pilot_and_rest(corpus, seed)
            with tempfile.TemporaryDirectory() as folder:
                cogjax.calibrate(pilot, run, out=(calibrated := Path(folder, "run")))
                found = errors(rest, pairs, calibrated, options)
            tables.append(found.with_columns(case=pl.lit(f"{name}, pilot {seed + 1}")))
    for values in ("real", "ratio"):
        print_table(
            pl.concat(tables)
            .rename({"case": values.title()})
            .pivot("measure", index=values.title(), values=values)
        )


if __name__ == "__main__":
    main()
