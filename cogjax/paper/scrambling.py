"""`cogjax scramble`: does the model use word order, and does it use the sentences at all?"""

import functools
from pathlib import Path

import numpy as np
import polars as pl
import regex

from cogjax.corpora.corpus import Corpus
from cogjax.evaluation.held_out import predict_altered
from cogjax.evaluation.results import update_scores
from cogjax.evaluation.scored_run import Chosen, FoldTables, ScoredRun
from cogjax.evaluation.scoring import shift_and_variance
from cogjax.files.writing import write_table
from cogjax.progress import progress_bar
from cogjax.runs import tables
from cogjax.runs.folder import Run
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level
from cogjax_schemas.names import DEFAULT_RUN

_PERMUTATIONS = 5


def scramble(
    run: str | Path = DEFAULT_RUN, shuffles: int = 3, *, model: str | Path | None = None
) -> pl.DataFrame:
    """Score the word-order and permuted-pairs controls, and return their changes in R².

    They run on the corpora that the run was evaluated on or, if there are none, on its held-out sentences.
    """
    if not 1 <= shuffles <= 100:
        raise CogjaxError(f"--shuffles takes 1 to 100, and not {shuffles}.")
    scored = ScoredRun(Run(run, model))
    with scored.run.writing():
        tables.discard_damaged_predictions(scored.run)
        for corpus in scored.other_corpora() or scored.training_corpora[1:] or scored.training_corpora:
            scored.fill("permuted", corpus, functools.partial(_permuted, scored, corpus))
            passes = [
                (condition, repeat)
                for repeat in range(shuffles)
                for condition in ("scrambled", "scrambled_inner")
            ]
            for condition, repeat in progress_bar(
                f"Scrambling {corpus.name}", iterable=passes, unit="shuffle"
            ):
                random = np.random.default_rng([scored.settings.seed, repeat])
                words = [
                    shuffled(own, random, keep_edges=condition == "scrambled_inner")
                    for own in corpus.texts["words"].to_list()
                ]
                texts = with_other_words(corpus.texts, words)
                labels = {"condition": pl.lit(condition), "repeat": pl.lit(repeat, pl.Int64)}
                scored.fill(
                    f"{condition}-{repeat}",
                    corpus,
                    functools.partial(_predict, scored, corpus, texts, labels),
                )
        changes = shift_and_variance(update_scores(scored, with_uncertainty=False))
        write_table(scored.run.path / "scramble.csv", changes)
        return changes


def shuffled(words: list[str], random: np.random.Generator, *, keep_edges: bool) -> list[str]:
    """With `keep_edges`, the first word and the final punctuation stay, so the result still looks whole."""
    if not keep_edges:
        return [words[place] for place in random.permutation(len(words))]
    text = " ".join(words)
    body = regex.sub(r"(?<=[^\p{P}\s])[\p{P}\s]+$", "", text)
    first, *rest = body.split(" ")
    moved = shuffled(rest, random, keep_edges=False)
    return (" ".join([first, *moved]) + text[len(body) :]).split(" ")


def with_other_words(texts: pl.DataFrame, words: list[list[str]]) -> pl.DataFrame:
    """Unspaced text stays unspaced."""
    table = texts.drop("surprisal", "word_id", strict=False).with_columns(words=pl.Series(words))
    spaced = pl.col("text").str.count_matches(r"\S+") == pl.col("words").list.len()
    joined = pl.when(spaced).then(pl.col("words").list.join(" ")).otherwise(pl.col("words").list.join(""))
    return table.with_columns(text=joined)


def _predict(
    scored: ScoredRun, corpus: Corpus, texts: pl.DataFrame, labels: dict[str, pl.Expr], chosen: Chosen
) -> FoldTables:
    for fold, parts in predict_altered(scored, corpus, texts, chosen):
        yield fold, (part.with_columns(**labels) for part in parts)


def _permuted(scored: ScoredRun, corpus: Corpus, chosen: Chosen) -> FoldTables:
    """Each sentence's labels are paired with the prediction for another sentence of its language."""
    for fold in chosen:
        path = tables.predictions_path(scored.run, corpus.name, "transfer", fold)
        if not path.exists():
            raise CogjaxError(
                f"Fold {fold} has not been scored. Run: cogjax evaluate --run {scored.run.path}"
            )
        stored = tables.stored_predictions(scored.run, corpus, path.name)
        normal = stored.filter(model="encoder", level=Level.SENTENCE.value).collect()
        random, parts = np.random.default_rng([scored.settings.seed, fold]), []
        for part in normal.partition_by("language", "measure"):
            for repeat in range(_PERMUTATIONS):
                cycle = random.permutation(part.height)
                swapped = part[np.roll(cycle, 1)].select("predicted", "relative")
                parts.append(part[cycle].with_columns(*swapped, repeat=pl.lit(repeat, pl.Int64)))
        if parts:
            yield fold, [pl.concat(parts).with_columns(condition=pl.lit("permuted"))]
