"""The commands that put a run to use."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cogjax
from cogjax_cli.options import (
    Columns,
    Language,
    MovedModel,
    Overwrite,
    RunFolder,
    Split,
    column_map,
)
from cogjax_cli.printing import print_tables
from cogjax_schemas.names import DEFAULT_RUN

ShippedOrRun = Annotated[
    Path | None, Option("--run", metavar="DIR", help="A run. Default: the shipped model.")
]


def predict(
    file: Annotated[
        Path,
        Argument(help="Sentences, a table of sentences or of words, Markdown, or - for standard input."),
    ],
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="A .csv, .tsv or .parquet table, or an .html page. Default: CSV on standard output.",
        ),
    ] = None,
    lang: Language = None,
    level: Annotated[
        str | None, Option(metavar="sentence|word", help="Default: as the input's rows are.")
    ] = None,
    column: Columns = None,
    split: Split = False,
    in_context: Annotated[
        bool, Option("--in-context", help="Read rows with one text_id as one text.")
    ] = False,
    lite: Annotated[bool, Option("--lite", help="Do without the encoder: faster, and no download.")] = False,
    lm: Annotated[
        str | None, Option(metavar="NAME|DIR", help="Add surprisal from a model of GPT-2's architecture.")
    ] = None,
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
    encoding: Annotated[str | None, Option(metavar="NAME", help="The file's, if it is misread.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Predict reading measures for your own sentences or words."""
    from cogjax.files.writing import check_output, write_chunks
    from cogjax.prediction.options import Options
    from cogjax.tables.stimuli import Stimuli

    options = Options(
        level=level,
        in_context=in_context,
        calibrated=calibration,
        lite=lite,
        lm=lm,
        skips=skips,
        definition=definition,
    )
    if out and out.suffix.lower() in (".html", ".htm"):
        from cogjax.report.text_page import save_page

        text = Stimuli(file, lang, column_map(column), split=True, encoding=encoding)
        save_page(out, cogjax.load(run, fold, precision, model=model), text, options, overwrite=overwrite)
        print(f"Wrote {out}")
        return
    check_output(out, overwrite)
    stimuli = Stimuli(file, lang, column_map(column), split, encoding)
    parts = cogjax.load(run, fold, precision, model=model).stream(stimuli, options)
    write_chunks(out, parts, overwrite=overwrite)


def calibrate(
    file: Annotated[str, Argument(help="Recordings of a few texts, as written by `data import`.")],
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="A new folder for the calibrated model. Default: the run itself."),
    ] = None,
    run: ShippedOrRun = None,
    model: MovedModel = None,
    overwrite: Overwrite = False,
) -> None:
    """Fit a model to a population's speed and slopes, for `predict --run` to apply."""
    from cogjax.report.terminal import calibration

    print_tables([calibration(cogjax.calibrate(file, run, out=out, overwrite=overwrite, model=model))])


def export(
    out: Annotated[Path, Option(metavar="DIR", help="A new folder.")],
    run: RunFolder = Path(DEFAULT_RUN),
    fold: Annotated[int | None, Option(help="Default: the first finished fold.")] = None,
    model: MovedModel = None,
) -> None:
    """Write one fold as a Hugging Face folder with a model card."""
    print(f"Wrote {cogjax.export_model(out, run, fold, model=model)}")
