"""`cogjax.load().predict(...)`."""

import functools
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from cogjax.calibration.bounds import FILE as BOUNDS_FILE
from cogjax.calibration.bounds import Bounds, bounds_from_json
from cogjax.calibration.stored import Calibration, Population
from cogjax.corpora.naming import is_simulated
from cogjax.files.atomic import read_json
from cogjax.inputs.surprisal import Surprisal
from cogjax.model.spans import TooLongError
from cogjax.prediction.options import Options
from cogjax.prediction.output import Layout
from cogjax.prediction.predictors import Estimates, Way, open_predictor
from cogjax.prediction.repeats import once_each
from cogjax.progress import progress_bar, say
from cogjax.runs.folder import SHIPPED, Run
from cogjax.tables.stimuli import Chunk, Stimuli, StimulusSource
from cogjax.text.identifying import check_english
from cogjax.text.words import refuse_unsegmentable
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level
from cogjax_schemas.names import DEFAULT_RUN, ROW

_MAYBE_TOO_LONG = 200  # characters; shorter sentences are not tokenized just to be checked


class Model:
    """The shipped model or a trained run: its final model if it has one, or else the mean of its folds."""

    def __init__(self, run: Run, fold: int | None = None, precision: str | None = None) -> None:
        self.run, self._fold = run, fold
        self.predictor = open_predictor(run, run.predicting_models(fold), precision)
        self._calibration = Calibration.load(run.path)
        self._language_model = functools.lru_cache(maxsize=1)(
            lambda name: Surprisal(name, precision or "auto", cached=False)
        )

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of a word's inputs, besides the encoder's states."""
        return self.predictor.inputs

    @property
    def measures(self) -> list[str]:
        return list(dict.fromkeys(measure.recorded_name for measure in self.predictor.measures))

    def save(self, folder: str | Path) -> Path:
        """Copy it to a new folder, which `load` and `--run` then take."""
        return self.run.copy_to(Path(folder)).path

    def predict(
        self,
        sentences: StimulusSource,
        language: str | None = None,
        *,
        level: str | None = None,
        columns: dict[str, str] | None = None,
        split: bool = False,
        encoding: str | None = None,
        in_context: bool = False,
        calibrated: bool = True,
        lite: bool = False,
        lm: str | Path | None = None,
        skips: str = "zero",
        definition: str | None = None,
    ) -> pl.DataFrame:
        """The input's columns and rows, with `predicted_<measure>` and its 90% interval, `low_` to `high_`.

        `sentences` is a list, a Polars or pandas frame, or the path of a file. The rest are the options of
        `cogjax predict`.

        >>> load().predict(["The old man the boats."], "en", level="word")  # doctest: +SKIP
        """
        options = Options(
            level=level,
            in_context=in_context,
            calibrated=calibrated,
            lite=lite,
            lm=None if lm is None else str(lm),
            skips=skips,
            definition=definition,
        )
        return pl.concat(self.stream(Stimuli(sentences, language, columns, split, encoding), options))

    def stream(self, stimuli: Stimuli, options: Options) -> Iterator[pl.DataFrame]:
        """`predict`, a part at a time. The whole input is checked before the first part is computed."""
        way = self._way(options)
        self.predictor.check(way)
        layout = self._layout(options, way, by_word=stimuli.is_word_table)
        chunks = _held_if_needed(stimuli, options.in_context)
        total = blanks = without_language = 0
        for chunk in chunks:
            self._check(chunk, stimuli.name, way, layout)
            total += chunk.ours.height
            blanks += chunk.ours["text"].null_count()
            without_language += chunk.ours.drop_nulls("text")["language"].null_count()
        with progress_bar("Predicting", total=total, unit="sentence", delay=2) as bar:
            for chunk in chunks:
                yield self._predict(chunk, stimuli.name, way, layout)
                bar.update(chunk.ours.height)
        if blanks:
            say(f"Rows without text, and so without predictions: {blanks:,}.")
        if without_language and "zipf" in self.inputs and not options.lm:
            say("No language was given, so word frequencies were not used. --lang adds them.")
        for note in self._notes():
            say(note)

    def _way(self, options: Options) -> Way:
        language_model = self._language_model(options.lm) if options.lm else None
        return Way(options.in_context, options.lite, language_model)

    def _layout(self, options: Options, way: Way, *, by_word: bool) -> Layout:
        predictor, level = self.predictor, options.level_for(by_word=by_word)
        shown, definition = options.shown(level, predictor)
        constants = {"skips": options.skips}
        if any(measure.varies_by_definition for measure in shown):
            constants["measure_definition"] = definition
        return Layout(
            level,
            {measure: predictor.measures.index(measure) for measure in shown},
            self._bounds,
            self._populations() if options.calibrated else {},
            way.variant,
            max(record.longest_subwords for record in predictor.records),
            with_surprisal=way.language_model is not None,
            constants=constants,
        )

    def _populations(self) -> dict[str, Population]:
        if self._calibration.models not in (None, [folder.name for folder in self.run.predicting_models()]):
            raise CogjaxError(
                f"{self.run.path} was calibrated before its training finished. Repeat `cogjax train`, "
                "which redoes that, or pass --no-calibration."
            )
        return self._calibration.populations

    @functools.cached_property
    def _bounds(self) -> Bounds:
        if (path := self.run.path / BOUNDS_FILE).exists():
            return bounds_from_json(read_json(path))
        from cogjax.calibration.held_out_bounds import run_bounds

        return run_bounds(self.run)

    def _check(self, chunk: Chunk, source: str, way: Way, layout: Layout) -> None:
        filled = chunk.ours.drop_nulls("text")
        if way.in_context and filled["text_id"].null_count():
            raise CogjaxError("--in-context needs a text_id in every row, or --split on running text.")
        if layout.populations and filled["language"].null_count():
            raise CogjaxError(
                f"The model is calibrated for {', '.join(layout.populations)}. "
                "Pass --lang, or --no-calibration."
            )
        if layout.level is Level.WORD and chunk.links is None:
            refuse_unsegmentable(filled, source)
        if way.language_model:
            if "surprisal" in filled.columns:
                raise CogjaxError(f"{source} has its own surprisal column. Drop --lm, or rename the column.")
            if way.language_model.model.is_english_only:
                check_english(filled, source, way.language_model.model.name)
        long = filled.filter(pl.col("text").str.len_chars() > _MAYBE_TOO_LONG)
        if long.height and not way.lite:
            try:
                self.predictor.pretrained.tokenizer(long["text"].to_list())
            except TooLongError as error:
                raise _at_its_row(error, long, source) from None

    def _predict(self, chunk: Chunk, source: str, way: Way, layout: Layout) -> pl.DataFrame:
        sentences = chunk.ours.with_row_index("origin").drop_nulls("text")
        if way.language_model and way.language_model.model.is_english_only:
            sentences = sentences.with_columns(pl.col("language").fill_null("en"))  # it has been checked
        fits = {code: population.fit_for(way.variant) for code, population in layout.populations.items()}
        predict = functools.partial(self.predictor.predict, way=way, fits=fits)
        try:
            if sentences.is_empty():
                estimates = Estimates.empty(len(self.predictor.measures))
            else:
                estimates = predict(sentences) if way.in_context else once_each(predict, sentences)
        except TooLongError as error:
            raise _at_its_row(error, sentences, source) from None
        return layout.table(chunk, sentences, estimates)

    def _notes(self) -> Iterator[str]:
        settings, finished = self.predictor.settings, len(self.run.scored_models())
        if any(map(is_simulated, settings.corpora)):
            yield "This run learned from simulated readers. Its predictions say nothing about real ones."
        if self._fold is None and finished < settings.folds:
            yield f"Only {finished} of {settings.folds} folds are trained. The rest will change these values."
        if not self._bounds:
            yield f"The intervals are empty until the run is scored: cogjax evaluate --run {self.run.path}"


def _held_if_needed(stimuli: Stimuli, in_context: bool) -> Iterable[Chunk]:
    """A text may run on from one chunk to the next, so context needs them all."""
    if not in_context or stimuli.is_word_table:
        return stimuli
    chunks = list(stimuli)
    return [Chunk(pl.concat(chunk.theirs for chunk in chunks), pl.concat(chunk.ours for chunk in chunks))]


def _at_its_row(error: TooLongError, sentences: pl.DataFrame, source: str) -> CogjaxError:
    return CogjaxError(f"{source}, row {sentences[ROW][error.index]}: {error} --split does that.")


def load(
    run: str | Path | None = None,
    fold: int | None = None,
    precision: str | None = None,
    *,
    model: str | Path | None = None,
) -> Model:
    """Open the shipped model, or a run, or just one of its folds.

    `precision` replaces the run's own setting. `model` is the folder of its encoder, if that has moved.
    """
    if run is None and Run(DEFAULT_RUN).exists():
        say(f"Using the shipped model. For your own run, pass --run {DEFAULT_RUN}.")
    return Model(Run(SHIPPED if run is None else run, model), fold, precision)
