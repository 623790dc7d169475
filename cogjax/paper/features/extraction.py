"""`cogjax features`: the features of a user's own sentences."""

from pathlib import Path
from typing import Unpack

import polars as pl

from cogjax.paper.features.parser import parse_sentences
from cogjax.paper.features.table import feature_table
from cogjax.paper.features.trees import Tree, read_trees
from cogjax.tables.options import ReadOptions
from cogjax.tables.stimuli import Stimuli, StimulusSource, refuse_clashes
from cogjax.text.languages import language_code
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import FEATURES


def extract_features(
    source: StimulusSource,
    language: str | None = None,
    *,
    udpipe_model: str | Path | None = None,
    split: bool = False,
    **read_options: Unpack[ReadOptions],
) -> pl.DataFrame:
    """The input's columns and the nine features, for a .conllu file or anything that `predict` reads."""
    trees: list[Tree | None]
    if isinstance(source, str | Path) and Path(source).suffix.lower() in (".conllu", ".conll"):
        trees = [*(parsed := read_trees(Path(source)))]
        texts = [tree.text for tree in parsed]
        languages = [language and language_code(language)] * len(trees)
        ids = [tree.metadata.get("sent_id") for tree in parsed]
        rows = pl.DataFrame({"sent_id": ids, "text": texts}, {"sent_id": pl.String, "text": pl.String})
    else:
        rows, sentences, links = Stimuli(source, language, split=split, **read_options).whole()
        if links is not None:  # a sentence has no row of its own in a table of words
            rows = sentences.select("text_id", "text")
        texts, languages = sentences["text"].to_list(), sentences["language"].to_list()
        trees = parse_sentences(texts, Path(udpipe_model)) if udpipe_model else [None] * len(texts)
    if any(text and not code for text, code in zip(texts, languages, strict=True)):
        raise CogjaxError("Word frequencies depend on the language. Pass --lang, or add a language column.")
    refuse_clashes(rows, [*FEATURES, "missing_reason"])
    return rows.hstack(feature_table(zip(texts, [code or "" for code in languages], trees, strict=True)))
