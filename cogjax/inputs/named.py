"""The named inputs of a word's cost, as expressions over its facts. Recipes choose among their groups.

Stored models name their inputs, so an input keeps its meaning once it has been released.
"""

import functools
import math
from collections.abc import Iterable

import polars as pl

from cogjax.inputs.facts import Fact

_TYPICAL_LOG_ORDER = math.lgamma(13) / 12  # over MECO's twelve texts; an unknown order counts as this
_SHORT_WORD, _COMMON_ZIPF = 4, 5.5  # shorter or commoner words gain nothing from being repeated
_PASSAGE_SENTENCES = 8  # the last sentence of a shorter text is less of an ending

_characters, _width, _subwords = pl.col("characters"), pl.col("width"), pl.col("subwords")
_zipf, _frequency = pl.col("listed_zipf"), pl.col("zipf")
_log_probability, _closes = pl.col("log_probability"), pl.col("closes")
_surprisal, _is_new = pl.col("surprisal"), pl.col("is_new")
_position, _length = pl.col("position"), pl.col("sentence_length")
_shortness = (-_width / 3).exp()
_share = 1 / _length  # sums to 1 over a sentence, as an intercept would
_progress = _position / _length
_first, _last = _position == 0, _position == _length - 1
_earlier_sentences, _earlier_words = pl.col("earlier_sentences"), pl.col("earlier_words")
_opens_text, _ends_text = _earlier_sentences == 0, _earlier_sentences == pl.col("text_length") - 1
_text_progress = _earlier_sentences / (pl.col("text_length") - 1).clip(1)
_passage_share = (pl.col("text_length") - 1).clip(0, _PASSAGE_SENTENCES) / _PASSAGE_SENTENCES


def _before(fact: pl.Expr, words: int = 1) -> pl.Expr:
    return pl.when(_position >= words).then(fact.shift(words)).otherwise(0)


def _after(fact: pl.Expr) -> pl.Expr:
    return pl.when(pl.col("has_next") > 0).then(fact.shift(-1)).otherwise(0)


GROUPS: dict[str, dict[str, pl.Expr]] = {
    "length": {
        "sentence": _share,
        "word": pl.lit(1),
        "characters": _characters,
        "subwords": _subwords,
    },
    "shape": {
        "first": _first,
        "last": _last,
        "characters_if_last": _characters * _last,
        "characters_by_progress": _characters * _progress,
        "log_characters": _characters.log(),
        "marks": pl.col("marks"),
        "digits": pl.col("digits"),
        "characters_if_name": _characters * pl.col("capitalized") * ~_first,
        "previous_characters": _before(_characters),
        "next_characters": _after(_characters),
    },
    "letters": {
        "word": pl.lit(1),
        "characters": _characters,
        "subwords": _subwords,
        "log_characters": _characters.log(),
        "previous_characters": _before(_characters),
        "next_characters": _after(_characters),
    },
    "form": {
        "width": _width,
        "log_width": _width.log1p(),
        "log_subwords": _subwords.log1p(),
        "marks": pl.col("marks"),
        "digits": pl.col("digits"),
        "capitals": pl.col("capitals"),
        "name": pl.col("capitalized") * ~_first,
        "hyphenated": pl.col("hyphenated"),
        "only_marks": 1 - pl.col("readable"),
    },
    "neighbours": {
        "previous_width": _before(_width),
        "previous_log_width": _before(_width.log1p()),
        "previous_subwords": _before(_subwords),
        "second_previous_width": _before(_width, 2),
        "next_width": _after(_width),
        "next_log_width": _after(_width.log1p()),
    },
    "position": {
        "first": _first,
        "closes": _closes,
        "progress": _progress,
        "log_position": _position.log1p(),
        "width_by_progress": _width * _progress,
        "width_by_log_position": _width * _position.log1p(),
    },
    "frequency": {
        "zipf": _zipf,
        "zipf_squared": _zipf**2,
        "zipf_by_width": _zipf * _width,
        "previous_zipf": _before(_zipf),
        "second_previous_zipf": _before(_zipf, 2),
        "next_zipf": _after(_zipf),
    },
    # As the last group, but a word that a short list lacks is not taken for the rarest of all.
    "estimated_frequency": {
        "frequency": _frequency,
        "frequency_squared": _frequency**2,
        "frequency_by_width": _frequency * _width,
        "previous_frequency": _before(_frequency),
        "second_previous_frequency": _before(_frequency, 2),
        "next_frequency": _after(_frequency),
    },
    # Skipping falls off steeply with width, and a short word is less often skipped after a skipped one.
    "skipping": {
        "shortness": _shortness,
        "previous_shortness": _before(_shortness),
        "second_previous_shortness": _before(_shortness, 2),
        "shortness_by_previous": _shortness * _before(_shortness),
        "shortness_if_first": _shortness * _first,
    },
    "ending": {
        "next_closes": _after(_closes),
        "shortness_if_closing": _shortness * _closes,
        "frequency_if_closing": _frequency * _closes,
        "log_length_if_closing": _length.log() * _closes,
        "width_by_share": _width * _share,
    },
    "subword_frequency": {
        "log_probability": _log_probability,
        "previous_log_probability": _before(_log_probability),
    },
    "surprisal": {
        "surprisal": _surprisal,
        "previous_surprisal": _before(_surprisal),
    },
    # The effects of context that hold across corpora. The groups below fit one lab's way of showing texts.
    "discourse": {
        "characters_if_repeated": (_characters - _SHORT_WORD).clip(0) * (1 - _is_new),
        "rarity_if_repeated": (_COMMON_ZIPF - _zipf).clip(0) * (1 - _is_new),
        "characters_by_text_progress": _characters * _text_progress,
        "characters_ending_passage": _characters * _ends_text * _passage_share,
    },
    "novelty": {
        "new": _is_new,
        "characters_if_new": _characters * _is_new,
        "subwords_if_new": _subwords * _is_new,
    },
    "place": {
        "characters_in_first_sentence": _characters * _opens_text,
        "characters_in_last_sentence": _characters * _ends_text,
        "characters_by_text_progress": _characters * _text_progress,
    },
    "edges": {
        "first_sentence": _share * _opens_text,
        "last_sentence": _share * _ends_text,
    },
    "opening": {
        "opens_text": _earlier_words == 0,
        "characters_near_opening": _characters / (1 + _earlier_words),
        "characters_by_log_place": _characters * _earlier_words.log1p(),
    },
    "order": {
        "characters_by_order": _characters * (pl.col("text_order").log() - _TYPICAL_LOG_ORDER).fill_null(0),
    },
}
INPUTS = {name: expression for group in GROUPS.values() for name, expression in group.items()}

LENGTH = tuple(GROUPS["length"])
TEXTBOOK = (
    *("word", "first", "closes"),
    *("width", "frequency", "surprisal"),
    *("previous_width", "previous_frequency", "previous_surprisal"),
)
_COLUMNS_OF = {
    Fact.CONTEXT: {"is_new", "earlier_sentences", "earlier_words", "text_length", "text_order"},
    Fact.FREQUENCY: {"zipf", "listed_zipf"},
    Fact.SURPRISAL: {"surprisal"},
}


def inputs_of(groups: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for group in groups for name in GROUPS[group]))


@functools.cache
def needs(name: str) -> frozenset[Fact]:
    columns = set(INPUTS[name].meta.root_names())
    return frozenset(fact for fact, its_columns in _COLUMNS_OF.items() if columns & its_columns)


def facts_of(inputs: Iterable[str]) -> frozenset[Fact]:
    return frozenset().union(*map(needs, inputs))


def needs_encoder(name: str) -> bool:
    return not {"subwords", "log_probability"}.isdisjoint(INPUTS[name].meta.root_names())
