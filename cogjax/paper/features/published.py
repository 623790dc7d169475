"""Features of a corpus's sentences. Structural ones are the published values, where there are any."""

import polars as pl

from cogjax.corpora import sample
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.registry import PUBLIC
from cogjax.paper.features.table import feature_table
from cogjax.paper.features.trees import parse_trees
from cogjax_schemas.names import SENTENCE_KEY, STRUCTURAL_FEATURES
from cogjax_schemas.tables import Features
from cogjax_schemas.validation import validate


def corpus_features(corpus: Corpus) -> pl.DataFrame:
    """The sentence key and the nine features, in the corpus's order."""
    sentences = corpus.sentences
    lines = sample.trees_of(corpus)
    trees = {tree.text: tree for tree in parse_trees(lines, "The sample")}
    rows = sentences.select("text", "language").iter_rows()
    table = sentences.select(SENTENCE_KEY).hstack(
        feature_table((text, language, trees.get(text)) for text, language in rows)
    )
    entry = PUBLIC.get(corpus.name)
    if entry and entry.structural_features:
        published = entry.structural_features(sentences)
        table = table.update(published.cast(dict.fromkeys(STRUCTURAL_FEATURES, pl.Float64)), on=SENTENCE_KEY)
    elif supplied := [name for name in STRUCTURAL_FEATURES if name in sentences.columns]:
        table = table.with_columns(sentences.select(supplied))
    reason = pl.col("missing_reason")
    without_tree = reason.str.replace("(; )?no tree", "").replace("", None)
    table = table.with_columns(pl.when(pl.col("tree_depth").is_null()).then(reason).otherwise(without_tree))
    return validate(Features, table, f"The features of {corpus.name}")
