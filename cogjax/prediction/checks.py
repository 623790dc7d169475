"""What would make a prediction wrong, found before the first one is computed."""

import polars as pl

from cogjax.inputs.surprisal import Surprisal
from cogjax.model.spans import TooLongError
from cogjax.runs.models import StoredModels
from cogjax.text.identifying import check_english
from cogjax.text.word_table import WordTable
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

_MAYBE_TOO_LONG = 200  # characters; shorter sentences are not tokenized just to be checked


def check_language_model(sentences: pl.DataFrame, source: str, language_model: Surprisal) -> None:
    if "surprisal" in sentences.columns:
        raise CogjaxError(f"{source} has its own surprisal column. Drop --lm, or rename the column.")
    if language_model.model.is_english_only:
        check_english(sentences, source, language_model.model.name)


def check_lengths(sentences: pl.DataFrame, source: str, models: StoredModels) -> None:
    long = sentences.filter(pl.col("text").str.len_chars() > _MAYBE_TOO_LONG)
    if long.height:
        try:
            models.pretrained.tokenizer(WordTable.of(long).sentences["text"].to_list())
        except TooLongError as error:
            raise at_its_row(error, long, source) from None


def at_its_row(error: TooLongError, sentences: pl.DataFrame, source: str) -> CogjaxError:
    return CogjaxError(f"{source}, row {sentences[ROW][error.index]}: {error} --split does that.")
