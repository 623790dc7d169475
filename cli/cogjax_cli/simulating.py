"""The command that simulates readers."""

import itertools
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cogjax
from cogjax.simulating import DEFAULT_READERS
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
    Split,
    Where,
    column_map,
)
from cogjax_cli.predicting import ShippedOrRun
from cogjax_cli.printing import print_notes, write_or_preview
from cogjax_schemas.errors import CogjaxError

_SHOWN = (
    "first_fixation_duration",
    "first_pass_duration",
    "go_past_duration",
    "total_duration",
    "fixation_count",
)


def simulate(
    file: Annotated[
        Path,
        Argument(help="Sentences, a table of sentences or of words, Markdown, or - for standard input."),
    ],
    readers: Annotated[int, Option(metavar="N", help="How many. Each reads every text.")] = DEFAULT_READERS,
    seed: Annotated[int, Option(metavar="N", help="Another seed gives other readers.")] = 0,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="A .csv, .tsv or .parquet table with a row per reader and word, or an .html page of "
            "scanpaths. Default: a preview, or CSV into a pipe.",
        ),
    ] = None,
    fixations: Annotated[
        Path | None, Option(metavar="FILE", help="A table with a row per fixation, as `data import` reads.")
    ] = None,
    measures: Annotated[str | None, Option(metavar="NAME,NAME", help="The measures. Default: all.")] = None,
    lang: Language = None,
    split: Split = False,
    in_context: Annotated[
        bool, Option("--in-context", help="Read rows with one text_id as one passage, in one trial.")
    ] = False,
    lite: Annotated[bool, Option("--lite", help="Do without the encoder: faster, and no download.")] = False,
    lm: LanguageModel = None,
    run: ShippedOrRun = None,
    calibration: Annotated[bool, Option(help="Apply what `calibrate` has stored.")] = True,
    model: MovedModel = None,
    column: Columns = None,
    header: Header = None,
    where: Where = None,
    marks: Marks = None,
    encoding: Encoding = None,
    as_is: AsIs = False,
    overwrite: Overwrite = False,
) -> None:
    """Simulate readers of your texts, fixation by fixation."""
    from cogjax.files.inputs import protect_inputs
    from cogjax.files.writing import check_output, write_chunks
    from cogjax.prediction.options import Options, measure_names
    from cogjax.simulating.command import Simulation
    from cogjax.simulating.tables import fixation_rows
    from cogjax.tables.options import ReadOptions
    from cogjax.tables.stimuli import Stimuli

    simulation = Simulation(readers, seed, measure_names(measures))
    is_page = out is not None and out.suffix.lower() in (".html", ".htm")
    inputs = [file, run, model, lm]
    protect_inputs(inputs, [out])
    check_output(None if is_page else out, overwrite)
    check_output(fixations, overwrite, inputs)
    if out and fixations and out.resolve() == fixations.resolve():
        raise CogjaxError("--out and --fixations name the same file. They are two tables.")
    reading = ReadOptions(
        columns=column_map(column), header=header, where=where, marks=marks, encoding=encoding, as_is=as_is
    )
    stimuli = Stimuli(file, lang, split=split, **reading)
    options = Options(in_context=in_context, calibrated=calibration, lite=lite, lm=lm)
    batches = simulation.batches(cogjax.load(run, model=model), stimuli, options)
    for_fixations = batches
    if out and fixations:  # the words' predictions are kept, and the same trials are drawn again
        batches, for_fixations = itertools.tee(batches)

    if out and is_page:
        from cogjax.simulating.page import save_page

        save_page(out, stimuli.name, batches, readers, seed, overwrite=overwrite)
    elif out or not fixations:
        word = stimuli.text_column if stimuli.is_word_table else "word"
        write_or_preview(
            out,
            map(simulation.words, simulation.trials(batches)),
            overwrite=overwrite,
            title="Simulated readers, with durations in ms",
            columns=["reader", word, *(simulation.measures or _SHOWN)],
            notes=["0 stands for a skip, and in the first three durations for a skip on the first pass."],
        )
    if fixations:
        write_chunks(fixations, map(fixation_rows, simulation.trials(for_fixations)), overwrite=overwrite)
    if written := [str(path) for path in (out, fixations) if path]:
        print_notes([f"Wrote simulated readings to {' and '.join(written)}"])
