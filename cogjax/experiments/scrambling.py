"""`cogjax scramble`: does the model use word order, and does it use the sentences at all?"""

import functools
from pathlib import Path

import numpy as np
import polars as pl
import regex

from cogjax.corpora.corpus import Corpus
from cogjax.evaluation.scoring import shift_and_variance
from cogjax.experiments.results import update_scores
from cogjax.experiments.stage import Stage
from cogjax.files.writing import write_table
from cogjax.progress import progress_bar
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import DEFAULT_RUN

_PERMUTATIONS = 5


def scramble(run: str | Path = DEFAULT_RUN, shuffles: int = 3) -> pl.DataFrame:
    """Score the word-order and permuted-pairs controls, and return their changes in R².

    They run on the corpora that the run was evaluated on or, if there are none, on its held-out sentences.
    """
    if not 1 <= shuffles <= 100:
        raise CogjaxError(f"--shuffles takes 1 to 100, and not {shuffles}.")
    stage = Stage(Run(run))
    with stage.run.writing():
        corpora = stage.corpora()
        for corpus in corpora[1:] or corpora:
            stage.fill("permuted", corpus, functools.partial(_permuted, stage, corpus))
            passes = [
                (condition, repeat)
                for repeat in range(shuffles)
                for condition in ("scrambled", "scrambled_inner")
            ]
            for condition, repeat in progress_bar(
                f"Scrambling {corpus.name}", iterable=passes, unit="shuffle"
            ):
                random = np.random.default_rng([stage.settings.seed, repeat])
                texts = [
                    shuffled(text, random, condition == "scrambled_inner")
                    for text in corpus.sentences["text"]
                ]
                sentences = corpus.sentences.with_columns(text=pl.Series(texts))
                labels = {"condition": pl.lit(condition), "repeat": pl.lit(repeat, pl.Int64)}
                stage.fill(
                    f"{condition}-{repeat}",
                    corpus,
                    functools.partial(_predict, stage, corpus, sentences, labels),
                )
        changes = shift_and_variance(update_scores(stage.run, with_uncertainty=False))
        write_table(stage.run.path / "scramble.csv", changes)
        return changes


def shuffled(text: str, random: np.random.Generator, keep_edges: bool) -> str:
    """With `keep_edges`, the first word and the final punctuation stay, so the result still looks whole."""
    body = regex.sub(r"(?<=[^\p{P}\s])[\p{P}\s]+$", "", text) if keep_edges else text
    words = body.split()
    moved = words[keep_edges:]
    return (
        " ".join([*words[:keep_edges], *(moved[i] for i in random.permutation(len(moved)))])
        + text[len(body) :]
    )


def _predict(
    stage: Stage,
    corpus: Corpus,
    sentences: pl.DataFrame,
    labels: dict[str, pl.Expr],
    fold: int,
    chosen: np.ndarray,
) -> pl.DataFrame:
    values = stage.predictor.for_scoring(sentences, chosen, fold, corpus.name == stage.own.name)
    return stage.table({"encoder": values["encoder"]}, corpus, chosen, fold).with_columns(**labels)


def _permuted(stage: Stage, corpus: Corpus, fold: int, _: np.ndarray) -> pl.DataFrame:
    """Each sentence's labels are paired with the prediction for another sentence of its language."""
    path = tables.predictions_path(stage.run, corpus.name, "transfer", fold)
    if not path.exists():
        raise CogjaxError(f"Fold {fold} has not been scored. Run: cogjax evaluate --run {stage.run.path}")
    normal = pl.read_parquet(path, glob=False).filter(model="encoder", corpus=corpus.name)
    random, parts = np.random.default_rng([stage.settings.seed, fold]), []
    for part in normal.partition_by("language", "measure"):
        for repeat in range(_PERMUTATIONS):
            cycle = random.permutation(part.height)
            swapped = part[np.roll(cycle, 1)].select("predicted", "relative")
            parts.append(part[cycle].with_columns(*swapped, repeat=pl.lit(repeat, pl.Int64)))
    return pl.concat(parts).with_columns(condition=pl.lit("permuted"))
