"""Keeping an English language model to English text."""

import functools
from typing import TYPE_CHECKING

import polars as pl

from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_CERTAIN = 0.9999  # the identifier is overconfident on single sentences
_SAMPLE = 200  # sentences


def likely_language(texts: pl.Series) -> str:
    """That of the texts taken together."""
    return _identifier().classify(" ".join(texts.head(_SAMPLE)))[0]


def check_english(sentences: pl.DataFrame, source: str, model: str) -> None:
    """Sentences without a `language` must look English, together and each on its own."""
    refusal = f"{model} knows only English"
    if (others := sentences.filter(pl.col("language") != "en")).height:
        raise CogjaxError(
            f"{source}, row {others[ROW][0]} is in {others['language'][0]}, and {refusal}. "
            "Name a model of that language with --lm, or bring your own surprisal column."
        )
    unknown = sentences.filter(pl.col("language").is_null()).unique("text", keep="first", maintain_order=True)
    remedy = "If the text is English, pass --lang en."
    if unknown.height and (language := likely_language(unknown["text"])) != "en":
        raise CogjaxError(f"{source} looks like {language}, and {refusal}. {remedy}")
    for row, text in unknown[ROW, "text"].iter_rows():
        language, chance = _identifier().classify(text)
        if language != "en" and chance > _CERTAIN:
            raise CogjaxError(f"{source}, row {row} looks like {language}, and {refusal}. {remedy}")


@functools.cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
