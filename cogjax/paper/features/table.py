"""All nine features as a table, with a reason for every gap."""

import statistics
from collections.abc import Iterable

import polars as pl

from cogjax.paper.features.structure import structural_features
from cogjax.paper.features.trees import Tree
from cogjax.text.frequency import has_word_list, zipf
from cogjax.text.words import is_unspaced, lacks_segmenter, with_words
from cogjax_schemas.names import FEATURES
from cogjax_schemas.tables import Features
from cogjax_schemas.validation import validate

_RARE_BELOW = 4  # on the Zipf scale


def feature_table(sentences: Iterable[tuple[str | None, str, Tree | None]]) -> pl.DataFrame:
    """One row for each (text, language, tree)."""
    texts, languages, trees = zip(*sentences, strict=True)
    table = pl.DataFrame({"text": texts, "language": languages}, {"text": pl.String, "language": pl.String})
    table = table.with_columns(pl.col("text").fill_null("").str.normalize("NFC"))
    text, language = pl.col("text"), pl.col("language")
    table = with_words(table).select(
        pl.when(~lacks_segmenter(text, language)).then("words"),
        language,
        unspaced=is_unspaced(text, language),
    )
    rows = []
    for (words, code, unspaced), tree in zip(table.rows(), trees, strict=True):
        if unspaced and tree:
            words = [word.form for word in tree.words if word.part_of_speech != "PUNCT"]
        rows.append(_features(words, code, tree))
    schema = dict.fromkeys(FEATURES, pl.Float64) | {"missing_reason": pl.String}
    return validate(Features, pl.DataFrame(rows, schema), "The feature table")


def _features(words: list[str] | None, language: str, tree: Tree | None) -> dict[str, float | str | None]:
    values: dict[str, float] = {}
    reasons = []
    if not words:
        reasons.append("no spaces between words, and no tokens" if words is None else "no text")
    else:
        values |= {"sentence_length": len(words), "word_length": statistics.fmean(map(len, words))}
        spelled = [word for word in words if any(map(str.isalnum, word))]  # a bare dash is not a rare word
        if not has_word_list(language):
            reasons.append(f"no word list for {language}")
        elif not spelled:
            reasons.append("only punctuation")
        else:
            frequencies = [zipf(word, language) for word in spelled]
            values["word_frequency"] = statistics.fmean(frequencies)
            values["low_frequency_words"] = sum(value < _RARE_BELOW for value in frequencies)
    if tree and tree.words[0].head is not None and any(word.part_of_speech != "_" for word in tree.words):
        values |= structural_features([tree])
    else:
        reasons.append("no tree")
    return {**values, "missing_reason": "; ".join(reasons) or None}
