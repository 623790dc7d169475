"""A run's folds as functions from sentences to ms and counts."""

import abc
import functools
import hashlib

import numpy as np
import polars as pl

from cogjax.corpora.alignment import letters
from cogjax.corpora.segmenting import word_counts
from cogjax.model.inference import Network
from cogjax.model.packing import Tokens, padded_mean
from cogjax.model.pretrained import Pretrained
from cogjax.model.regressor import RegressorConfig
from cogjax.model.runtime import resolve_precision
from cogjax.runs.fold import FoldRecord, load_tensors
from cogjax.runs.folder import Run
from cogjax.word_costs.design import Designer
from cogjax_schemas.errors import CogjaxError

FOR_NEW_TEXT, FOR_OWN_CORPUS = 0, 1  # the first two sets of slopes; those of the held-out cells follow


class Predictor(abc.ABC):
    """Sentences come as a table with text, language, text_id and perhaps text_order."""

    def __init__(self, run: Run, precision: str | None = None) -> None:
        self.run, self.settings = run, run.settings()
        self.records = {fold: FoldRecord.load(run.fold_folder(fold)) for fold in run.trained_folds()}
        self.measures = next(iter(self.records.values())).measures
        self.pretrained = Pretrained(self.settings.model, self.settings.model_revision)
        self.precision = resolve_precision(precision or self.settings.precision)

    def checked_fold(self, fold: int | None) -> int:
        """The given fold, or else the first finished one."""
        if fold is not None and fold not in self.records:
            raise CogjaxError(
                f"{self.run.path} has no trained fold {fold}. It has: {', '.join(map(str, self.records))}."
            )
        return min(self.records) if fold is None else fold

    @abc.abstractmethod
    def predict(
        self, sentences: pl.DataFrame, folds: list[int | None], in_context: bool, by_word: bool
    ) -> np.ndarray:
        """For users' text. Shape (folds, sentences or words, measures)."""

    @abc.abstractmethod
    def for_scoring(
        self, sentences: pl.DataFrame, chosen: np.ndarray, fold: int, own: bool, by_word: bool = False
    ) -> dict[str, np.ndarray]:
        """Each of the fold's models on the chosen rows. `own` says that this is the training corpus."""


class FineTuned(Predictor):
    def __init__(self, run: Run, precision: str | None = None) -> None:
        super().__init__(run, precision)
        # Reading a fold again takes less time than touching fresh memory for all of them.
        self.network = functools.lru_cache(maxsize=1)(self._load)

    def predict(
        self, sentences: pl.DataFrame, folds: list[int | None], in_context: bool, by_word: bool
    ) -> np.ndarray:
        tokens = self._tokens(sentences)
        return np.stack([self._native(tokens, fold) for fold in folds if fold is not None])

    def for_scoring(
        self, sentences: pl.DataFrame, chosen: np.ndarray, fold: int, own: bool, by_word: bool = False
    ) -> dict[str, np.ndarray]:
        return {"encoder": self._native(self._tokens(sentences.filter(chosen)), fold)}

    def _load(self, fold: int) -> Network:
        weights: dict = load_tensors(self.run.fold_folder(fold))
        config = RegressorConfig(self.pretrained.config, len(self.measures), self.precision)
        vocabulary = weights.pop("vocabulary")
        return Network(config, self.pretrained, weights, vocabulary)

    def _tokens(self, sentences: pl.DataFrame) -> list[Tokens]:
        subwords = self.pretrained.tokenizer(sentences["text"].to_list())
        return [padded_mean(ids, self.pretrained.config.pad_token_id) for ids in subwords]

    def _native(self, tokens: list[Tokens], fold: int) -> np.ndarray:
        return self.network(fold).predict(tokens) * self.records[fold].deviations + self.records[fold].means


class WordCosts(Predictor):
    """All folds share the frozen encoder, so more folds cost no more time."""

    def __init__(self, run: Run, precision: str | None = None) -> None:
        super().__init__(run, precision)
        self._designer = Designer(self.pretrained, self.settings.recipe, self.precision)
        self._tensors = functools.cache(lambda fold: load_tensors(run.fold_folder(fold)))
        self._latest: tuple[pl.DataFrame, bool, np.ndarray] | None = None

    def predict(
        self, sentences: pl.DataFrame, folds: list[int | None], in_context: bool, by_word: bool
    ) -> np.ndarray:
        variant = list(self._designer.variants).index("encoder" if in_context else "encoder_alone")
        slopes = np.stack([self._tensors(fold)["slopes"][FOR_NEW_TEXT, variant] for fold in folds])
        return np.concatenate([rows @ slopes for rows in self._designer.parts(sentences, by_word)], axis=1)

    def for_scoring(
        self, sentences: pl.DataFrame, chosen: np.ndarray, fold: int, own: bool, by_word: bool = False
    ) -> dict[str, np.ndarray]:
        if not (self._latest and self._latest[0] is sentences and self._latest[1] == by_word):
            self._latest = sentences, by_word, np.concatenate(list(self._designer.parts(sentences, by_word)))
        design, tensors = self._latest[2][chosen], self._tensors(fold)
        # Wherever a MECO sentence turns up, it gets the slopes that saw neither its language nor its text.
        held_out = dict(zip(tensors["fingerprints"].tolist(), tensors["cells"].tolist(), strict=True))
        cells = [
            FOR_OWN_CORPUS if own else held_out.get(fingerprint(text), FOR_NEW_TEXT)
            for text in sentences["text"]
        ]
        cell_of = np.repeat(cells, word_counts(sentences) if by_word else 1)[chosen]
        values = np.empty((len(self._designer.variants), len(design), len(self.measures)))
        for cell in np.unique(cell_of):
            values[:, cell_of == cell] = design[cell_of == cell] @ tensors["slopes"][cell]
        return dict(zip(self._designer.variants, values, strict=True))


def fingerprint(text: str) -> int:
    """The same for a sentence however it is punctuated or scrambled."""
    return int.from_bytes(hashlib.sha256("".join(sorted(letters(text))).encode()).digest()[:7])


def open_predictor(run: Run, precision: str | None = None) -> Predictor:
    return (WordCosts if run.settings().recipe.inputs else FineTuned)(run, precision)
