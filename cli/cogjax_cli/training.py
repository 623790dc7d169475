"""The commands that train."""

from pathlib import Path
from typing import Annotated

from typer import Option

import cogjax
from cogjax_cli.options import ModelName, RunFolder
from cogjax_cli.printing import print_summary, print_tables
from cogjax_schemas.names import DEFAULT_CORPUS, DEFAULT_MODEL, DEFAULT_RUN, DEMO_RUN

Folds = Annotated[int, Option(help="The number of cross-validation folds.")]
Seed = Annotated[int, Option(help="Decides the folds, the batches and dropout.")]
MaxSteps = Annotated[int | None, Option(help="Shorten each fold's schedule to this many steps.")]


def demo(run: RunFolder = Path(DEMO_RUN), model: ModelName = DEFAULT_MODEL) -> None:
    """Run every step on a small sample with simulated readers."""
    print(f"Wrote {cogjax.demo(run, model)}, from simulated readers. For real data: cogjax train --folds 5")


def train(
    run: RunFolder = Path(DEFAULT_RUN),
    folds: Folds = 5,
    corpus: Annotated[
        list[str] | None,
        Option(
            metavar="NAME|FILE", help="A public corpus or your own recordings. Repeatable. Default: geco."
        ),
    ] = None,
    recipe: Annotated[
        str, Option(metavar="NAME", help="paper, transfer, multilingual, words or shipped.")
    ] = "paper",
    model: ModelName = DEFAULT_MODEL,
    only_fold: Annotated[int | None, Option(help="Train just this fold, counting from 0.")] = None,
    seed: Seed = 42,
    precision: Annotated[str, Option(help="Of matrix products: auto, bfloat16 or float32.")] = "auto",
    max_steps: MaxSteps = None,
    learning_rate: Annotated[float | None, Option(help="The peak rate. Paper: 1e-5.")] = None,
    batch_size: Annotated[int | None, Option(help="Sentences per step. Paper: 32.")] = None,
    epochs: Annotated[int | None, Option(help="Paper: 15.")] = None,
    warmup: Annotated[float | None, Option(help="Share of the steps. Paper: 0.1.")] = None,
    weight_decay: Annotated[float | None, Option(help="Paper: 0.01.")] = None,
    clip_norm: Annotated[float | None, Option(help="Largest gradient norm. Paper: 1.")] = None,
    validate_every: Annotated[int | None, Option(help="Steps between validations. Paper: 40.")] = None,
    patience: Annotated[
        int | None, Option(help="Validations without a gain before stopping. Paper: 6.")
    ] = None,
    min_gain: Annotated[
        float | None, Option(help="The least drop in loss that counts. Paper: 0.001.")
    ] = None,
    ridge_penalty: Annotated[
        float | None, Option(help="For the recipes other than paper. Default: cross-validated.")
    ] = None,
) -> None:
    """Train on eye-tracking data and score the result.

    If it is interrupted, the same command resumes it.
    """
    scores = cogjax.train(
        run,
        corpus=corpus or DEFAULT_CORPUS,
        recipe=recipe,
        model=model,
        folds=folds,
        only_fold=only_fold,
        seed=seed,
        precision=precision,
        max_steps=max_steps,
        learning_rate=learning_rate,
        batch_size=batch_size,
        epochs=epochs,
        warmup=warmup,
        weight_decay=weight_decay,
        clip_norm=clip_norm,
        validate_every=validate_every,
        patience=patience,
        min_gain=min_gain,
        ridge_penalty=ridge_penalty,
    )
    if recipe == "shipped":
        from cogjax.report.benchmark_tables import headline

        print_tables([headline(scores)])
        print(f"\nWrote {run}.")
    elif not scores.is_empty():  # it is on all hosts but the first
        print_summary(run, scores["corpus"].unique(maintain_order=True).to_list())


def reproduce(
    run: RunFolder = Path(DEFAULT_RUN),
    folds: Folds = 5,
    model: ModelName = DEFAULT_MODEL,
    seed: Seed = 42,
    max_steps: MaxSteps = None,
) -> None:
    """Run the whole paper: train, baselines, probe, scramble, report.

    Finished steps are not repeated.
    """
    print(f"Wrote {cogjax.reproduce(run, folds=folds, model=model, seed=seed, max_steps=max_steps)}")
