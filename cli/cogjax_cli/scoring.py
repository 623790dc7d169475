"""The commands that score a model."""

from pathlib import Path
from typing import Annotated

from typer import Option

import cogjax
from cogjax_cli.options import LanguageModel, MovedModel, Overwrite, RunFolder
from cogjax_cli.printing import print_notes, print_summary, print_tables
from cogjax_schemas.names import BENCHMARK_FOLDER, DEFAULT_RUN


def evaluate(
    run: RunFolder = Path(DEFAULT_RUN),
    corpus: Annotated[str | None, Option(metavar="NAME|FILE", help="A corpus to add to the scores.")] = None,
    lm: LanguageModel = None,
    model: MovedModel = None,
) -> None:
    """Score a run beside its baselines. With a new --run, score the shipped model into it."""
    scored = cogjax.evaluate(run, corpus, lm=lm, model=model)["corpus"].unique(maintain_order=True).to_list()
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
    from cogjax.report.reader_tables import reader_tables

    if export_words:
        cogjax.export_benchmark_words(export_words, overwrite=overwrite)
        print_notes([f"Wrote {export_words}. Add columns named predicted_<measure>, and pass --predictions."])
        return
    table = cogjax.benchmark(
        out, predictions=predictions, save_model=save_model, precision=precision, overwrite=overwrite
    )
    print_tables(
        [
            headline(table),
            variants(table),
            headline(table, "sentence"),
            *([] if predictions else reader_tables(out)),
        ],
        "Textbook is a regression on length and frequency, and Lite the model without its encoder. "
        "The ceiling is the readers' split-half reliability.",
        f"Every measure and interval is in {out}.",
    )


def report(run: RunFolder = Path(DEFAULT_RUN)) -> None:
    """Write RUN/report.html, with figures as PDF and PNG."""
    print_notes([f"Wrote {cogjax.write_report(run)}"])
