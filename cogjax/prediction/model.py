"""`cogjax.load().predict(...)`."""

import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import polars as pl

from cogjax.calibration.bounds import FILE as BOUNDS_FILE
from cogjax.calibration.bounds import Bounds, bounds_from_json
from cogjax.calibration.stored import Calibration, Population
from cogjax.corpora.naming import is_simulated
from cogjax.files.atomic import read_json
from cogjax.inputs.facts import Fact
from cogjax.inputs.surprisal import Surprisal
from cogjax.model.spans import TooLongError
from cogjax.prediction.checks import Tally, at_its_row, check_language_model, check_lengths
from cogjax.prediction.estimates import Estimates, estimate
from cogjax.prediction.options import Options, measure_names
from cogjax.prediction.output import Layout
from cogjax.progress import progress_bar, say
from cogjax.runs.damage import naming_damage
from cogjax.runs.folder import SHIPPED, Run
from cogjax.runs.models import StoredModels, stored_readers
from cogjax.tables.options import ReadOptions
from cogjax.tables.passages import in_reading_order
from cogjax.tables.stimuli import Chunk, Stimuli, StimulusSource
from cogjax.text.word_table import WordTable
from cogjax.text.words import refuse_unsegmentable
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level, Measure
from cogjax_schemas.names import DEFAULT_RUN, ROW

if TYPE_CHECKING:
    from cogjax.corpora.corpus import Corpus
    from cogjax.readers.model import Readers


class Model:
    """The shipped model or a trained run: its final model if it has one, or else the mean of its folds."""

    def __init__(self, run: Run, fold: int | None = None, precision: str | None = None) -> None:
        self.run, self._fold, self._precision = run, fold, precision
        self._models = StoredModels(run, run.predicting_models(fold), precision)
        self._calibration = Calibration.load(run.path)
        self._language_model = functools.lru_cache(maxsize=1)(
            lambda name: Surprisal(name, precision or "auto", cached=False)
        )
        self._populations_with = functools.lru_cache(maxsize=1)(self._fitted_with)

    def __reduce__(self) -> tuple[Callable, tuple]:
        """A pickle names the folder, and holds none of the networks."""
        return Model, (self.run, self._fold, self._precision)

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of a word's inputs, besides the encoder's states."""
        return self._models.first().inputs

    @property
    def measures(self) -> list[str]:
        return list(dict.fromkeys(measure.recorded_name for measure in self._models.first().measures))

    @property
    def word_measures(self) -> list[Measure]:
        return self._models.first().word_measures

    @property
    def uses_surprisal(self) -> bool:
        return Fact.SURPRISAL in self._models.first().facts

    @property
    def is_simulated(self) -> bool:
        """Whether it has learned from simulated readers, or was calibrated on such."""
        calibrations = [population.is_simulated for population in self._calibration.populations.values()]
        return any([*map(is_simulated, self._models.settings.corpora), *calibrations])

    def save(self, folder: str | Path) -> Path:
        """Copy it to a new folder, which `load` and `--run` then take."""
        return self.run.copy_to(Path(folder)).path

    def predict(
        self,
        sentences: StimulusSource,
        language: str | None = None,
        *,
        level: str | None = None,
        split: bool = False,
        in_context: bool = False,
        calibrated: bool = True,
        lite: bool = False,
        lm: str | Path | None = None,
        skips: str = "zero",
        definition: str | None = None,
        measures: str | Sequence[str] | None = None,
        **read_options: Unpack[ReadOptions],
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
            measures=measure_names(measures),
        )
        return pl.concat(self.stream(Stimuli(sentences, language, split=split, **read_options), options))

    def stream(self, stimuli: Stimuli, options: Options) -> Iterator[pl.DataFrame]:
        """`predict`, a part at a time."""
        layout = self._layout(options, by_word=stimuli.is_word_table)
        for chunk in self.checked_chunks(stimuli, options, by_word=layout.level is Level.WORD):
            sentences = sentences_to_predict(chunk, options)
            yield layout.table(chunk, sentences, self._estimate(sentences, options, stimuli.name))

    def checked_chunks(self, stimuli: Stimuli, options: Options, *, by_word: bool) -> Iterator[Chunk]:
        """The input, a chunk at a time under a progress bar. All of it is checked before the first."""
        # A text may run on from one chunk to the next, so context needs them all.
        chunks = [stimuli.whole()] if options.in_context else stimuli
        tally = Tally()
        for chunk in chunks:
            self.check(chunk.sentences.drop_nulls("text"), options, stimuli.name, by_word=by_word)
            tally.add(chunk.sentences)
        for note in tally.notes(self._models.first(options.design), options, self._populations(options)):
            say(note)
        for note in self.notes():
            say(note)
        with progress_bar("Predicting", total=tally.rows, unit="sentence", delay=2) as bar:
            for chunk in chunks:
                yield chunk
                bar.update(chunk.sentences.height)

    def predict_words(
        self, sentences: pl.DataFrame, options: Options, source: str = "The input"
    ) -> pl.DataFrame:
        """A row per word: its `sentence`, the `word`, its facts, and each of `word_measures` by its name.

        `sentences` has a `text` that is not blank and a `language`, and may have the lists `words` and
        `surprisal`. `goes_on` marks the openings of longer sentences. In context, rows with one `text_id`
        are one text, in the order given. Call `check` first.
        """
        if not self.word_measures:
            raise CogjaxError(
                f"{self.run.path} has not learned words. Drop --run, or train with --recipe words."
            )
        return self._estimate(sentences, options, source).words

    def check(self, sentences: pl.DataFrame, options: Options, source: str, *, by_word: bool = True) -> None:
        """Refuses what it cannot predict rightly. `sentences` are as for `predict_words`, with their ROW."""
        self._models.check_facts(options.design, in_context=options.in_context, with_lm=bool(options.lm))
        if options.in_context and sentences["text_id"].null_count():
            raise CogjaxError("--in-context needs a text_id in every row, or --split on running text.")
        if (populations := self._populations(options)) and sentences["language"].null_count():
            raise CogjaxError(
                f"The model is calibrated for {', '.join(populations)}. Pass --lang, or --no-calibration."
            )
        if by_word and "words" not in sentences.columns:
            refuse_unsegmentable(sentences, source)
        if options.lm:
            check_language_model(sentences, source, self._language_model(options.lm))
        if not options.lite:
            check_lengths(sentences, source, self._models)

    def surprisal(self, sentences: pl.DataFrame, lm: str) -> pl.Series:
        """For each sentence, the list of its words' bits. Earlier rows with its `text_id` are the context."""
        table = WordTable.of(sentences)
        bits = self._language_model(lm).source(in_context=True)(table.sentences, table.words)
        by_sentence = table.words.hstack(bits).group_by("sentence", maintain_order=True)
        return by_sentence.agg("surprisal")["surprisal"]

    def readers(self, language: str | None, *, calibrated: bool = True) -> "Readers":
        """Its simulated readers: those of the lab, if it was calibrated on rows per reader."""
        from cogjax.readers.population import Population as ReaderPopulation

        readers = stored_readers(self.run)
        population = self._populations(Options(calibrated=calibrated)).get(language or "")
        if population is None or population.readers is None:
            return readers
        return readers.of(ReaderPopulation.from_json(population.readers))

    def pilot(self, language: str) -> "Corpus | None":
        """The recordings that it was calibrated on."""
        from cogjax.calibration.recordings import stored_recordings

        return stored_recordings(self.run, language)

    def notes(self) -> Iterator[str]:
        """What a user should be told along with any of its predictions."""
        folds, finished = self._models.settings.folds, len(self.run.scored_models())
        if self.is_simulated:
            yield "This run learned from simulated readers. Its predictions say nothing about real ones."
        if self._fold is None and finished < folds:
            yield f"Only {finished} of {folds} folds are trained. The rest will change these values."
        if not self._bounds:
            yield f"The intervals are empty until the run is scored: cogjax evaluate --run {self.run.path}"

    def _estimate(self, sentences: pl.DataFrame, options: Options, source: str) -> Estimates:
        language_model = self._language_model(options.lm) if options.lm else None
        if language_model and language_model.model.is_english_only:
            sentences = sentences.with_columns(pl.col("language").fill_null("en"))  # it has been checked
        try:
            return estimate(self._models, sentences, options, language_model, self._populations(options))
        except TooLongError as error:
            if ROW not in sentences.columns:
                raise
            raise at_its_row(error, sentences, source) from None

    def _layout(self, options: Options, *, by_word: bool) -> Layout:
        self._models.check_facts(options.design, in_context=options.in_context, with_lm=bool(options.lm))
        level = options.level_for(by_word=by_word)
        shown, definition = options.shown(level, self._models.first(options.design), self.run.path)
        constants = {"skips": options.skips}
        if any(measure.varies_by_definition for measure in shown):
            constants["measure_definition"] = definition
        populations = self._populations(options)
        facts = options.facts if options.lm else options.facts - {Fact.SURPRISAL}
        return Layout(
            level=level,
            shown=shown,
            bounds=self._bounds,
            populations=populations,
            fits={code: own.fit_for(options.design, facts) for code, own in populations.items()},
            longest_subwords=max(record.longest_subwords for record in self._models.records),
            with_surprisal=bool(options.lm),
            constants=constants,
        )

    def _populations(self, options: Options) -> dict[str, Population]:
        if not options.calibrated or not self._calibration.populations:
            return {}
        if not self._calibration.is_for(self.run.predicting_models()):
            raise CogjaxError(
                f"{self.run.path} was calibrated before its training finished. Repeat `cogjax train`, "
                "which redoes that, or pass --no-calibration."
            )
        return self._populations_with(options.lm) if options.lm else self._calibration.populations

    def _fitted_with(self, lm: str) -> dict[str, Population]:
        from cogjax.calibration.command import with_language_model

        return with_language_model(self._calibration.populations, self._models, self._language_model(lm))

    @functools.cached_property
    def _bounds(self) -> Bounds:
        if (path := self.run.path / BOUNDS_FILE).exists():
            with naming_damage(path):
                return bounds_from_json(read_json(path))
        from cogjax.calibration.held_out_bounds import run_bounds

        return run_bounds(self.run)


def sentences_to_predict(chunk: Chunk, options: Options) -> pl.DataFrame:
    """The chunk's sentences that have text, with their place there as `origin`."""
    sentences = chunk.sentences.with_row_index("origin").drop_nulls("text")
    return in_reading_order(sentences) if options.in_context else sentences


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
