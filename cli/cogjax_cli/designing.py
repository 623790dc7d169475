"""The command that compares experimental conditions."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cogjax_cli.options import Columns, Language, Overwrite, column_map
from cogjax_cli.predicting import ShippedOrRun
from cogjax_cli.printing import print_tables

_SKIPS = {
    "zero": "A skipped word counts as 0 ms. --skips exclude gives means over the readers who fixate it.",
    "exclude": "A word's durations are means over the readers who fixate it. The sentence counts skips as 0.",
}


def contrast(
    file: Annotated[
        Path, Argument(help="A table of item, condition and text, with one region in [square brackets].")
    ],
    baseline: Annotated[str, Option(metavar="NAME", help="The condition that the others are compared with.")],
    lang: Language = None,
    out: Annotated[
        Path | None,
        Option(
            "--out",
            metavar="OUT",
            help="A .csv, .tsv or .parquet file, or a folder. A plot and each item's values join it.",
        ),
    ] = None,
    lm: Annotated[
        str, Option(metavar="NAME|DIR|none", help="The model for surprisal. auto is GPT-2 for English.")
    ] = "auto",
    lite: Annotated[
        bool,
        Option("--lite", help="Do without the encoder and GPT-2: no download, and no syntax or meaning."),
    ] = False,
    skips: Annotated[
        str, Option(metavar="zero|exclude", help="What a reader who skips a word counts as in its mean.")
    ] = "zero",
    column: Columns = None,
    run: ShippedOrRun = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The file's, if it is misread.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Predict how the conditions of an experiment differ, and check how well they are matched."""
    from cogjax.experiments.command import compare
    from cogjax.experiments.items import read_items
    from cogjax.experiments.summary import summaries
    from cogjax.prediction.options import Options

    options = Options(lite=lite, lm=lm, skips=skips)
    items = read_items(file, lang, column_map(column), encoding)
    result = compare(items, baseline, options, run=run, out=out, overwrite=overwrite)
    for title, table, matching in summaries(result.differences, result.items):
        print_tables([(title, table)])
        print("\n".join(matching))
    print(f"\n{_SKIPS[skips]}")
    if result.files:
        print(f"Wrote {', '.join(map(str, result.files))}")


COMMANDS = (contrast,)
