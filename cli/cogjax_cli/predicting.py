"""The commands that put a run to use."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cogjax
from cogjax_cli.options import Columns, Language, OptionalOut, Overwrite, RunFolder, Split, column_map
from cogjax_cli.printing import print_tables
from cogjax_schemas.names import DEFAULT_RUN


def predict(
    file: Annotated[
        Path, Argument(help="One sentence per line, a table with a text column, or - for standard input.")
    ],
    out: OptionalOut = None,
    run: RunFolder = Path(DEFAULT_RUN),
    lang: Language = None,
    level: Annotated[
        str, Option(metavar="sentence|word", help="word needs a run of the words recipe.")
    ] = "sentence",
    column: Columns = None,
    split: Split = False,
    in_context: Annotated[
        bool, Option("--in-context", help="Read rows with one text_id as one text.")
    ] = False,
    fold: Annotated[int | None, Option(help="Use one fold, which is faster. Default: all.")] = None,
    calibration: Annotated[bool, Option(help="Apply what `calibrate` has stored.")] = True,
    precision: Annotated[
        str | None, Option(help="bfloat16 or float32. Default: as the run was trained.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Predict reading measures for your own sentences."""
    from cogjax.corpora.stimuli import Stimuli
    from cogjax.files.writing import check_output, write_chunks

    check_output(out, overwrite)
    stimuli = Stimuli(file, lang, column_map(column), split)
    write_chunks(out, cogjax.load(run, fold, precision).stream(stimuli, level, in_context, calibration))


def calibrate(
    file: Annotated[str, Argument(help="Recordings of a few texts, as written by `data import`.")],
    run: RunFolder = Path(DEFAULT_RUN),
    overwrite: Overwrite = False,
) -> None:
    """Fit a population's reading speed, for `predict` to apply."""
    import polars as pl

    factors = cogjax.calibrate(file, run, overwrite=overwrite)
    shown = factors.with_columns(pl.col("factor").round(3)).cast(pl.String)
    print_tables([(f"Speed factors, stored in {run / 'calibration.json'}", shown)])


def export(
    out: Annotated[Path, Option(metavar="DIR", help="A new folder.")],
    run: RunFolder = Path(DEFAULT_RUN),
    fold: Annotated[int | None, Option(help="Default: the first finished fold.")] = None,
) -> None:
    """Write one fold as a Hugging Face folder with a model card."""
    print(f"Wrote {cogjax.export_model(out, run, fold)}")
