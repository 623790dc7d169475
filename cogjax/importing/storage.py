"""A corpus as files: the sentence means, and beside them the rows per reader, word and fixation.

Since format 2, all files have one `stamp`, and each sentence says how many rows it has in each side file.
So a side file that is missing, stale or cut short is noticed, while sentences can still be filtered out.
"""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import polars as pl

from cogjax.corpora.corpus import Corpus
from cogjax.corpora.naming import corpus_name
from cogjax.files.inputs import protect_inputs
from cogjax.files.writing import check_output, write_together
from cogjax.importing import side_files
from cogjax.importing.options import FIXATION_LIMITS, Options, as_limits
from cogjax.importing.reports import read_report
from cogjax.importing.side_files import SIDE_FILES, STAMP, SideFile, header_of, read_stored
from cogjax.progress import say
from cogjax.tables.options import ReadOptions
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import DEFINITIONS, SENTENCE_MEASURES
from cogjax_schemas.names import SENTENCE_KEY, SIMULATED

_STAMP_PREFIX = "cogjax3_"
_KNOWN_PREFIXES = ("cogjax2_", _STAMP_PREFIX)
_FACTS = {"definition": DEFINITIONS, "split_unit": ("text", "sentence"), SIMULATED: ("true", "false")}


def import_corpus(
    file: str | Path | Sequence[str | Path],
    out: str | Path,
    language: str | None = None,
    *,
    definition: str | None = None,
    texts: str | Path | None = None,
    unit: str | None = None,
    family: str | None = None,
    fixation_limits: str | tuple[float, float] | None = FIXATION_LIMITS,
    overwrite: bool = False,
    **read_options: Unpack[ReadOptions],
) -> Corpus:
    """Read an eye-tracking report and write it as tables that `train`, `evaluate` and `calibrate` take.

    `file` may be several files, such as one per reader. `where` holds conditions such as `practice!=True`.
    `fixation_limits` are the shortest and the longest fixation to keep, in ms, and None keeps all.
    """
    paths = [Path(file)] if isinstance(file, str | Path) else list(map(Path, file))
    if not paths:
        raise CogjaxError("There is no file to import.")
    options = Options(
        language=language,
        definition=definition,
        texts=Path(texts) if texts else None,
        unit=unit,
        family=family,
        limits=as_limits(fixation_limits),
        **read_options,
    )
    protect_inputs([*paths, texts], [out, *(side.beside(Path(out)) for side in SIDE_FILES)])
    check_output(Path(out), overwrite)
    corpus, log = read_report(paths, options)
    for note in log.understood + log.notes:
        say(note)
    corpus.name = corpus_name(Path(out), simulated=corpus.is_simulated)
    write_corpus(corpus, Path(out), overwrite=overwrite)
    return corpus


def write_corpus(corpus: Corpus, out: Path, *, overwrite: bool = True) -> None:
    """Replaces the table and its own side files together, and never a file that only has such a name."""
    stamp = pl.lit(_STAMP_PREFIX + corpus.checksum()[:12]).alias(STAMP)
    facts = corpus.facts() | ({SIMULATED: True} if corpus.is_simulated else {})
    sentences = corpus.sentences.with_columns(**{name: pl.lit(fact) for name, fact in facts.items()})
    beside = {}
    for side, table in side_files.tables_of(corpus).items():
        counts = table.group_by(SENTENCE_KEY).len(side.row_counts)
        sentences = sentences.join(counts, SENTENCE_KEY, how="left", maintain_order="left")
        sentences = sentences.with_columns(pl.col(side.row_counts).fill_null(0))
        beside[side.beside(out)] = table.with_columns(stamp)
    sentences = sentences.with_columns(stamp)
    existing = [path for side in SIDE_FILES if (path := side.beside(out)).exists()]
    replaceable = [path for path in existing if _is_replaceable(path, out, sentences[STAMP][0])]
    if in_the_way := [path for path in existing if path in beside and path not in replaceable]:
        raise CogjaxError(
            f"{in_the_way[0]} is in the way, and does not belong to {out}. Move it, or choose another --out."
        )
    write_together({out: sentences} | beside, overwrite=overwrite)
    for path in set(replaceable) - set(beside):
        path.unlink()
    say(f"{corpus.describe()}\nWrote {', '.join(map(str, [out, *beside]))}.")


def _is_replaceable(path: Path, out: Path, new_stamp: str) -> bool:
    """A side file of the table that is being replaced, or one left by an attempt at this very import."""
    with contextlib.suppress(CogjaxError):
        first = header_of(path)
        if _is_stamped(first):
            return out.exists() or first[STAMP][0] == new_stamp
        return out.exists() and _is_format_1(header_of(out)) and side_files.is_format_1(first)
    return False


def read_corpus(path: Path) -> Corpus:
    """An imported table, or any report that needs no options to import."""
    first = header_of(path)
    if _is_stamped(first) and not first[STAMP][0].startswith(_KNOWN_PREFIXES):
        raise CogjaxError(f"{path} was written by a later version. Upgrade cogjax.")
    if (_is_stamped(first) and "text" in first.columns) or _is_format_1(first):
        return _read_imported(path)
    corpus, log = read_report([path], Options())
    for note in log.notes:
        say(note)
    return corpus


def _is_stamped(first: pl.DataFrame) -> bool:
    """A user's table may have a column of that name too."""
    return STAMP in first.columns and first[STAMP].cast(pl.String).str.contains(r"^cogjax\d+_").any()


def _is_format_1(table: pl.DataFrame) -> bool:
    columns = set(table.columns)
    has_means = not columns.isdisjoint(SENTENCE_MEASURES) and columns.isdisjoint(["reader", "word", STAMP])
    return has_means and {*SENTENCE_KEY, "text", "definition"} <= columns


def _read_imported(path: Path) -> Corpus:
    table = read_stored(path, "sentences")
    facts = {}
    for name in {*_FACTS} & {*table.columns}:
        facts[name], *others = table[name].cast(pl.String).str.to_lowercase().unique()
        if others or facts[name] not in _FACTS[name]:
            raise CogjaxError(f"{path} must have the same {name} in all rows: {' or '.join(_FACTS[name])}.")
    return Corpus(
        corpus_name(path, simulated=facts.get(SIMULATED) == "true"),
        facts.get("definition", "unknown"),
        side_files.contract_columns(table, "sentences"),
        split_unit=facts.get("split_unit", "text"),
        **side_files.read(path, _side_files_of(path, table), table),
    )


def _side_files_of(path: Path, table: pl.DataFrame) -> list[SideFile]:
    if STAMP not in table.columns:  # format 1 lists none, so they are those that are there and look right
        present = [side for side in SIDE_FILES if side.beside(path).exists()]
        return [side for side in present if side_files.is_format_1(header_of(side.beside(path)))]
    return [side for side in SIDE_FILES if side.row_counts in table.columns]
