"""The model that learns from all training corpora, as a run folder with its card."""

import dataclasses
from pathlib import Path

import jinja2
import numpy as np
import polars as pl

from cogjax.benchmarking.suite import Suite
from cogjax.calibration import bounds
from cogjax.corpora.registry import PUBLIC, file_checksums
from cogjax.evaluation import holdout
from cogjax.evaluation.pool import Pool
from cogjax.evaluation.stage import SEEN
from cogjax.files.atomic import write_json, write_text
from cogjax.files.folders import new_folder
from cogjax.files.writing import write_table
from cogjax.model.pretrained import Pretrained
from cogjax.report.benchmark_tables import headline
from cogjax.runs.folder import Run, Settings


def save_model(
    folder: Path, suite: Suite, pretrained: Pretrained, margins: bounds.Bounds, scores: pl.DataFrame
) -> None:
    names = tuple(corpus.name for corpus in suite.training)
    settings = Settings(names, pretrained.name, pretrained.checksum, 0, 42, "auto", suite.recipe)
    # It is for new readers, so it does without the training readers' own speeds and slopes.
    model = dataclasses.replace(suite.model_without(None), departures={}, speeds={})
    pool = Pool.of(suite.training, [np.empty((0, corpus.sentences.height)) for corpus in suite.training])
    subwords = np.concatenate([part.subwords() for name in names for part in suite.parts[name]])
    title, table = headline(scores)
    card = jinja2.Template(Path(__file__).with_name("card.md").read_text(encoding="utf-8"), trim_blocks=True)
    with new_folder(folder) as partial:
        run = Run(partial)
        run.start(settings, {"source_checksums": file_checksums(names)})
        model.save(run.final_folder)
        seen = holdout.seen_marks(map(holdout.marks, suite.training))
        write_table(run.final_folder / SEEN, seen.to_frame())
        pool.record(None, subwords).save(run.final_folder)
        write_json(partial / bounds.FILE, margins)
        text = card.render(
            encoder=pretrained.name,
            layers=suite.recipe.layers(pretrained.config.num_hidden_layers),
            inputs=len(model.designs["encoder"]),
            measures=list(dict.fromkeys(measure.recorded_name for measure in model.measures)),
            corpora=[PUBLIC[name] for name in names if name in PUBLIC],
            title=title,
            table=table,
        )
        write_text(partial / "README.md", text)
