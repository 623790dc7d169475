"""Telling which language a text is in, to keep models and word lists to their own."""

import functools
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cogjax.text.frequency import has_word_list, zipf
from cogjax.text.typography import folded
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_LIKELY = 0.9
_CERTAIN = 0.9999  # the identifier is overconfident on single sentences
_SAMPLE = 200  # sentences
_FEWEST_WORDS, _MOST_WORDS = 6, 300
_COMMONEST_ZIPF = 6.0  # about a hundred words of each language
_USUAL_SHARE_OF_COMMONEST = 0.2
_USUAL_ZIPF = 4.0  # running text in any language averages more
_CLEAR_ZIPF_LEAD = 0.8  # the lists of close relatives, such as Danish and Norwegian, differ by less


def likely_language(texts: pl.Series) -> str:
    """That of the texts taken together."""
    return _identifier().classify(" ".join(texts.head(_SAMPLE)))[0]


def plainly_other_language(texts: pl.Series, language: str) -> str | None:
    """The language that the texts are in, if it is beyond doubt not the given one.

    The identifier names it, and the word lists must agree. So names and nonwords are in no other language.
    """
    sample = texts.head(_SAMPLE).drop_nulls()
    words = folded(sample.str.extract_all(r"\S*\p{L}\S*").explode().drop_nulls().head(_MOST_WORDS))
    if len(words) < _FEWEST_WORDS:
        return None
    given = np.array([zipf(word, language) for word in words]) if has_word_list(language) else None
    if given is not None and np.mean(given >= _COMMONEST_ZIPF) >= _USUAL_SHARE_OF_COMMONEST:
        return None  # which spares most inputs the wait for the identifier
    other, chance = _identifier().classify(" ".join(sample))
    if other == language or not has_word_list(other):
        return None
    its_mean = np.mean([zipf(word, other) for word in words])
    if given is None:
        is_clear = language in _identifier().nb_classes and chance > _LIKELY
    else:
        is_clear = its_mean > given.mean() + _CLEAR_ZIPF_LEAD
    return other if is_clear and its_mean > _USUAL_ZIPF else None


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
