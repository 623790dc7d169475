"""Predictions in which a word's first pass depends on no word beyond the next one.

The encoder looks both ways, and some inputs count from the sentence's end. So a word's first-pass measures
come from its sentence cut after the next word, and read as the opening of a sentence that goes on.
"""

import dataclasses
from collections.abc import Iterator

import numpy as np
import polars as pl

from cogjax.inputs.named import INPUTS
from cogjax.inputs.reading import Part
from cogjax.model.spans import TooLongError
from cogjax.prediction.model import Model
from cogjax.prediction.options import Options
from cogjax.prediction.predictors import Way, WordCosts
from cogjax.progress import say
from cogjax.runs.folder import Run
from cogjax.tables.stimuli import Chunk
from cogjax.text.words import word_spans
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Measure
from cogjax_schemas.names import ROW

WORDS_TO_COME = 8  # after a cut, whatever really follows
_TELLS_OF_THE_END = {"sentence_length", "closes"}
_GAZE_WITHIN_TOTAL = {
    "first_pass_duration": "total_duration",
    "first_pass_duration_if_fixated": "total_duration_if_fixated",
}


def is_first_pass(measure: Measure) -> bool:
    """Whether to skip a word is also decided before reading on."""
    return measure.first_pass or measure.name == "skip_rate"


class _ReadsOpenings(WordCosts):
    """Takes the sentences that have `is_cut` for the openings of longer ones."""

    def read(self, sentences: pl.DataFrame, way: Way) -> Iterator[Part]:
        for part in super().read(sentences, way):
            is_cut = sentences["is_cut"].gather(part.sentences[part.sentence_of_words()])
            facts = part.facts.with_columns(
                sentence_length=pl.col("sentence_length") + WORDS_TO_COME * is_cut.cast(pl.Float64),
                closes=pl.when(is_cut).then(0.0).otherwise("closes"),
            )
            inputs = part.inputs.copy()
            for place, name in enumerate(self.inputs):
                if _TELLS_OF_THE_END & set(INPUTS[name].meta.root_names()):
                    column = facts.select(INPUTS[name].cast(pl.Float64).fill_null(0))
                    inputs[:, place] = column.to_series().to_numpy()
            yield dataclasses.replace(part, facts=facts, inputs=inputs)


class StepwiseModel(Model):
    """A model that reads as far as a reader has seen."""

    def __init__(self, run: Run, precision: str | None = None) -> None:
        super().__init__(run, None, precision)
        if not self.predictor.word_measures:
            raise CogjaxError(f"{run.path} has not learned words. Drop --run, or train with --recipe words.")
        self.predictor = _ReadsOpenings(run, self.predictor.folders, precision)

    def check(self, sentences: pl.DataFrame, source: str, options: Options) -> None:
        way = self._way(options)
        self.predictor.check(way)
        self._check(Chunk(sentences, sentences), source, way, self._layout(options, way, by_word=True))

    def words(
        self, sentences: pl.DataFrame, wanted: pl.DataFrame, source: str, options: Options
    ) -> pl.DataFrame:
        """Every word's measures and covariates. Only the `wanted` words get first-pass measures.

        `wanted` has each one's sentence as `row`, and its `position` there. Sentences with the same
        `text_id` are context for the language model.
        """
        sentences = self._with_surprisal(sentences, options).with_columns(is_cut=False)
        openings, places = _openings(sentences, wanted)
        both = pl.concat([sentences.select(openings.columns), openings])
        way = Way(lite=options.lite)
        fits = {code: population.fit_for(way.variant) for code, population in self._populations().items()}
        try:
            estimates = self.predictor.predict(both, way, fits)
        except TooLongError as error:
            raise CogjaxError(f"{source}, row {both[ROW][error.index]}: {error}") from None
        assert estimates.words is not None and estimates.facts is not None
        lengths = both["words"].list.len().to_numpy().astype(int)
        starts, count = np.cumsum(lengths) - lengths, lengths[: sentences.height].sum()
        targets, sources = (starts[rows] + wanted["position"].to_numpy() for rows in (wanted["row"], places))
        facts = estimates.facts.head(count).select(
            word_length="characters",
            word_frequency=pl.when(pl.col("readable") > 0).then("zipf"),
            surprisal="surprisal",
        )
        for note in self._notes():
            say(note)
        return self._joined(estimates.words, count, targets, sources).hstack(facts)

    def _with_surprisal(self, sentences: pl.DataFrame, options: Options) -> pl.DataFrame:
        """It looks only backwards, so one pass over each text serves all its openings."""
        words = word_spans(sentences)
        if language_model := self._way(options).language_model:
            words = words.hstack(language_model.source(in_context=True)(sentences, words))
        else:
            words = words.with_columns(surprisal=pl.lit(None, pl.Float64))
        return sentences.with_columns(
            words.group_by("sentence", maintain_order=True).agg("surprisal")["surprisal"]
        )

    def _joined(
        self, values: np.ndarray, count: int, targets: np.ndarray, sources: np.ndarray
    ) -> pl.DataFrame:
        """The first `count` rows are whole sentences. Their `targets` take a first pass from `sources`."""
        columns = {}
        for measure in self.predictor.word_measures:
            column = values[:, self.predictor.measures.index(measure)]
            columns[measure.name] = column[:count].copy()
            if is_first_pass(measure):
                columns[measure.name][:] = np.nan
                columns[measure.name][targets] = column[sources]
        for gaze, total in _GAZE_WITHIN_TOTAL.items():
            if gaze in columns and total in columns:
                columns[total] = np.fmax(columns[total], columns[gaze])
        return pl.DataFrame(columns).fill_nan(None)


def _openings(sentences: pl.DataFrame, wanted: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """The distinct cut sentences, and the row that each wanted word is read from once they follow the whole.

    A sentence's last word needs no cut.
    """
    length, position = pl.col("words").list.len().cast(pl.Int64), pl.col("position")
    whole_text = pl.col("text").over("text_id", mapping_strategy="join")
    rows = sentences.with_columns(
        first_word=length.cum_sum() - length,
        context=whole_text.list.head(pl.int_range(pl.len()).over("text_id")).list.join(" "),
    )[wanted["row"]]
    rows = rows.with_columns(position=wanted["position"], whole=wanted["row"])
    rows = rows.with_columns(is_cut=position + 1 < length, seen=pl.min_horizontal(position + 2, length))
    ends = word_spans(sentences)["end"].gather(rows["first_word"] + rows["seen"] - 1)
    rows = rows.with_columns(
        pl.col("text").str.head(pl.lit(ends)), pl.col("words", "surprisal").list.head("seen")
    )
    # Conditions that open alike share one opening, and so get the very same values.
    alike = ("is_cut", "language", "context", "text", "words")
    rows = rows.with_row_index("index").with_columns(original=pl.col("index").first().over(alike))
    is_new = pl.col("is_cut") & pl.col("original").is_first_distinct()
    place = sentences.height + (is_new.cum_sum().cast(pl.Int64) - 1).gather("original")
    places = rows.select(pl.when("is_cut").then(place).otherwise("whole")).to_series()
    return rows.filter(is_new).select(ROW, "language", "text", "words", "surprisal", "is_cut"), places
