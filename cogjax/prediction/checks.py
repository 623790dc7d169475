"""What would make a prediction wrong or weak, found before the first one is computed."""

import dataclasses
from collections.abc import Iterator, Mapping

import polars as pl

from cogjax.calibration.stored import Population
from cogjax.estimators.base import Estimator
from cogjax.inputs.facts import Fact, has_surprisal
from cogjax.inputs.surprisal import Surprisal
from cogjax.model.spans import TooLongError
from cogjax.prediction.options import Options
from cogjax.runs.models import StoredModels
from cogjax.text.frequency import has_word_list
from cogjax.text.identifying import check_english
from cogjax.text.word_table import WordTable
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

_MAYBE_TOO_LONG = 200  # characters; shorter sentences are not tokenized just to be checked


@dataclasses.dataclass
class Tally:
    """What an input lacks, which its user should be told once."""

    rows: int = 0
    blanks: int = 0
    languages: set[str | None] = dataclasses.field(default_factory=set)
    has_surprisal: bool = False

    def add(self, sentences: pl.DataFrame) -> None:
        self.rows += sentences.height
        self.blanks += sentences["text"].null_count()
        self.languages |= set(sentences.drop_nulls("text")["language"].unique())
        self.has_surprisal |= has_surprisal(sentences)

    def notes(
        self, estimator: Estimator, options: Options, populations: Mapping[str, Population]
    ) -> Iterator[str]:
        if self.blanks:
            yield f"Rows without text, and so without predictions: {self.blanks:,}."
        if Fact.FREQUENCY in estimator.facts:
            if None in self.languages and not options.lm:
                yield "No language was given, so word frequencies were not used. --lang adds them."
            if unlisted := sorted(code for code in self.languages if code and not has_word_list(code)):
                remedy = (
                    "Without --lite they are estimated."
                    if options.lite
                    else "They are estimated from subwords."
                )
                yield f"There is no list of word frequencies for {', '.join(unlisted)}. {remedy}"
        if self.has_surprisal and not all(own.has_surprisal for own in populations.values()):
            yield "The model was calibrated without surprisal. For an exact fit, calibrate with it too."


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
