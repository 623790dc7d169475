"""`cogjax.simulate(...)`."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Unpack

import polars as pl

from cogjax.prediction.model import Model, load
from cogjax.prediction.options import Options, measure_names
from cogjax.readers.model import check_seed
from cogjax.simulating import DEFAULT_READERS
from cogjax.simulating.batches import Batch, Trials, batches
from cogjax.simulating.tables import fixation_rows, word_rows
from cogjax.tables.options import ReadOptions
from cogjax.tables.stimuli import Stimuli, StimulusSource
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import WORD_MEASURES

MOST_READERS = 1_000_000


class Simulated(NamedTuple):
    words: pl.DataFrame  # a row for each reader and word
    fixations: pl.DataFrame  # a row for each fixation, in the order of time


@dataclasses.dataclass(frozen=True)
class Simulation:
    """Who reads, and what is measured. Its tables come a part at a time, so that memory stays flat."""

    readers: int = DEFAULT_READERS
    seed: int = 0
    measures: tuple[str, ...] = ()  # by default, all

    def __post_init__(self) -> None:
        if not 1 <= self.readers <= MOST_READERS:
            raise CogjaxError(f"--readers must be from 1 to {MOST_READERS:,}, and is {self.readers:,}.")
        check_seed(self.seed)
        if unknown := [name for name in self.measures if name not in WORD_MEASURES]:
            raise CogjaxError(f"There is no measure {unknown[0]!r}. Choose from: {', '.join(WORD_MEASURES)}.")

    def batches(self, model: Model, stimuli: Stimuli, options: Options) -> Iterator[Batch]:
        return batches(model, stimuli, options, self.readers)

    def trials(self, parts: Iterable[Batch]) -> Iterator[Trials]:
        for batch in parts:
            yield from batch.trials(self.readers, self.seed)

    def words(self, trials: Trials) -> pl.DataFrame:
        return word_rows(trials, list(dict.fromkeys(self.measures or WORD_MEASURES)))


def simulate(
    sentences: StimulusSource,
    language: str | None = None,
    *,
    readers: int = DEFAULT_READERS,
    seed: int = 0,
    measures: str | Sequence[str] | None = None,
    split: bool = False,
    in_context: bool = False,
    run: str | Path | Model | None = None,
    calibrated: bool = True,
    lite: bool = False,
    lm: str | Path | None = None,
    **read_options: Unpack[ReadOptions],
) -> Simulated:
    """What an eye tracker might record as `readers` simulated people read: by word, and by fixation.

    `sentences` is whatever `predict` takes, and `run` a folder or a model from `load`. The rest are the
    options of `cogjax simulate`.

    >>> words, fixations = simulate(["The old man the boats."], "en", readers=40)  # doctest: +SKIP
    """
    simulation = Simulation(readers, seed, measure_names(measures))
    options = Options(
        in_context=in_context, calibrated=calibrated, lite=lite, lm=None if lm is None else str(lm)
    )
    stimuli = Stimuli(sentences, language, split=split, **read_options)
    parts = simulation.batches(run if isinstance(run, Model) else load(run), stimuli, options)
    words, fixations = [], []
    for trials in simulation.trials(parts):
        words.append(simulation.words(trials))
        fixations.append(fixation_rows(trials))
    return Simulated(pl.concat(words), pl.concat(fixations))
