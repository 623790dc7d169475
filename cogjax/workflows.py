"""`cogjax reproduce` and `cogjax demo`: every experiment in turn. Finished work is not repeated."""

from pathlib import Path
from typing import Any

from cogjax.corpora import sample
from cogjax.experiments.feature_baselines import baselines
from cogjax.experiments.probing import probe
from cogjax.experiments.scrambling import scramble
from cogjax.experiments.training import train
from cogjax.experiments.transfer import evaluate
from cogjax.files.atomic import write_text
from cogjax.progress import say
from cogjax.report.page import write_report
from cogjax_schemas.names import DEFAULT_MODEL, DEFAULT_RUN, DEMO_RUN


def reproduce(run: str | Path = DEFAULT_RUN, **training: Any) -> Path:
    """The whole paper, ending in the report, whose path is returned. Takes the options of `train`."""
    if not train(run, **training).is_empty():  # it is empty on all hosts but the first
        baselines(run)
        probe(run)
        scramble(run)
        write_report(run)
    return Path(run) / "report.html"


def demo(run: str | Path = DEMO_RUN, model: str | Path = DEFAULT_MODEL) -> Path:
    """The same steps on the bundled sample, with the real model and a short training."""
    say("The demo's readers are simulated. Its scores say nothing about reading.")
    english = sample.simulated_corpus(sample.ENGLISH)
    train(run, corpus=english, model=model, folds=2, batch_size=8, epochs=6, validate_every=10)
    evaluate(run, sample.simulated_corpus(sample.TRANSLATIONS))
    baselines(run)
    treebanks = {language: Path(run) / "treebanks" / language / "sample.conllu" for language in ("en", "ko")}
    for language, path in treebanks.items():
        write_text(path, "".join(sample.conllu_lines((language,))))
    probe(run, [f"{language}={path}" for language, path in treebanks.items()])
    scramble(run, shuffles=1)
    return write_report(run)
