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
    OptionalOut,
    Out,
    Overwrite,
    Split,
    Where,
    column_map,
)


def fetch() -> None:
    """Download the public corpora and treebanks now, for use offline."""
    print(f"All data files are in {cogjax.fetch_all()}")


def export(
    corpus: Annotated[str, Argument(help="A public corpus, such as geco, meco or provo.")],
    out: Out,
    overwrite: Overwrite = False,
) -> None:
    """Write a public corpus as a table of sentence means."""
    cogjax.export_corpus(corpus, out, overwrite=overwrite)


def import_(
    files: Annotated[
        list[Path],
        Argument(
            help="Data Viewer or popEye reports, the GECO workbook, or any tables. Often one per reader."
        ),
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
        Path | None, Option(help="The full texts, one per line, for a report that shortens them.")
    ] = None,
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
        overwrite=overwrite,
    )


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
    column: Columns = None,
    split: Split = False,
    overwrite: Overwrite = False,
) -> None:
    """Compute the nine complexity features of each sentence."""
    from cogjax.files.writing import check_output, write_table

    check_output(out, overwrite)
    table = cogjax.extract_features(
        file, lang, udpipe_model=udpipe_model, columns=column_map(column), split=split
    )
    write_table(out, table, overwrite=overwrite)


def doctor() -> None:
    """Show the devices, versions, data and caches."""
    for name, fact in cogjax.doctor().items():
        print(f"{name}: {fact}")
