"""A corpus by its public name or its file."""

import dataclasses
from pathlib import Path

from cogjax.corpora.corpus import Corpus
from cogjax.corpora.registry import PUBLIC, load_public
from cogjax.files.writing import check_output
from cogjax.importing.storage import read_corpus, write_corpus
from cogjax_schemas.errors import CogjaxError

CorpusSource = str | Path | Corpus


def load_corpus(source: CorpusSource) -> Corpus:
    """A public corpus such as `meco`, or a file: an imported table, or a report that needs no options."""
    if isinstance(source, Corpus):
        return source
    if str(source) in PUBLIC:
        return load_public(str(source))
    if not Path(source).exists():
        raise CogjaxError(f"There is no file {source}. A corpus is a file, or one of: {', '.join(PUBLIC)}.")
    corpus = read_corpus(Path(source))
    if corpus.name.lower() in PUBLIC:
        # The public names select published features and the paper's numbers.
        return dataclasses.replace(corpus, name=f"{corpus.name}_file")
    return corpus


def export_corpus(name: str, out: str | Path, *, overwrite: bool = False) -> Corpus:
    """Write a public corpus in the layout of an imported table."""
    if name not in PUBLIC:
        raise CogjaxError(f"Unknown corpus {name!r}. Choose from: {', '.join(PUBLIC)}.")
    check_output(Path(out), overwrite)
    corpus = load_corpus(name)
    write_corpus(corpus, Path(out), overwrite=overwrite)
    return corpus
