"""Features of a corpus's sentences. GECO's and MECO's structural ones are the authors' published values."""

import polars as pl

from cogjax.corpora import geco, sample
from cogjax.corpora.alignment import letters
from cogjax.corpora.corpus import Corpus
from cogjax.corpora.sources import fetch, sources
from cogjax.features.table import feature_table
from cogjax.features.trees import parse_trees
from cogjax_schemas.names import SENTENCE_KEY, STRUCTURAL_FEATURES
from cogjax_schemas.tables import Features
from cogjax_schemas.validation import validate

PROFILING_UD_NAMES = {
    "lexical_density": "lexical_density",
    "avg_max_depth": "tree_depth",
    "avg_links_len": "mean_link_length",
    "max_links_len": "max_link_length",
    "verbal_head_per_sent": "verbal_heads",
}


def corpus_features(corpus: Corpus) -> pl.DataFrame:
    """The sentence key and the nine features, in the corpus's order."""
    sentences = corpus.sentences
    lines = sample.conllu_lines() if corpus.name in sample.NAMES else []
    trees = {tree.text: tree for tree in parse_trees(lines, "The sample")}
    rows = sentences.select("text", "language").iter_rows()
    table = sentences.select(SENTENCE_KEY).hstack(
        feature_table((text, language, trees.get(text)) for text, language in rows)
    )
    if corpus.name in ("geco", "meco"):
        published = _geco_profiles() if corpus.name == "geco" else _meco_profiles(sentences)
        table = table.update(published.cast(dict.fromkeys(STRUCTURAL_FEATURES, pl.Float64)), on=SENTENCE_KEY)
    elif supplied := [name for name in STRUCTURAL_FEATURES if name in sentences.columns]:
        table = table.with_columns(sentences.select(supplied))
    reason = pl.col("missing_reason")
    without_tree = reason.str.replace("(; )?no tree", "").replace("", None)
    table = table.with_columns(pl.when(pl.col("tree_depth").is_null()).then(reason).otherwise(without_tree))
    return validate(Features, table, f"The features of {corpus.name}")


def _geco_profiles() -> pl.DataFrame:
    return pl.concat(
        geco.read_table(part)
        .select("text_id", "sentence_id", language=pl.lit("en"))
        .hstack(geco.read_table(f"{part}_profile").select(*PROFILING_UD_NAMES).rename(PROFILING_UD_NAMES))
        for part in ("train", "test")
    )


def _meco_profiles(sentences: pl.DataFrame) -> pl.DataFrame:
    parts = []
    for language in sentences["language"].unique():
        if (name := f"meco/authors/{language}.tsv") in sources():
            table = pl.read_csv(fetch(name), separator="\t", infer_schema=False).rename(PROFILING_UD_NAMES)
            parts.append(table.select("text", *STRUCTURAL_FEATURES, language=pl.lit(language)))
    content = pl.col("text").map_elements(letters, pl.String)
    matched = sentences.with_columns(content).join(
        pl.concat(parts).with_columns(content), ["language", "text"]
    )
    return matched.select(*SENTENCE_KEY, *STRUCTURAL_FEATURES)
