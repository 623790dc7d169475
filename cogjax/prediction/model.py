"""`cogjax.load(run).predict(...)`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from cogjax.corpora.stimuli import Chunk, Stimuli, StimulusSource, refuse_clashes
from cogjax.model.spans import TooLongError
from cogjax.prediction.calibration import Factors, stored_factors
from cogjax.prediction.predictors import open_predictor
from cogjax.progress import progress_bar, say
from cogjax.runs.folder import Run
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import DEFAULT_RUN, ROW, SIMULATED, WORD_PATTERN


class Model:
    """A trained run. Predictions are the mean of its folds, or those of its final model if it has one."""

    def __init__(self, run: str | Path, fold: int | None, precision: str | None) -> None:
        self.run = Run(run)
        self._predictor = predictor = open_predictor(self.run, precision)
        self._folds = list(predictor.records) if fold is None else [predictor.checked_fold(fold)]
        self._has_final = fold is None and self.run.is_trained(None)
        self._record = predictor.records[self._folds[0]]
        self._longest = max(predictor.records[fold].longest_subwords for fold in self._folds)

    def predict(
        self,
        sentences: StimulusSource,
        language: str | None = None,
        *,
        level: str = "sentence",
        columns: dict[str, str] | None = None,
        split: bool = False,
        in_context: bool = False,
        calibrated: bool = True,
    ) -> pl.DataFrame:
        """The input's columns and rows, with `predicted_<measure>` and `spread_<measure>` in ms and counts.

        `sentences` is a list, a Polars or pandas frame, or the path of a file. `split` divides running text
        into sentences. `in_context` reads the rows that share a `text_id` as one text, in their order.
        """
        stimuli = Stimuli(sentences, language, columns, split)
        return pl.concat(self.stream(stimuli, level, in_context, calibrated))

    def stream(
        self, stimuli: Stimuli, level: str, in_context: bool, calibrated: bool
    ) -> Iterator[pl.DataFrame]:
        """`predict`, a part at a time. The whole input is checked before the first part is computed."""
        if level not in ("sentence", "word"):
            raise CogjaxError(f"Unknown level {level!r}. Choose sentence or word.")
        if level == "word" and not self._record.word_measures:
            raise CogjaxError(f"{self.run.path} has not learned words. Train a run with --recipe words.")
        if in_context and not self._predictor.settings.recipe.inputs:
            raise CogjaxError(
                "The paper recipe reads each sentence alone. Drop --in-context, or use another recipe."
            )
        factors = stored_factors(self.run) if calibrated else {}
        total = sum(self._check(chunk, stimuli.name, in_context, factors) for chunk in stimuli)
        chunks = [Chunk(*map(pl.concat, zip(*stimuli, strict=True)))] if in_context else stimuli
        blanks = 0
        with progress_bar("Predicting", total=total, unit="sentence", delay=2) as bar:
            for chunk in chunks:
                yield self._predict(chunk, level == "word", in_context, factors)
                blanks += chunk.ours["text"].null_count()
                bar.update(chunk.ours.height)
        if self._predictor.settings.corpus.startswith(SIMULATED):
            say("This run learned from simulated readers. Its predictions say nothing about real ones.")
        if blanks:
            say(f"Rows without text, and so without predictions: {blanks:,}.")

    def _check(self, chunk: Chunk, source: str, in_context: bool, factors: Factors) -> int:
        filled = chunk.ours.drop_nulls("text")
        if in_context and filled["text_id"].null_count():
            raise CogjaxError("--in-context needs a text_id in every row, or --split on running text.")
        if len(factors) > 1 and filled["language"].null_count():
            raise CogjaxError(
                f"The run is calibrated for {', '.join(factors)}. Pass --lang, or --no-calibration."
            )
        try:
            self._predictor.pretrained.tokenizer(filled["text"].to_list())
        except TooLongError as error:
            raise CogjaxError(
                f"{source}, row {filled[ROW][error.index]}: {error} --split does that."
            ) from None
        return chunk.ours.height

    def _predict(self, chunk: Chunk, by_word: bool, in_context: bool, factors: Factors) -> pl.DataFrame:
        ours = chunk.ours.with_row_index("origin").drop_nulls("text")
        lengths = np.array(list(map(len, self._predictor.pretrained.tokenizer(ours["text"].to_list()))), int)
        rows = ours.select("origin", "language", "text", longer_than_training=lengths > self._longest)
        if by_word:
            rows = rows.with_columns(word=pl.col("text").str.extract_all(WORD_PATTERN)).explode("word")
            rows = rows.with_columns(word_number=pl.int_range(1, pl.len() + 1).over("origin"))
        folds = [*self._folds, *[None] * self._has_final]
        values = np.empty((len(folds), 0, len(self._record.measures)))
        if ours.height:
            values = self._predictor.predict(ours, folds, in_context, by_word).clip(0).astype(float)
        per_fold = values[: len(self._folds)]
        best = values[-1] if self._has_final else per_fold.mean(0)
        spread = per_fold.std(0, ddof=1) if len(per_fold) > 1 else np.full_like(best, np.nan)
        # With one calibration and no language given, the text can only be meant for that population.
        language = rows["language"].fill_null(next(iter(factors), ""))
        added = rows.select("origin", *["word_number", "word"] * by_word)
        for prefix, numbers in (("predicted", best), ("spread", spread)):
            for name in self._record.word_measures if by_word else self._record.measures:
                factor = np.array([factors.get(code, {}).get(name, 1.0) for code in language])
                column = pl.Series(f"{prefix}_{name}", numbers[:, self._record.measures.index(name)] * factor)
                added = added.with_columns(column.fill_nan(None).round(3))
        added = added.with_columns(rows["longer_than_training"], calibrated=language.is_in(list(factors)))
        refuse_clashes(chunk.theirs, added.columns[1:])
        added = (
            chunk.ours.with_row_index("origin")
            .select("origin")
            .join(added, "origin", "left", maintain_order="left_right")
        )
        return chunk.theirs[added["origin"]].hstack(added.drop("origin"))


def load(run: str | Path = DEFAULT_RUN, fold: int | None = None, precision: str | None = None) -> Model:
    """Open a trained run, or just one of its folds. `precision` replaces the run's own setting."""
    return Model(run, fold, precision)
