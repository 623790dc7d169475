"""The `cogjax` command."""

import sys

import typer

from cogjax.model.process import tune_process
from cogjax_cli import data, designing, predicting, scoring, training
from cogjax_schemas.errors import CogjaxError


def _group(description: str) -> typer.Typer:
    # Plain help, because importing Rich would double the time that --help takes.
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


app = _group("Predict how people read a sentence, in any language. Start with: cogjax predict FILE")
for command in (
    predicting.predict,
    *designing.COMMANDS,
    predicting.calibrate,
    scoring.evaluate,
    scoring.report,
    scoring.benchmark,
    training.train,
    training.demo,
    training.reproduce,
    scoring.baselines,
    scoring.probe,
    scoring.scramble,
    predicting.export,
    data.features,
    data.doctor,
):
    app.command()(command)

data_app = _group("Fetch, export and import eye-tracking data.")
for name, action in {"fetch": data.fetch, "export": data.export, "import": data.import_}.items():
    data_app.command(name)(action)  # type: ignore[type-var]
app.add_typer(data_app, name="data")


def main() -> None:
    # A pipe on Windows would otherwise refuse most of the world's scripts.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    tune_process()
    try:
        app(prog_name="cogjax")
    except (CogjaxError, OSError) as error:
        sys.exit(f"Error: {error}")
