"""The one rule against leaks: no model is scored on a sentence, or a family of texts, that it has seen."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
import scipy.sparse

from cogjax.corpora.corpus import Corpus
from cogjax.text.alignment import letters

_SHARED_CONTENT = 1 / 3  # of the shorter text's letters, beyond which two texts count as one


def marks(corpus: Corpus) -> pl.DataFrame:
    """For each sentence, checksums of its `content` and, if it has a family, of its `text` there.

    They reveal no text, so a model can carry those of all that it has seen.
    """
    sentences = corpus.sentences
    family = sentences.get_column("family", default=pl.Series([None] * sentences.height, dtype=pl.String))
    return pl.DataFrame(
        {
            "content": _checksums(letters(text) or text for text in sentences["text"]),
            "text": _checksums(family.str.to_lowercase() + "\n" + sentences["text_id"]),
        }
    )


def seen_marks(parts: Iterable[pl.DataFrame]) -> pl.Series:
    """All the marks in these tables, once each."""
    columns = [column for part in parts for column in part]
    return pl.concat(columns).drop_nulls().unique().sort().alias("seen")


def is_unseen(own_marks: pl.DataFrame, seen: pl.Series) -> np.ndarray:
    found = pl.any_horizontal(pl.all().is_in(seen.implode()).fill_null(False))
    return ~own_marks.select(found).to_series().to_numpy()


def text_groups(corpora: Sequence[Corpus]) -> list[list[str]]:
    """For each sentence of each corpus, the name of the group that a fold holds out whole.

    A text's translations share its id, and its other recordings share its content.
    """
    rows = pl.concat(_units(corpus) for corpus in corpora)
    rows = rows.with_columns(number=pl.struct("by_sentence", "unit").rank("dense").cast(pl.Int64) - 1)
    # Each corpus and language has its own version of a text.
    version = ("number", "corpus", "language")
    contents = rows.unique([*version, "content"]).with_columns(whole=pl.col("size").sum().over(version))
    pairs = contents.join(contents, "content", suffix="_other").filter(
        pl.col("number") < pl.col("number_other"), ~(pl.col("by_sentence") & pl.col("by_sentence_other"))
    )
    shared = pairs.group_by(*version, *(f"{name}_other" for name in version)).agg(
        share=pl.col("size").sum() / pl.min_horizontal("whole", "whole_other").first()
    )
    links = shared.filter(pl.col("share") >= _SHARED_CONTENT)
    count = rows["number"].n_unique()
    ends = (links["number"].to_numpy(), links["number_other"].to_numpy())
    graph = scipy.sparse.coo_array((np.ones(links.height), ends), shape=(count, count))
    component = scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
    rows = rows.with_columns(component=component[rows["number"].to_numpy()])
    rows = rows.with_columns(group=pl.col("unit").min().over("component"))
    return [rows.filter(corpus=corpus.name)["group"].to_list() for corpus in corpora]


def _units(corpus: Corpus) -> pl.DataFrame:
    by_sentence = corpus.split_unit == "sentence"
    return corpus.sentences.select(
        "language",
        corpus=pl.lit(corpus.name),
        by_sentence=by_sentence,
        unit="text"
        if by_sentence
        else pl.coalesce(pl.col("^item$"), "text_id"),  # an item has several wordings
        content=marks(corpus)["content"],
        size=pl.col("text").str.len_chars(),
    )


def _checksums(texts: Iterable[str | None]) -> pl.Series:
    digests = [text and int.from_bytes(hashlib.sha256(text.encode()).digest()[:7]) for text in texts]
    return pl.Series(digests, dtype=pl.Int64)
