"""The paper's experiments."""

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
    Marks,
    MovedModel,
    OptionalOut,
    Overwrite,
    RunFolder,
    Split,
    Where,
    column_map,
)
from cogjax_cli.printing import print_tables, write_or_preview
from cogjax_schemas.names import DEFAULT_RUN


def features(
    file: Annotated[
        Path, Argument(help="A .conllu file, one sentence per line, or a table with a text column.")
    ],
    out: OptionalOut = None,
    lang: Language = None,
    udpipe_model: Annotated[
        Path | None,
        Option(help="Parse with this UDPipe 1 model. The published ones are for non-commercial use."),
    ] = None,
    split: Split = False,
    column: Columns = None,
    header: Header = None,
    where: Where = None,
    marks: Marks = None,
    encoding: Encoding = None,
    as_is: AsIs = False,
    overwrite: Overwrite = False,
) -> None:
    """Compute the nine complexity features of each sentence."""
    from cogjax.files.writing import check_output
    from cogjax.tables.options import ReadOptions

    check_output(out, overwrite, [file, udpipe_model])
    columns = column_map(column)
    reading = ReadOptions(
        columns=columns, header=header, where=where, marks=marks, encoding=encoding, as_is=as_is
    )
    table = cogjax.extract_features(file, lang, udpipe_model=udpipe_model, split=split, **reading)
    names = ["sentence_text", columns.get("text", "text"), "sentence", *table.columns]
    text = next(name for name in names if name in table.columns)
    write_or_preview(
        out,
        [table],
        overwrite=overwrite,
        title="Complexity features",
        columns=[text, "sentence_length", "word_length", "word_frequency", "tree_depth"],
        notes=[f"Why some are empty: {reason}." for reason in table["missing_reason"].drop_nulls().head(1)],
    )


def baselines(run: RunFolder = Path(DEFAULT_RUN)) -> None:
    """Fit the paper's SVRs, and correlate features with reading."""
    from cogjax.paper.experiment_tables import svrs_in_short
    from cogjax.report.score_tables import NOT_COMPARABLE

    scores = cogjax.baselines(run)
    footnote = [] if scores["comparable"].all() else [f"{NOT_COMPARABLE}."]
    print_tables(svrs_in_short(scores), *footnote, f"Every score and correlation: cogjax report --run {run}")


def probe(
    run: RunFolder = Path(DEFAULT_RUN),
    langs: Annotated[
        str, Option(help="PUD languages, or your own treebanks as in sv=talbanken.conllu.")
    ] = "en,ko,tr",
    model: Annotated[
        str | None,
        Option(metavar="NAME|DIR", help="The encoder, if there is no run or its folder has moved."),
    ] = None,
) -> None:
    """Probe every layer for the nine complexity features."""
    from cogjax.paper.experiment_tables import probing_in_short

    print_tables(
        [probing_in_short(cogjax.probe(run, langs, model))],
        "Length only uses no encoder. Less length probes for what length leaves over.",
        f"Every language, layer and control is in {run / 'probes.csv'}.",
    )


def scramble(
    run: RunFolder = Path(DEFAULT_RUN),
    shuffles: Annotated[int, Option(help="Per sentence and kind of scrambling.")] = 3,
    model: MovedModel = None,
) -> None:
    """Score a run on scrambled words and on permuted pairs."""
    from cogjax.paper.experiment_tables import scrambling_in_short

    print_tables(
        scrambling_in_short(cogjax.scramble(run, shuffles, model=model)),
        "R² is explained variance, less a penalty for a wrong mean. Its change is the sum of the last "
        "two columns, and only lost variance means that sentences are told apart less well.",
        f"Every language and scaling is in {run / 'scramble.csv'}.",
    )
