"""The `cogjax` command."""

import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from cogjax.model.process import tune_process
from cogjax_cli import data, designing, paper, predicting, scoring, simulating, training
from cogjax_schemas.errors import CogjaxError

_RECORDINGS = "Use your own recordings"
_JOBS: dict[str, list[Any]] = {
    "Predict reading": [predicting.predict],
    "Design an experiment": [*designing.COMMANDS, simulating.simulate],
    _RECORDINGS: [scoring.evaluate, predicting.calibrate, training.train, scoring.report],
    "Reproduce the paper": [
        training.demo,
        training.reproduce,
        paper.features,
        paper.baselines,
        paper.probe,
        paper.scramble,
    ],
    "Check and share": [scoring.benchmark, predicting.export, data.doctor],
}
# Plain help, because importing Rich would double the time that --help takes.
_PLAIN: dict[str, Any] = {
    "no_args_is_help": True,
    "add_completion": False,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
}


class _GroupedByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        longest = max(map(len, self.commands))
        for job, commands in _JOBS.items():
            names = [command.__name__ for command in commands]
            if job == _RECORDINGS:
                names.insert(0, "data")
            with formatter.section(job):
                formatter.write_dl(
                    [(name.ljust(longest), self.commands[name].get_short_help_str(120)) for name in names]
                )


app = typer.Typer(cls=_GroupedByJob, **_PLAIN)
for commands in _JOBS.values():
    for command in commands:
        app.command()(command)

data_app = typer.Typer(help="Import, export and fetch eye-tracking data.", **_PLAIN)
for name, action in {"import": data.import_, "export": data.export, "fetch": data.fetch}.items():
    data_app.command(name)(action)  # type: ignore[type-var]
app.add_typer(data_app, name="data")


def _show_version(asked: bool) -> None:
    if asked:
        import importlib.metadata

        print(f"cogjax {importlib.metadata.version('cogjax')}")
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Predict how people read, in any language. Start with: cogjax predict FILE"""


def main() -> None:
    # A pipe on Windows would otherwise refuse most of the world's scripts.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    tune_process()
    try:
        app(prog_name="cogjax")
    except (CogjaxError, OSError) as error:
        from cogjax.progress import as_message

        sys.exit(as_message(f"Error: {error}"))
