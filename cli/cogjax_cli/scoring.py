"""The commands that study a run."""

from pathlib import Path
from typing import Annotated

from typer import Option

import cogjax
from cogjax_cli.options import MovedModel, Overwrite, RunFolder
from cogjax_cli.printing import print_notes, print_summary, print_tables
from cogjax_schemas.names import BENCHMARK_FOLDER, DEFAULT_RUN


def evaluate(
    run: RunFolder = Path(DEFAULT_RUN),
    corpus: Annotated[str | None, Option(metavar="NAME|FILE", help="A corpus to add to the scores.")] = None,
    model: MovedModel = None,
) -> None:
    """Score a run beside its baselines. With a new --run, score the shipped model into it."""
    scored = cogjax.evaluate(run, corpus, model=model)["corpus"].unique(maintain_order=True).to_list()
    print_summary(run, scored if corpus is None else scored[:1])


def benchmark(
    out: Annotated[Path, Option(metavar="DIR", help="Where the table and the figure go.")] = Path(
        BENCHMARK_FOLDER
    ),
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Another system's predictions for the exported words.")
    ] = None,
    export_words: Annotated[
        Path | None, Option(metavar="FILE", help="Only write the words, for another system to predict.")
    ] = None,
    save_model: Annotated[
        Path | None, Option(metavar="DIR", help="Also write the model that learns from all training corpora.")
    ] = None,
    precision: Annotated[str, Option(help="Of matrix products: auto, int8, bfloat16 or float32.")] = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Score the shipped design on corpora that it has not seen."""
    from cogjax.report.benchmark_tables import headline, variants

    if export_words:
        cogjax.export_benchmark_words(export_words, overwrite=overwrite)
        print_notes([f"Wrote {export_words}. Add columns named predicted_<measure>, and pass --predictions."])
        return
    table = cogjax.benchmark(
        out, predictions=predictions, save_model=save_model, precision=precision, overwrite=overwrite
    )
    print_tables(
        [headline(table), variants(table), headline(table, "sentence")],
        "Textbook is a regression on length and frequency, and Lite the model without its encoder. "
        "The ceiling is the readers' split-half reliability.",
        f"Every measure and interval is in {out}.",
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


def report(run: RunFolder = Path(DEFAULT_RUN)) -> None:
    """Write RUN/report.html, with figures as PDF and PNG."""
    print_notes([f"Wrote {cogjax.write_report(run)}"])
