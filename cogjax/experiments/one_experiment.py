"""One simulated experiment as a table of trials, ready for a mixed model."""

import numpy as np
import polars as pl

from cogjax.experiments.dealing import Deal
from cogjax.experiments.outcomes import Assumptions, Outcomes
from cogjax.experiments.study import Study
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import MEASURES, WORD_MEASURES


def experiment_table(study: Study, outcomes: Outcomes, assumptions: Assumptions, deal: Deal) -> pl.DataFrame:
    """The deal's first experiment, with a row for each reader, item and region.

    Its items are numbered anew, since one of the list's items may be drawn twice: that is `like_item`.
    """
    square = deal.square
    version, on_list = np.empty((2, square.readers, square.items), int)
    list_starts = sorted({block.readers.start for block in square.blocks})
    for block, cells in zip(square.blocks, square.cells, strict=True):
        version[block.readers, block.items] = deal.version[0, cells]
        on_list[block.readers] = list_starts.index(block.readers.start)
    reader, item = np.indices(version.shape)
    versions = study.items.versions[version.ravel()]
    trials = pl.DataFrame(
        {"reader": reader.ravel() + 1, "list": on_list.ravel() + 1, "item": item.ravel() + 1}
    )
    trials = trials.with_columns(versions["condition"], like_item=versions["item"])
    for place, factor in enumerate(study.items.factors):
        if (
            factor in (*trials.columns, "region", "words", "simulated", *WORD_MEASURES)
            and factor != "condition"
        ):
            raise CogjaxError(f"--trials has a column {factor} of its own. Rename that factor.")
        trials = trials.with_columns(versions["levels"].list.get(place).alias(factor))
    parts = []
    for region in dict.fromkeys(region for region, _ in outcomes.outcomes):
        words = study.wording(region).gather(version.ravel())
        measures = _measures(outcomes, region, assumptions, deal)
        parts.append(trials.with_columns(region=pl.lit(region), words=words, **measures, simulated=True))
    return pl.concat(parts).sort("reader", "item", maintain_order=True)


def _measures(outcomes: Outcomes, region: str, assumptions: Assumptions, deal: Deal) -> dict[str, pl.Series]:
    """Those with a given effect are as they were analysed. A trial's other durations are stretched alike."""
    named = assumptions.named_measures
    leading = next((name for name in named if MEASURES[name].unit == "ms"), "total_duration")
    stretch = outcomes.outcomes[region, leading].stretch(deal)[0]
    columns = {}
    for name in WORD_MEASURES:
        outcome = outcomes.outcomes[region, name]
        if name in named:
            values = outcome.values(deal)[0]
        else:
            values = outcome.trials.ravel()[deal.trial[0]] * (stretch if MEASURES[name].unit == "ms" else 1)
        columns[name] = pl.Series(values.ravel()).fill_nan(None).round().cast(pl.Int64)
    return columns
