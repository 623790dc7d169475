"""Whether a language model has anything to add to recordings."""

from cogjax.corpora.corpus import Corpus
from cogjax.inputs.facts import has_surprisal
from cogjax.inputs.surprisal import Surprisal
from cogjax_schemas.errors import CogjaxError


def can_read(language_model: Surprisal, corpus: Corpus) -> bool:
    return not language_model.model.is_english_only or "en" in corpus.sentences["language"]


def gains_surprisal(corpus: Corpus, language_model: Surprisal) -> bool:
    return can_read(language_model, corpus) and not has_surprisal(corpus.texts)


def check_surprisal(corpus: Corpus, language_model: Surprisal) -> None:
    if has_surprisal(corpus.texts):
        raise CogjaxError(f"{corpus.name} has its own surprisal, which is used without --lm. Drop --lm.")
    if not can_read(language_model, corpus):
        raise CogjaxError(
            f"{language_model.model.name} knows only English, and {corpus.name} has none. "
            "Name a model of its language with --lm."
        )
