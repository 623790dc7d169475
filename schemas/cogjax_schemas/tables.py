"""Pandera contracts for the tables that cross module boundaries."""

from typing import Any

import pandera.polars as pa
import polars as pl

from cogjax_schemas import names
from cogjax_schemas.measures import MEASURES, Level


def _share() -> Any:
    return pa.Field(in_range={"min_value": 0, "max_value": 1}, nullable=True)


def _amount(nullable: bool = True) -> Any:
    # NaN and infinity both fail this range, whereas infinity would pass a lower bound alone.
    return pa.Field(in_range={"min_value": 0, "max_value": 1e9}, nullable=nullable)


def _level() -> Any:
    return pa.Field(isin=[level.value for level in Level])


class Table(pa.DataFrameModel):
    class Config:
        coerce = True


class SentenceKey(Table):
    language: str = pa.Field(str_matches=r"^[a-z]{2,3}$")
    text_id: str
    sentence_id: int


class Measures(Table):
    """Any subset of the measures that add up over words. Null means not recorded."""

    fixation_count: float | None = _amount()
    total_duration: float | None = _amount()
    first_pass_duration: float | None = _amount()
    regression_duration: float | None = _amount()


class WordMeasures(Measures):
    """Any subset of all measures. In one reader's row, a rate is 0 or 1."""

    first_fixation_duration: float | None = _amount()
    go_past_duration: float | None = _amount()
    skip_rate: float | None = _share()
    regression_rate: float | None = _share()
    first_pass_skip_rate: float | None = _share()


class ReportedValues(WordMeasures):
    """The numbers in a user's report, before they are summed or averaged."""

    selective_go_past_duration: float | None = _amount()


class ReportedFixations(Table):
    """The numbers in a user's report of fixations."""

    fixation_duration: float = _amount()
    fixation_number: float | None = _amount()


class Sentences(Measures, SentenceKey):
    """Means over readers."""

    text: str = pa.Field(str_contains=r"\S")
    text_order: float | None = pa.Field(in_range={"min_value": 1, "max_value": 1e9}, nullable=True)
    family: str | None = pa.Field(nullable=True)  # with text_id, names a text across corpora
    item: str | None = pa.Field(nullable=True)  # texts of one item are its wordings, and share a fold

    class Config:
        unique = list(names.SENTENCE_KEY)


class Readings(Measures, SentenceKey):
    """One reader's values for one sentence."""

    reader: str

    class Config:
        unique = ["reader", *names.SENTENCE_KEY]


class Words(WordMeasures, SentenceKey):
    """Means over readers for one word, with skips as 0."""

    word_id: int
    word: str
    surprisal: float | None = _amount()  # in bits, where the corpus was published with it

    class Config:
        unique = list(names.WORD_KEY)


class WordReadings(Words):
    reader: str

    class Config:
        unique = ["reader", *names.WORD_KEY]


class Fixations(SentenceKey):
    """Fixations on words, each reader's in the order of time."""

    reader: str
    word_id: int
    fixation_duration: float = _amount(nullable=False)


class Features(Table):
    """Null where a feature cannot be computed; `missing_reason` then says why."""

    sentence_length: float = _amount()
    word_length: float = _amount()
    word_frequency: float = _amount()
    low_frequency_words: float = _amount()
    lexical_density: float = pa.Field(in_range={"min_value": 0, "max_value": 1}, nullable=True)
    tree_depth: float = _amount()
    mean_link_length: float = _amount()
    max_link_length: float = _amount()
    verbal_heads: float = _amount()
    missing_reason: str = pa.Field(nullable=True)


class Finite(Table):
    @pa.dataframe_check(error="numbers are finite")
    def finite(cls, data: pa.PolarsData) -> pl.LazyFrame:  # noqa: N805
        return data.lazyframe.select(pl.all_horizontal(pl.col(pl.Float64).is_finite().fill_null(True)))


class Series(Finite):
    """What identifies one model's predictions of one measure."""

    model: str
    corpus: str
    level: str = _level()
    language: str
    measure: str = pa.Field(isin=list(MEASURES))
    condition: str = pa.Field(isin=names.CONDITIONS)
    fold: int = pa.Field(ge=0)
    comparable: bool  # false where the model and the corpus define the measure differently


class Predictions(Series):
    """`predicted` is in ms or counts. `relative` is the same value on the training labels' own scale.

    It is null where there is no one such scale: for words, and for a model of several groups of readers.
    """

    text_id: str
    sentence_id: int
    word_id: int = pa.Field(nullable=True)
    repeat: int = pa.Field(ge=0)
    predicted: float = _amount(nullable=False)
    relative: float = pa.Field(nullable=True)
    relative_to: str = pa.Field(isin=("deviation", "range"))


class Scores(Series):
    scaling: str = pa.Field(isin=names.SCALINGS)
    metric: str = pa.Field(isin=names.METRICS)
    value: float = pa.Field(nullable=True)

    class Config:
        unique = ["model", "corpus", "level", "language", "measure", "condition", "scaling", "fold", "metric"]


class Intervals(Finite):
    """Scores with 95% intervals, and the paired gain over the length baseline."""

    model: str
    corpus: str
    level: str = _level()
    language: str
    measure: str = pa.Field(isin=list(MEASURES))
    scaling: str = pa.Field(isin=names.SCALINGS)
    metric: str = pa.Field(isin=names.METRICS)
    value: float = pa.Field(nullable=True)
    low: float = pa.Field(nullable=True)
    high: float = pa.Field(nullable=True)
    gain: float = pa.Field(nullable=True)
    gain_low: float = pa.Field(nullable=True)
    gain_high: float = pa.Field(nullable=True)


class Ceilings(Finite):
    corpus: str
    level: str = _level()
    language: str
    measure: str = pa.Field(isin=list(MEASURES))
    readers: int = pa.Field(ge=2)
    ceiling: float = pa.Field(in_range={"min_value": 0, "max_value": 1})


class Correlations(Finite):
    corpus: str
    language: str
    measure: str = pa.Field(isin=list(MEASURES))
    values: str = pa.Field(isin=("true", "predicted"))
    feature: str = pa.Field(isin=names.FEATURES)
    spearman: float = pa.Field(in_range={"min_value": -1, "max_value": 1}, nullable=True)
    sentences: int = pa.Field(ge=1)


class Probes(Finite):
    encoder: str = pa.Field(isin=("pretrained", "finetuned"))
    language: str
    feature: str = pa.Field(isin=names.FEATURES)
    layer: int = pa.Field(ge=0)
    method: str
    fold: int = pa.Field(ge=0)
    r2: float = pa.Field(le=1, nullable=True)

    class Config:
        unique = ["encoder", "language", "feature", "layer", "method", "fold"]
