"""The commands that put a run to use."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cogjax
from cogjax_cli.options import (
    AsIs,
    Columns,
    Encoding,
    Header,
    Language,
    LanguageModel,
    Marks,
    MovedModel,
    Overwrite,
    RunFolder,
    Split,
    Where,
    column_map,
)
from cogjax_cli.printing import print_notes, print_tables, write_or_preview
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import DEFAULT_RUN

ShippedOrRun = Annotated[
    Path | None, Option("--run", metavar="DIR", help="A run. Default: the shipped model.")
]
_SHOWN_FOR_WORDS = (
    "total_duration",
    "first_fixation_duration",
    "first_pass_duration",
    "skip_rate",
    "regression_rate",
)
_SHOWN_FOR_SENTENCES = ("total_duration", "fixation_count")


def predict(
    files: Annotated[
        list[Path],
        Argument(
            help="Sentences, a table of sentences or of words, Markdown, or - for standard input. "
            "A page takes several, and sets them side by side."
        ),
    ],
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="A .csv, .tsv or .parquet table, or an .html page. Default: a preview, or CSV into a pipe.",
        ),
    ] = None,
    lang: Language = None,
    level: Annotated[
        str | None, Option(metavar="sentence|word", help="Default: as the input's rows are.")
    ] = None,
    measures: Annotated[
        str | None,
        Option(metavar="NAME,NAME", help="Only these, such as total_duration,skip_rate. Default: all."),
    ] = None,
    split: Split = False,
    in_context: Annotated[
        bool, Option("--in-context", help="Read rows with one text_id as one text.")
    ] = False,
    lite: Annotated[bool, Option("--lite", help="Do without the encoder: faster, and no download.")] = False,
    lm: LanguageModel = None,
    skips: Annotated[
        str, Option(metavar="zero|exclude", help="What a reader who skips a word counts as in its mean.")
    ] = "zero",
    definition: Annotated[
        str | None,
        Option(
            metavar="word_sum|sentence_region", help="Of a sentence's first-pass and regression duration."
        ),
    ] = None,
    run: ShippedOrRun = None,
    fold: Annotated[int | None, Option(help="Use just this fold of the run.")] = None,
    calibration: Annotated[bool, Option(help="Apply what `calibrate` has stored.")] = True,
    precision: Annotated[
        str | None, Option(help="int8, bfloat16 or float32. Default: as the model was trained.")
    ] = None,
    model: MovedModel = None,
    column: Columns = None,
    header: Header = None,
    where: Where = None,
    marks: Marks = None,
    encoding: Encoding = None,
    as_is: AsIs = False,
    overwrite: Overwrite = False,
) -> None:
    """Predict reading measures for your own sentences or words."""
    from cogjax.files.inputs import protect_inputs
    from cogjax.files.writing import check_output
    from cogjax.prediction.options import Options, measure_names
    from cogjax.tables.options import ReadOptions
    from cogjax.tables.stimuli import Stimuli

    options = Options(
        level=level,
        measures=measure_names(measures),
        in_context=in_context,
        calibrated=calibration,
        lite=lite,
        lm=lm,
        skips=skips,
        definition=definition,
    )
    reading = ReadOptions(
        columns=column_map(column), header=header, where=where, marks=marks, encoding=encoding, as_is=as_is
    )
    if out and out.suffix.lower() in (".html", ".htm"):
        from cogjax.report.text_page import save_page

        protect_inputs([*files, run, model, lm], [out])
        texts = [Stimuli(file, lang, split=True, **reading) for file in files]
        save_page(out, cogjax.load(run, fold, precision, model=model), texts, options, overwrite=overwrite)
        print_notes([f"Wrote {out}"])
        return
    if len(files) > 1:
        raise CogjaxError(
            f"A table takes one file, and got {len(files)}. Predict each by itself, or set them side by side "
            f"with --out page.html. If {files[1]} is to be written, put --out before it."
        )
    check_output(out, overwrite, [*files, run, model, lm])
    stimuli = Stimuli(files[0], lang, split=split, **reading)
    by_word = options.level == "word" or (options.level is None and stimuli.is_word_table)
    new_rows = "word" if by_word else "text"
    text_column = stimuli.text_column if stimuli.is_word_table == by_word else new_rows
    shown = options.measures or (_SHOWN_FOR_WORDS if by_word else _SHOWN_FOR_SENTENCES)
    write_or_preview(
        out,
        cogjax.load(run, fold, precision, model=model).stream(stimuli, options),
        overwrite=overwrite,
        title="Predicted means over readers, with durations in ms",
        columns=[text_column, *(f"predicted_{name}" for name in shown), "surprisal"],
        intervals=options.measures or shown[:1],
        notes=_notes(shown, skips) if by_word else [],
    )


def _notes(measures: Sequence[str], skips: str) -> list[str]:
    counted = "counts as 0 ms in" if skips == "zero" else "is left out of"
    notes = [f"A reader who skips a word {counted} its durations."]
    if "skip_rate" in measures:
        notes.append("The skip rate is the share of readers who never fixate the word.")
    return notes


def calibrate(
    file: Annotated[str, Argument(help="Recordings of a few texts, as written by `data import`.")],
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="A new folder for the calibrated model. Default: the run itself."),
    ] = None,
    run: ShippedOrRun = None,
    lm: LanguageModel = None,
    model: MovedModel = None,
    overwrite: Overwrite = False,
) -> None:
    """Fit a model to your readers, for `predict --run` to apply."""
    from cogjax.report.terminal import calibration

    errors = cogjax.calibrate(file, run, out=out, lm=lm, overwrite=overwrite, model=model)
    print_tables(calibration(errors))


def export(
    out: Annotated[Path, Option(metavar="DIR", help="A new folder.")],
    run: RunFolder = Path(DEFAULT_RUN),
    fold: Annotated[int | None, Option(help="Default: the first finished fold.")] = None,
    model: MovedModel = None,
) -> None:
    """Write one fold as a Hugging Face folder with a model card."""
    print_notes([f"Wrote {cogjax.export_model(out, run, fold, model=model)}"])
