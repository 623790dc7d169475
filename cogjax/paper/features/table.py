"""All nine features as a table, with a reason for every gap."""

from collections.abc import Iterable

import polars as pl

from cogjax.paper.features import lexical
from cogjax.paper.features.structure import structural_features
from cogjax.paper.features.trees import Tree
from cogjax.text.frequency import has_word_list
from cogjax_schemas.names import FEATURES
from cogjax_schemas.tables import Features
from cogjax_schemas.validation import validate


def feature_table(sentences: Iterable[tuple[str | None, str, Tree | None]]) -> pl.DataFrame:
    """One row for each (text, language, tree)."""
    schema = dict.fromkeys(FEATURES, pl.Float64) | {"missing_reason": pl.String}
    table = pl.DataFrame([_features(*sentence) for sentence in sentences], schema)
    return validate(Features, table, "The feature table")


def _features(text: str | None, language: str, tree: Tree | None) -> dict[str, float | str | None]:
    values: dict[str, float] = {}
    reasons = []
    words = lexical.spaced_words(text or "")
    if words is None and tree:
        words = [word.form for word in tree.words if word.part_of_speech != "PUNCT"]
    if not words:
        reasons.append("no spaces between words, and no tokens" if words is None else "no text")
    else:
        values |= lexical.length_features(words)
        if not has_word_list(language):
            reasons.append(f"no word list for {language}")
        elif frequencies := lexical.frequency_features(words, language):
            values |= frequencies
        else:
            reasons.append("only punctuation")
    if tree and tree.words[0].head is not None and any(word.part_of_speech != "_" for word in tree.words):
        values |= structural_features([tree])
    else:
        reasons.append("no tree")
    return {**values, "missing_reason": "; ".join(reasons) or None}
