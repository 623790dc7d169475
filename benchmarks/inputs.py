"""Texts to time, made from the PUD treebanks. No model of cogjax has learned from those."""

import functools
import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from cogjax.corpora.sources import fetch
from cogjax.text.words import with_words

LANGUAGES = ("en", "fi", "tr", "ko", "zh")


@functools.cache
def pud() -> pl.DataFrame:
    """`text`, `language` and `words` of 1,000 sentences in each language, in a shuffled order."""
    rows = [
        (text, code)
        for code in LANGUAGES
        for text in re.findall(r"# text = (.*)", fetch(f"pud/{code}_pud-ud-test.conllu").read_text("utf-8"))
    ]
    sentences = with_words(pl.DataFrame(rows, ["text", "language"], orient="row"))
    return sentences[np.random.default_rng(0).permutation(sentences.height)]


def english() -> pl.DataFrame:
    return pud().filter(language="en")


def drawn(words: int, languages: Sequence[str]) -> pl.DataFrame:
    """Sentences of 20 words drawn at random. None repeats, which would spare cogjax the work."""
    random, rows = np.random.default_rng(words), []
    for code in languages:
        pool = np.array([word for own in pud().filter(language=code)["words"] for word in own], object)
        space = "" if code == "zh" else " "
        rows += [(space.join(own), code) for own in random.choice(pool, (words // 20 // len(languages), 20))]
    return pl.DataFrame(rows, ["text", "language"], orient="row")


def report(sentences: pl.DataFrame, readers: int) -> pl.DataFrame:
    """A Data Viewer report of simulated readers, with five of the sentences to a trial."""
    words = sentences.select(trial=pl.int_range(pl.len()) // 5 + 1, word=pl.col("text").str.split(" "))
    words = pl.DataFrame({"reader": range(readers)}).join(words.explode("word"), how="cross")
    fixations = np.random.default_rng(0).poisson(0.2 * words["word"].str.len_chars().to_numpy())
    return words.sort("reader", "trial", maintain_order=True).select(
        RECORDING_SESSION_LABEL="reader",
        TRIAL_INDEX="trial",
        IA_ID=pl.int_range(1, pl.len() + 1).over("reader", "trial"),
        IA_LABEL="word",
        IA_DWELL_TIME=fixations * 220,
        IA_FIXATION_COUNT=fixations,
    )


def items(count: int) -> pl.DataFrame:
    """For `contrast`. The region is a sentence's fourth word, or its fifth put in that place."""
    rows = [
        (item, condition, " ".join([*words[:3], f"[{words[place]}]", *words[5:]]))
        for item, words in enumerate(_plain_english()["words"].head(count).to_list())
        for condition, place in (("fourth", 3), ("fifth", 4))
    ]
    return pl.DataFrame(rows, ["item", "condition", "text"], orient="row")


def _plain_english() -> pl.DataFrame:
    return english().filter(pl.col("words").list.len() > 8, ~pl.col("text").str.contains(r"[\[\]]"))
