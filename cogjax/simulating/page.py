"""`cogjax simulate --out page.html`: a few scanpaths, drawn over their texts."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from cogjax.files.atomic import atomic_path
from cogjax.report.shading import is_right_to_left, render
from cogjax.simulating.batches import Batch
from cogjax.simulating.drawing import lay_out, scanpath

MOST_TEXTS, MOST_READERS, MOST_WORDS = 10, 4, 200


def save_page(
    path: Path, name: str, batches: Iterable[Batch], readers: int, seed: int, *, overwrite: bool
) -> None:
    """The trials are those that the tables have under the same seed."""
    with atomic_path(path, overwrite=overwrite) as partial:
        texts = list(itertools.islice(_texts(batches, min(readers, MOST_READERS), seed), MOST_TEXTS + 1))
        page = render(
            "scanpaths.html",
            title=f"Simulated readers: {Path(name).name}",
            texts=texts[:MOST_TEXTS],
            has_more=len(texts) > MOST_TEXTS or readers > MOST_READERS,
            seed=seed,
        )
        partial.write_text(page, encoding="utf-8")


def _texts(batches: Iterable[Batch], readers: int, seed: int) -> Iterator[dict[str, Any]]:
    for batch in batches:
        for text, (start, length) in enumerate(zip(batch.texts.starts, batch.texts.lengths, strict=True)):
            words = batch.texts.words.slice(start, min(length, MOST_WORDS))
            right_to_left = words.select(is_right_to_left(pl.col("word"))).item()
            layout = lay_out(words, right_to_left=right_to_left)
            paths = batch.readers.read(batch.texts, text, np.arange(readers), seed)
            trials = [paths.trial == reader for reader in range(readers)]
            yield {
                "number": words["text_number"][0],
                "language": words["language"][0] or "",
                "words_left_out": length - words.height,
                "layout": layout,
                "scanpaths": [scanpath(layout, paths.word[own], paths.duration[own]) for own in trials],
            }
