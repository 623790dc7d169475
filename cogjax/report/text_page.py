"""`cogjax predict --out page.html`: texts shaded by predicted reading time, and where they are hard."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from cogjax.files.atomic import atomic_path
from cogjax.files.inputs import protect_inputs
from cogjax.prediction.model import Model, load, sentences_to_predict
from cogjax.prediction.options import Options
from cogjax.report.hardness import difficulty, hardest_sentences, hardest_words, with_usual_times
from cogjax.report.shading import Scale, pieces_of, render, shaded_paragraphs
from cogjax.tables.options import ReadOptions
from cogjax.tables.stimuli import Chunk, Stimuli, StimulusSource
from cogjax.text.words import with_words
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level


def write_page(
    text: StimulusSource,
    out: str | Path,
    language: str | None = None,
    *,
    beside: Sequence[StimulusSource] = (),
    model: Model | None = None,
    in_context: bool = False,
    lite: bool = False,
    lm: str | Path | None = None,
    overwrite: bool = False,
    **read_options: Unpack[ReadOptions],
) -> Path:
    """Write one self-contained page for a file, a list of paragraphs or a table. Returns its path.

    The texts in `beside` stand next to it, on the same colour scale. `model` comes from `load`, and is by
    default the shipped one. The rest are options of `cogjax predict`.
    """
    if isinstance(beside, str | Path):
        raise CogjaxError(f"beside takes a list of texts, as in beside=[{str(beside)!r}].")
    sources, model = [text, *beside], model or load()
    protect_inputs([*sources, model.run.path, lm], [out])
    options = Options(in_context=in_context, lite=lite, lm=None if lm is None else str(lm))
    texts = []
    for number, source in enumerate(sources, start=1):
        name = None if isinstance(source, str | Path) else f"Text {number}"
        texts.append(Stimuli(source, language, split=True, name=name, **read_options))
    save_page(Path(out), model, texts, options, overwrite=overwrite)
    return Path(out)


def save_page(
    path: Path, model: Model, texts: Sequence[Stimuli], options: Options, *, overwrite: bool
) -> None:
    if options.level == Level.SENTENCE or options.skips != "zero" or options.measures:
        raise CogjaxError(
            "A page shows each word's total duration over all readers. Drop --level, --skips and --measures."
        )
    if "total_duration" not in model.measures:
        raise CogjaxError(f"A page shows total duration, which {model.run.path} has not learned. Drop --run.")
    with atomic_path(path, overwrite=overwrite) as partial:
        parts = [
            _predicted(model, chunk, options, text.name).with_columns(text=number)
            for number, text in enumerate(texts)
            for chunk in model.checked_chunks(text, options, by_word=True)
        ]
        words = pl.concat(part.with_columns(part=number) for number, part in enumerate(parts))
        page = _page(words, _titles([text.name for text in texts]), model, options)
        partial.write_text(page, encoding="utf-8")


def _predicted(model: Model, chunk: Chunk, options: Options, source: str) -> pl.DataFrame:
    sentences = with_words(sentences_to_predict(chunk, options))
    if "paragraph" not in sentences.columns:  # a table of words has only texts
        sentences = sentences.with_columns(paragraph=pl.struct("language", "text_id").rle_id())
    words = pieces_of(sentences)
    return words.with_columns(
        *sentences.select(pl.col("paragraph").cast(pl.Int64), "language")[words["sentence"]],
        value=model.predict_words(sentences, options, source)["total_duration"],
    )


def _titles(paths: list[str]) -> list[str]:
    """A page gets passed on, so it names folders only where two files have the same name."""
    names = [Path(path).name for path in paths]
    return names if len(set(names)) == len(names) else paths


def _page(words: pl.DataFrame, titles: list[str], model: Model, options: Options) -> str:
    scale = Scale.of(words["value"])
    words = words.with_columns(
        place=pl.int_range(pl.len()),
        sentence=pl.struct("part", "sentence").rle_id(),
        shade=scale.shade(pl.col("value")),
    )
    return render(
        "text.html",
        title=f"Reading time: {', '.join(titles)}",
        texts=list(map(_text, titles, with_usual_times(words).partition_by("text"))),
        scale=scale,
        simulated=model.is_simulated,
        lacks_language=words["language"].has_nulls() and not options.lm,
        several_languages=words["language"].n_unique() > 1,
    )


def _text(title: str, words: pl.DataFrame) -> dict[str, Any]:
    hard_words, hard_sentences = hardest_words(words), hardest_sentences(words)
    return {
        "title": title,
        "difficulty": difficulty(words),
        "seconds": words["value"].sum() / 1000,
        "words": words.height,
        "sentences": words["sentence"].n_unique(),
        "paragraphs": shaded_paragraphs(words),
        "first_place": words["place"][0],
        "anchors": {*hard_words["place"], *hard_sentences["place"]},
        "hard_words": hard_words.to_dicts(),
        "hard_sentences": hard_sentences.to_dicts(),
    }
