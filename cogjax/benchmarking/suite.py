"""The public corpora as evidence, and the models that each of them is held out from."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.corpora.registry import PUBLIC, load_public
from cogjax.estimators.recipes import WordRecipe
from cogjax.estimators.ridge import fitting as ridge
from cogjax.estimators.ridge.model import LITE, WordModel
from cogjax.estimators.ridge.sums import Evidence, Group
from cogjax.evaluation import holdout
from cogjax.evaluation.word_series import Series, Values, series_for
from cogjax.inputs.reading import Part, Reader
from cogjax.inputs.states import EncoderStates
from cogjax.inputs.surprisal import Surprisal
from cogjax.model.pretrained import Pretrained
from cogjax.progress import progress_bar
from cogjax.training.word_costs import read_with_progress
from cogjax_schemas.measures import Level

_LEVELS = (Level.SENTENCE, Level.WORD)
_TEXT_GROUPS = 4  # a corpus in several languages has its texts held out a quarter at a time
# Words do as well with more than the best penalty. Sentences do better, as a bias in the states adds up.
_CAUTION = 3


def public_corpora() -> list[Corpus]:
    return [load_public(name) for name in PUBLIC]


class Suite:
    def __init__(
        self,
        corpora: Sequence[Corpus],
        recipe: WordRecipe,
        pretrained: Pretrained,
        language_model: Surprisal | None,
        precision: str,
    ) -> None:
        self.corpora, self.recipe = corpora, recipe
        self.training = [corpus for corpus in corpora if not _is_scoring_only(corpus)]
        self.designs = ridge.designs_for(recipe.inputs, with_words=True)
        layers = recipe.layers(pretrained.config.num_hidden_layers)
        encoder = EncoderStates(pretrained, layers, precision, cached=True)
        self._reader = Reader(ridge.all_inputs(self.designs), encoder, language_model)
        self.parts = {corpus.name: self._read(corpus) for corpus in corpora}
        self._evidence = Evidence(self._reader.inputs)
        for corpus in self.training:
            self._add(self._evidence, corpus, [0] * corpus.sentences.height)
        self.model_without = functools.cache(self._model_without)

    def held_out_predictions(self, corpus: Corpus) -> pl.DataFrame:
        """By models that saw none of the corpus or, if it has several languages, of the language and text."""
        is_training = not _is_scoring_only(corpus)
        without = self.model_without(corpus.name if is_training else None)
        models = [(without, np.ones(corpus.sentences.height, bool))]
        if is_training and corpus.sentences["language"].n_unique() > 1:
            models = list(self._by_language_and_text(corpus, without.penalties))
        seen = holdout.seen_marks(holdout.marks(other) for other in self.training if other is not corpus)
        return self._predictions(corpus, models, holdout.is_unseen(holdout.marks(corpus), seen))

    def fitted_predictions(self, corpus: Corpus) -> pl.DataFrame:
        """By the model that learns from all training corpora. They are never scored."""
        everything = np.ones(corpus.sentences.height, bool)
        return self._predictions(corpus, [(self.model_without(None), everything)], everything)

    def _predictions(
        self, corpus: Corpus, models: Sequence[tuple[WordModel, np.ndarray]], chosen: np.ndarray
    ) -> pl.DataFrame:
        has_surprisal = any(part.facts["surprisal"].count() for part in self.parts[corpus.name])
        tables: list[pl.DataFrame] = []
        for level in _LEVELS:
            values = Values(corpus, level, chosen)
            for model, sentences in models:
                series = series_for(model, corpus, level, has_surprisal and level is Level.WORD)
                values.plan(model, series | {LITE: Series(LITE, ())}, sentences)
            for part in self.parts[corpus.name]:
                values.add(part)
            tables += values.tables(fold=0, trained_on_it=False)
        return pl.concat(tables).filter("comparable")

    def _model_without(self, name: str | None) -> WordModel:
        evidence = self._evidence.only(group for group in self._evidence.groups() if group.corpus != name)
        by_corpus = {group: group.corpus for group in evidence.groups()}
        best = ridge.choose_penalties(evidence, self.designs, by_corpus)
        return ridge.fit(evidence, self.designs, {key: _CAUTION * penalty for key, penalty in best.items()})

    def _by_language_and_text(
        self, corpus: Corpus, penalties: Mapping[str, float]
    ) -> Iterable[tuple[WordModel, np.ndarray]]:
        """Other corpora in that language are left out too."""
        codes = corpus.sentences["language"].unique(maintain_order=True).to_list()
        language = np.array([codes.index(code) for code in corpus.sentences["language"]])
        texts = corpus.sentences["text_id"].unique(maintain_order=True).to_list()
        text_group = np.array([texts.index(text) % _TEXT_GROUPS for text in corpus.sentences["text_id"]])
        keys, own = language * _TEXT_GROUPS + text_group, Evidence(self._reader.inputs)
        self._add(own, corpus, keys.tolist())
        cells = list(itertools.product(range(len(codes)), range(_TEXT_GROUPS)))

        def without(cell: tuple[int, int]) -> tuple[WordModel, np.ndarray]:
            held_language, held_texts = cell
            kept = np.unique(keys[(language != held_language) & (text_group != held_texts)])
            others = [o.name for o in self.training if codes[held_language] not in o.sentences["language"]]
            evidence = self._evidence.only(Group(name, 0) for name in others)
            evidence = evidence.joined(own.only(Group(corpus.name, key) for key in kept.tolist()))
            sentences = (language == held_language) & (text_group == held_texts)
            return ridge.fit(evidence, self.designs, penalties), sentences

        models = ridge.in_parallel(without, cells)
        return progress_bar(f"Holding out {corpus.name}", iterable=models, total=len(cells), delay=2)

    def _read(self, corpus: Corpus) -> list[Part]:
        reader = self._reader
        if not corpus.measures_at(Level.WORD):  # sums over sentences say too little about surprisal
            reader = dataclasses.replace(reader, language_model=None)
        return list(read_with_progress(reader, corpus))

    def _add(self, evidence: Evidence, corpus: Corpus, keys: Sequence[int]) -> None:
        evidence.add(corpus, self.parts[corpus.name], keys, self.recipe)


def _is_scoring_only(corpus: Corpus) -> bool:
    return corpus.name in PUBLIC and PUBLIC[corpus.name].scoring_only
