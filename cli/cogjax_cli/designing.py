"""The commands that design an experiment."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from cogjax_cli.options import AsIs, Columns, Encoding, Header, Language, Marks, Overwrite, Where, column_map
from cogjax_cli.predicting import ShippedOrRun
from cogjax_cli.printing import print_notes, print_tables
from cogjax_schemas.power import EFFECT_SPREAD, EXPERIMENTS, READERS, SHARED_MISSES

if TYPE_CHECKING:
    from cogjax.experiments.summary import Section

StimulusList = Annotated[
    Path,
    Argument(
        help="A table of item, condition and text. Its critical words are in [square brackets], or come from "
        "--regions, --critical, --column target=NAME or --column position=NAME."
    ),
]
Baseline = Annotated[
    str | None, Option(metavar="NAME", help="The condition that the others are compared with.")
]
Factors = Annotated[
    str | None, Option(metavar="A,B", help="The factors' columns, for main effects and interactions.")
]
Regions = Annotated[
    str | None,
    Option(
        metavar="START,[NOUN],END",
        help="The columns that make the sentence, the critical one in brackets. [a|b] is one per condition.",
    ),
]
Critical = Annotated[
    str | None,
    Option(
        metavar="differing|N|N-M",
        help="If the list marks no region: the words in which an item's conditions differ, or their numbers.",
    ),
]
AutoLanguageModel = Annotated[
    str, Option(metavar="NAME|DIR|none", help="The model for surprisal. auto is GPT-2 for English.")
]
Lite = Annotated[
    bool, Option("--lite", help="Do without the encoder and GPT-2: no download, and no syntax or meaning.")
]
Skips = Annotated[
    str, Option(metavar="zero|exclude", help="A skipped region's durations count as 0 ms, or are left out.")
]


def contrast(
    file: StimulusList,
    baseline: Baseline = None,
    factors: Factors = None,
    regions: Regions = None,
    critical: Critical = None,
    column: Columns = None,
    where: Where = None,
    lang: Language = None,
    out: Annotated[
        Path | None,
        Option(
            "--out",
            metavar="OUT",
            help="A .csv, .tsv or .parquet file, or a folder. A plot and each item's values join it.",
        ),
    ] = None,
    skips: Skips = "zero",
    lm: AutoLanguageModel = "auto",
    lite: Lite = False,
    run: ShippedOrRun = None,
    header: Header = None,
    marks: Marks = None,
    encoding: Encoding = None,
    as_is: AsIs = False,
    overwrite: Overwrite = False,
) -> None:
    """Predict how conditions differ, and check their matching."""
    from cogjax.experiments.command import compare
    from cogjax.experiments.summary import closing_notes, contrast_sections

    result = compare(
        file,
        baseline,
        lang,
        factors=factors,
        regions=regions,
        critical=critical,
        out=out,
        run=run,
        lm=lm,
        lite=lite,
        skips=skips,
        overwrite=overwrite,
        columns=column_map(column),
        header=header,
        where=where,
        marks=marks,
        encoding=encoding,
        as_is=as_is,
    )
    _print(contrast_sections(result), closing_notes(result), result.files)


def power(
    file: StimulusList,
    baseline: Baseline = None,
    factors: Factors = None,
    readers: Annotated[str, Option(metavar="N,N", help="The numbers of readers to try.")] = READERS,
    items: Annotated[
        int | None, Option(metavar="N", help="How many items the study will have. Default: as in the file.")
    ] = None,
    effect: Annotated[
        list[str] | None,
        Option(
            metavar="[EFFECT:]MEASURE=SIZE",
            help="Such as total_duration=30. Repeatable. Default: the model's own effects.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            "--out", metavar="OUT", help="A .csv, .tsv or .parquet file, or a folder. The curve joins it."
        ),
    ] = None,
    trials: Annotated[
        Path | None, Option(metavar="FILE", help="Write one simulated experiment, ready for lme4.")
    ] = None,
    regions: Regions = None,
    critical: Critical = None,
    column: Columns = None,
    where: Where = None,
    lang: Language = None,
    skips: Skips = "zero",
    shared: Annotated[
        float,
        Option(metavar="SHARE", help="Of what the model misses, the part that follows the region's words."),
    ] = SHARED_MISSES,
    effect_spread: Annotated[
        float, Option(metavar="SHARE", help="An effect's deviation over readers, as a share of its size.")
    ] = EFFECT_SPREAD,
    experiments: Annotated[int, Option(metavar="N", help="How many to simulate.")] = EXPERIMENTS,
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same experiments.")] = 0,
    lm: AutoLanguageModel = "auto",
    lite: Lite = False,
    run: ShippedOrRun = None,
    header: Header = None,
    marks: Marks = None,
    encoding: Encoding = None,
    as_is: AsIs = False,
    overwrite: Overwrite = False,
) -> None:
    """Find how many readers and items an experiment needs."""
    from cogjax.experiments.power import plan_study
    from cogjax.experiments.power_summary import power_notes, power_sections

    plan = plan_study(
        file,
        baseline,
        lang,
        readers=readers,
        items=items,
        effect=effect,
        shared=shared,
        effect_spread=effect_spread,
        experiments=experiments,
        seed=seed,
        out=out,
        trials=trials,
        factors=factors,
        regions=regions,
        critical=critical,
        run=run,
        lm=lm,
        lite=lite,
        skips=skips,
        overwrite=overwrite,
        columns=column_map(column),
        header=header,
        where=where,
        marks=marks,
        encoding=encoding,
        as_is=as_is,
    )
    _print(power_sections(plan), power_notes(plan), plan.files)


def _print(sections: Iterable["Section"], notes: Iterable[str], files: Sequence[Path]) -> None:
    for section in sections:
        print_tables([(section.title, section.table)])
        print_notes(section.notes)
    print_notes(notes)
    if files:
        print_notes([f"Wrote {', '.join(map(str, files))}"])


COMMANDS = (contrast, power)
