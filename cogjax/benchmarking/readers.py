"""The simulated readers' part of the benchmark."""

from collections.abc import Sequence

import polars as pl

from cogjax.benchmarking.held_out import HeldOutCorpora
from cogjax.corpora.corpus import Corpus
from cogjax.estimators.base import ENCODER, LENGTH, TEXTBOOK
from cogjax.progress import progress_bar
from cogjax.readers.fitting import fit
from cogjax.readers.model import Readers
from cogjax.readers.recordings import Recording, texts_of
from cogjax.readers.scoring import score


def final_readers(held_out: HeldOutCorpora) -> Readers | None:
    """None without fixations. They learn from predictions for unseen texts, as they will be given such."""
    corpora = _with_fixations(held_out.training)
    return fit([Recording.of(own, held_out.words(own, without=own)) for own in corpora]) if corpora else None


def score_readers(held_out: HeldOutCorpora, final: Readers) -> pl.DataFrame:
    """Each corpus with fixations, by readers and word models that saw none of it."""
    corpora, tables = _with_fixations(held_out.corpora), []
    for corpus in progress_bar("Simulating", iterable=corpora, unit="corpus", delay=2):
        others = [other for other in _with_fixations(held_out.training) if other is not corpus]
        trained_on = [Recording.of(other, held_out.words(other, without=corpus)) for other in others]
        readers = fit(trained_on) if corpus.name in final.corpora else final
        words = {
            name: held_out.words(corpus, without=corpus, design=name) for name in (ENCODER, TEXTBOOK, LENGTH)
        }
        rivals = {name: texts_of(corpus, table).words for name, table in words.items()}
        tables.append(score(readers, Recording.of(corpus, words[ENCODER]), rivals, trained_on))
    return pl.concat(tables).with_columns(pl.col("value").fill_nan(None).round(6))


def _with_fixations(corpora: Sequence[Corpus]) -> list[Corpus]:
    return [corpus for corpus in corpora if corpus.fixations is not None]
