"""The commands that study a run."""

from pathlib import Path
from typing import Annotated

from typer import Option

import cogjax
from cogjax_cli.options import RunFolder
from cogjax_cli.printing import print_scores, print_tables
from cogjax_schemas.names import DEFAULT_RUN


def evaluate(
    run: RunFolder = Path(DEFAULT_RUN),
    corpus: Annotated[str | None, Option(metavar="meco|FILE", help="A corpus to add to the scores.")] = None,
) -> None:
    """Score a run beside the mean and length baselines."""
    print_scores(cogjax.evaluate(run, corpus))


def baselines(run: RunFolder = Path(DEFAULT_RUN)) -> None:
    """Fit the paper's SVRs, and correlate features with reading."""
    print_scores(cogjax.baselines(run), with_svrs=True)


def probe(
    run: RunFolder = Path(DEFAULT_RUN),
    langs: Annotated[
        str, Option(help="PUD languages, or your own treebanks as in sv=talbanken.conllu.")
    ] = "en,ko,tr",
    model: Annotated[str | None, Option(metavar="NAME|DIR", help="The encoder, if there is no run.")] = None,
) -> None:
    """Probe every layer for the nine complexity features."""
    from cogjax.report.score_tables import probing

    print_tables(probing(cogjax.probe(run, langs, model)))
    print(f"\nEvery layer and fold is in {run / 'probes.csv'}.")


def scramble(
    run: RunFolder = Path(DEFAULT_RUN),
    shuffles: Annotated[int, Option(help="Per sentence and kind of scrambling.")] = 3,
) -> None:
    """Score a run on scrambled words and on permuted pairs."""
    from cogjax.report.score_tables import scrambling

    print_tables(scrambling(cogjax.scramble(run, shuffles)))
    print(f"\nEvery language is in {run / 'scramble.csv'}.")


def report(run: RunFolder = Path(DEFAULT_RUN)) -> None:
    """Write RUN/report.html, with figures as PDF and PNG."""
    print(f"Wrote {cogjax.write_report(run)}")
