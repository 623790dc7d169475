"""The commands that need no run."""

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
    Out,
    Overwrite,
    Where,
    column_map,
)
from cogjax_cli.printing import print_notes


def fetch() -> None:
    """Download the public corpora and treebanks now, for use offline."""
    print(f"All data files are in {cogjax.fetch_all()}")


def export(
    corpus: Annotated[str, Argument(help="A public corpus, such as geco, meco or provo.")],
    out: Out,
    overwrite: Overwrite = False,
) -> None:
    """Write a public corpus as an imported table."""
    cogjax.export_corpus(corpus, out, overwrite=overwrite)


def import_(
    files: Annotated[
        list[Path],
        Argument(help="Reports of fixations, words or sentences: Data Viewer's, popEye's or any tables."),
    ],
    out: Out,
    lang: Language = None,
    column: Columns = None,
    header: Header = None,
    where: Where = None,
    marks: Marks = None,
    unit: Annotated[
        str | None, Option(metavar="ms|s", help="The unit of the durations. Default: ms.")
    ] = None,
    encoding: Encoding = None,
    as_is: AsIs = False,
    definition: Annotated[
        str | None,
        Option(help="How a sentence table defines first pass and regression: word_sum or sentence_region."),
    ] = None,
    texts: Annotated[
        Path | None, Option(help="The full texts, one per line, for fixations or shortened labels.")
    ] = None,
    fixation_limits: Annotated[
        str, Option(metavar="MS,MS|none", help="The shortest and the longest fixation to keep.")
    ] = "80,1200",
    family: Annotated[
        str | None,
        Option(metavar="NAME", help="Corpora of one family, such as meco, have the same text under each id."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Turn an eye-tracking report into a table to train on."""
    cogjax.import_corpus(
        files,
        out,
        lang,
        columns=column_map(column),
        definition=definition,
        texts=texts,
        header=header,
        where=where,
        marks=marks,
        as_is=as_is,
        encoding=encoding,
        unit=unit,
        family=family,
        fixation_limits=fixation_limits,
        overwrite=overwrite,
    )


def doctor() -> None:
    """Show the devices, versions, data and caches."""
    print_notes(f"{name}: {fact}" for name, fact in cogjax.doctor().items())
