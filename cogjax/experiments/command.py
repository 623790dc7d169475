"""`cogjax contrast`."""

import dataclasses
from pathlib import Path
from typing import NamedTuple

import polars as pl

from cogjax.experiments.differences import mean_differences, paired, region_values
from cogjax.experiments.first_pass import is_first_pass, stepwise_words
from cogjax.experiments.items import Items, listed, read_items
from cogjax.experiments.regions import CRITICAL, SENTENCE, SPILLOVER, SPILLOVER_WORDS, sentences_of, words_of
from cogjax.files.atomic import atomic_path
from cogjax.files.writing import check_output, write_together
from cogjax.prediction.model import Model
from cogjax.prediction.options import Options
from cogjax.progress import say
from cogjax.runs.folder import SHIPPED, Run
from cogjax.tables.stimuli import StimulusSource
from cogjax.text.identifying import likely_language
from cogjax.text.languages import language_code
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import Level
from cogjax_schemas.names import DEFAULT_LANGUAGE_MODEL

AUTO, NONE = "auto", "none"


class Comparison(NamedTuple):
    differences: pl.DataFrame  # means over items, with intervals
    items: pl.DataFrame  # each item's values and differences
    files: list[Path]  # those written


class _Files(NamedTuple):
    table: Path
    items: Path
    plot: Path


def contrast(
    items: StimulusSource,
    baseline: str,
    language: str | None = None,
    *,
    out: str | Path | None = None,
    run: str | Path | None = None,
    lm: str | Path | None = AUTO,
    lite: bool = False,
    skips: str = "zero",
    columns: dict[str, str] | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> pl.DataFrame:
    """Each condition minus the `baseline`, per region and measure, with a 95% interval over items.

    `items` is a file or a table with `item`, `condition` and `text`, whose region is in square brackets.
    `out` names a table, beside which go each item's differences and a plot. `lm` is by default GPT-2 for
    English, and None does without. The rest are the options of `cogjax contrast`.

    >>> contrast("items.csv", baseline="predictable", language="en")  # doctest: +SKIP
    """
    options = Options(lite=lite, lm=NONE if lm is None else str(lm), skips=skips)
    table = read_items(items, language, columns, encoding)
    return compare(table, str(baseline), options, run=run, out=out, overwrite=overwrite).differences


def compare(
    items: Items,
    baseline: str,
    options: Options,
    *,
    run: str | Path | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> Comparison:
    files = None if out is None else _files(Path(out), overwrite)
    conditions = items.rows["condition"].unique(maintain_order=True).to_list()
    if baseline not in conditions:
        raise CogjaxError(f"{items.source} has no condition {baseline}. It has: {', '.join(conditions)}.")
    model = Model(Run(SHIPPED if run is None else run))
    pairs = paired(_region_values(items, model, options), baseline)
    differences = mean_differences(pairs).with_columns(skips=pl.lit(options.skips))
    if files:
        from cogjax.experiments.plot import save_plot

        with atomic_path(files.plot, overwrite=overwrite) as partial:
            save_plot(differences, partial, simulated=model.is_simulated)
            write_together({files.table: differences, files.items: pairs}, overwrite=overwrite)
    return Comparison(differences, pairs, list(files or ()))


def _files(out: Path, overwrite: bool) -> _Files:
    """A name without an extension is a folder."""
    table = out / "contrast.csv" if out.is_dir() or not out.suffix else out
    files = _Files(table, table.with_suffix(f".items{table.suffix}"), table.with_suffix(".png"))
    check_output(files.table, overwrite)
    check_output(files.items, overwrite)
    return files


def _region_values(items: Items, model: Model, options: Options) -> pl.DataFrame:
    rows = _with_language(items.rows)
    options = dataclasses.replace(options, lm=_language_model(rows, model, options))
    # The model checks what the user gave: a guessed language must not choose a calibration.
    model.check(items.rows, options, items.source, by_word=False)
    for note in model.notes():
        say(note)
    sentences = sentences_of(rows, items.source)
    words = words_of(sentences)
    _note_short_spillovers(words)
    wanted = words.filter(pl.col(CRITICAL) | pl.col(SPILLOVER))
    words = words.hstack(stepwise_words(model, sentences, wanted, items.source, options))
    per_word = model.shown_measures(Level.WORD, options)
    with_skips = model.shown_measures(Level.WORD, Options(skips="zero"))
    per_sentence = [measure for measure in with_skips if not is_first_pass(measure)]
    return region_values(words, {CRITICAL: per_word, SPILLOVER: per_word, SENTENCE: per_sentence})


def _with_language(rows: pl.DataFrame) -> pl.DataFrame:
    """Matching for frequency needs one, so it is guessed where it is not given."""
    unknown = rows.filter(pl.col("language").is_null())
    if unknown.is_empty():
        return rows
    guess = language_code(likely_language(unknown["text"]))
    say(f"No language was given. The items look like {guess}; if they are not, pass --lang.")
    return rows.with_columns(pl.col("language").fill_null(guess))


def _language_model(rows: pl.DataFrame, model: Model, options: Options) -> str | None:
    if options.lm != AUTO:
        return None if options.lm == NONE else options.lm
    if options.lite or not model.uses_surprisal:
        return None
    if (rows["language"] == "en").all():
        return DEFAULT_LANGUAGE_MODEL
    say("Surprisal is not used, which weakens effects of context. --lm names a model of the items' language.")
    return None


def _note_short_spillovers(words: pl.DataFrame) -> None:
    sizes = words.group_by("item", "condition", maintain_order=True).agg(pl.col(SPILLOVER).sum())
    short = sizes.filter(pl.col(SPILLOVER) < SPILLOVER_WORDS)["item"].unique(maintain_order=True)
    if len(short):
        say(
            f"These items end less than {SPILLOVER_WORDS} words after the region, so their spillover has the "
            f"words that all conditions have, if any: {listed(short.to_list())}."
        )
