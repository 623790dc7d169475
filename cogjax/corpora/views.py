"""Corpora derived from another's words, so that the one scorer can score those too."""

import polars as pl

from cogjax.corpora.corpus import Corpus, word_sums
from cogjax_schemas.measures import SENTENCE_MEASURES, Level
from cogjax_schemas.names import SENTENCE_KEY


def names(corpus: str) -> tuple[str, str]:
    return f"{corpus}_word_sum", f"{corpus}_words"


def word_sum_view(corpus: Corpus) -> Corpus | None:
    """First-pass duration by GECO's definition, for a corpus that has another and has gaze durations."""
    words = corpus.table(Level.WORD)
    if corpus.definition == "word_sum" or "first_pass_duration" not in words.columns:
        return None
    sums = word_sums(words.select(*SENTENCE_KEY, "first_pass_duration"), SENTENCE_KEY)
    sentences = corpus.sentences.select(*SENTENCE_KEY, "text").join(sums, SENTENCE_KEY, maintain_order="left")
    return (
        Corpus(names(corpus.name)[0], "word_sum", sentences) if sums["first_pass_duration"].count() else None
    )


def word_view(corpus: Corpus) -> Corpus | None:
    """Every word in the place of a sentence."""
    words = corpus.table(Level.WORD)
    measures = [name for name in SENTENCE_MEASURES if name in words.columns and words[name].count()]
    sentences = words.select(
        "language", "text_id", *measures, sentence_id=pl.int_range(pl.len()), text="word"
    )
    return Corpus(names(corpus.name)[1], "word_sum", sentences) if measures else None
