"""What the report shows of each corpus, in order."""

from typing import NamedTuple

import polars as pl
from matplotlib.figure import Figure

from cogjax.report import corpus_figures, corpus_tables, score_tables
from cogjax.report.corpus_tables import Shading
from cogjax.report.labels import with_unit
from cogjax.report.results import Scored
from cogjax.report.score_tables import NOT_COMPARABLE, Titled
from cogjax_schemas.measures import Level


class Item(NamedTuple):
    name: str  # of its files
    title: str
    caption: str
    content: Figure | pl.DataFrame | Shading | list[Titled] | None  # a list is folded away
    command: str = ""  # the one that fills it. Without one, an item that has no content is left out.

    @property
    def is_missing(self) -> bool:
        return self.content is None or (isinstance(self.content, list) and not self.content)


def corpus_items(scored: Scored) -> list[Item]:
    level, own = scored.finest, scored.scores
    measure = with_unit(scored.lead(level))
    per_character = "" if level is Level.WORD else " per character"
    footnote = "" if own["comparable"].all() else f" {NOT_COMPARABLE}."
    bars = "Bars are 95% intervals from resampling whole texts; those on the right are paired."
    items = [
        Item(
            "predicted",
            "Recorded against predicted",
            "Means over readers, each predicted by a model that had not seen the text. On the line, the two "
            "are equal.",
            corpus_figures.recorded_against_predicted(scored),
        ),
        Item("gains", "Against the baselines", bars, corpus_figures.scores_by_measure(scored)),
        Item("languages", "By language", bars, corpus_figures.scores_by_language(scored)),
        Item(
            "text",
            "The text",
            f"Darker is a higher {measure}{per_character}. The predicted shades allow for these readers' "
            f"speed. Point at a {level} for its value.",
            corpus_tables.shaded_text(scored),
        ),
        Item(
            "worst",
            f"The worst-fitted {level}s",
            f"By {measure}: first those furthest above the prediction at these readers' speed, then those "
            "furthest below it.",
            corpus_tables.worst_fitted(scored),
        ),
        Item(
            "speeds",
            "The readers' speeds",
            "One dot is one reader, over all the scored text that they read. If most are far from 1, "
            "cogjax calibrate fits the model to them.",
            corpus_figures.reader_speeds(scored),
        ),
        Item("readers", "Each reader", "Fastest first.", corpus_tables.readers(scored)),
        Item(
            "gains",
            "r² for every measure",
            f"The ceiling is the split-half reliability over readers.{footnote}",
            corpus_tables.gains(scored),
        ),
        Item(
            "scores",
            "All scores",
            f"Means over folds.{footnote}",
            [*score_tables.per_language(own), *score_tables.overview(own)],
        ),
    ]
    return [item._replace(name=f"{scored.corpus.name}_{item.name}") for item in items]
