"""`cogjax predict --out page.html`: a text shaded by predicted reading time, and where it is hard."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from cogjax.corpora.naming import is_simulated
from cogjax.files.atomic import atomic_path
from cogjax.files.reading import CHUNK_ROWS
from cogjax.prediction.model import Model, load
from cogjax.prediction.options import Options
from cogjax.report.hardness import hardest_sentences, hardest_words, with_usual_times
from cogjax.report.shading import Scale, pieces_of, render, shaded_paragraphs
from cogjax.tables.stimuli import Chunk, Stimuli, StimulusSource
from cogjax.text.words import with_words
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level


class _Sentences(Stimuli):
    """Any input's sentences, read once and without the user's other columns."""

    def __init__(self, stimuli: Stimuli) -> None:
        self.name = stimuli.name
        table = pl.concat(chunk.ours for chunk in stimuli).drop_nulls("text")
        if "paragraph" not in table.columns:  # a table of words has only texts
            table = table.with_columns(paragraph=pl.struct("language", "text_id").rle_id())
        self.table = with_words(table)

    @property
    def is_word_table(self) -> bool:
        return False

    def __iter__(self) -> Iterator[Chunk]:
        for part in self.table.iter_slices(CHUNK_ROWS):
            yield Chunk(part.select("paragraph"), part)


def write_page(
    text: StimulusSource,
    out: str | Path,
    language: str | None = None,
    *,
    model: Model | None = None,
    columns: dict[str, str] | None = None,
    encoding: str | None = None,
    in_context: bool = False,
    lite: bool = False,
    lm: str | Path | None = None,
    overwrite: bool = False,
) -> Path:
    """Write one self-contained page for a file, a list of paragraphs or a table. Returns its path.

    `model` comes from `load`, and is by default the shipped one. The rest are options of `cogjax predict`.
    """
    options = Options(in_context=in_context, lite=lite, lm=None if lm is None else str(lm))
    stimuli = Stimuli(text, language, columns, split=True, encoding=encoding)
    save_page(Path(out), model or load(), stimuli, options, overwrite=overwrite)
    return Path(out)


def save_page(path: Path, model: Model, stimuli: Stimuli, options: Options, *, overwrite: bool) -> None:
    if options.level == Level.SENTENCE or options.skips != "zero":
        raise CogjaxError("A page adds up each word's time over all readers. Drop --level and --skips.")
    if "total_duration" not in model.measures:
        raise CogjaxError(f"A page shows total duration, which {model.run.path} has not learned. Drop --run.")
    with atomic_path(path, overwrite=overwrite) as partial:
        partial.write_text(_page(model, _Sentences(stimuli), options), encoding="utf-8")


def _page(model: Model, sentences: _Sentences, options: Options) -> str:
    predicted = pl.concat(
        part.select("paragraph", value="predicted_total_duration")
        for part in model.stream(sentences, dataclasses.replace(options, level=Level.WORD))
    )
    words = pieces_of(sentences.table).hstack(predicted)
    scale = Scale.of(words["value"])
    words = words.with_columns(
        place=pl.int_range(pl.len()),
        language=sentences.table["language"].gather(words["sentence"]),
        shade=scale.shade(pl.col("value")),
    )
    words = with_usual_times(words)
    hard_words, hard_sentences = hardest_words(words), hardest_sentences(words)
    return render(
        "text.html",
        title=f"Reading time: {Path(sentences.name).name}",
        minutes=words["value"].sum() / 60_000,
        words=words.height,
        sentences=sentences.table.height,
        scale=scale,
        paragraphs=shaded_paragraphs(words),
        hard_words=hard_words.to_dicts(),
        hard_sentences=hard_sentences.to_dicts(),
        anchors={*hard_words["place"], *hard_sentences["place"]},
        simulated=any(map(is_simulated, model.run.settings().corpora)),
        lacks_language=sentences.table["language"].has_nulls() and not options.lm,
    )
