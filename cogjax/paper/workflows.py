"""`cogjax reproduce` and `cogjax demo`: every experiment in turn. Finished work is not repeated."""

from pathlib import Path
from typing import Any

from cogjax.corpora import sample
from cogjax.evaluation.command import evaluate
from cogjax.files.atomic import write_text
from cogjax.importing.storage import write_corpus
from cogjax.paper.probing import probe
from cogjax.paper.report import write_report
from cogjax.paper.scrambling import scramble
from cogjax.paper.svr import baselines
from cogjax.progress import say
from cogjax.training.command import train
from cogjax_schemas.names import DEFAULT_MODEL, DEFAULT_RUN, DEMO_RUN


def reproduce(run: str | Path = DEFAULT_RUN, **training: Any) -> Path:
    """The whole paper, ending in the report, whose path is returned. Takes the options of `train`."""
    if not train(run, **training).is_empty():  # it is empty on all hosts but the first
        baselines(run)
        probe(run)
        scramble(run)
        write_report(run)
    return Path(run) / "report.html"


def write_sample(folder: str | Path) -> dict[str, Path]:
    """Write the bundled sample, whose readers are simulated, as files of the kinds that users bring.

    Returns the corpora as `english` and `translations`, and the treebanks as `en`, `es`, `he` and `ko`.
    """
    paths = {name.removeprefix("simulated_"): Path(folder) / f"{name}.csv" for name in sample.NAMES}
    for path in paths.values():
        if not path.exists():
            write_corpus(sample.simulated_corpus(path.stem), path)
    for language in sample.LANGUAGES:
        paths[language] = Path(folder) / language / "sample.conllu"
        if not paths[language].exists():
            write_text(paths[language], "".join(sample.conllu_lines((language,))))
    return paths


def demo(run: str | Path = DEMO_RUN, model: str | Path = DEFAULT_MODEL) -> Path:
    """The same steps on the bundled sample, with the real model and a short training."""
    say("The demo's readers are simulated. Its scores say nothing about reading.")
    english = sample.simulated_corpus(sample.ENGLISH)
    train(
        run,
        corpus=english,
        model=model,
        folds=2,
        batch_size=8,
        epochs=8,
        validate_every=10,
        learning_rate=3e-5,
    )
    files = write_sample(Path(run) / "sample")
    evaluate(run, files["translations"])
    baselines(run)
    probe(run, [f"{language}={files[language]}" for language in ("en", "ko")])
    scramble(run, shuffles=1)
    return write_report(run)
