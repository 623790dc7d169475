"""What the page shows, in order."""

from typing import NamedTuple

import polars as pl
from matplotlib.figure import Figure

from cogjax.evaluation.scoring import shift_and_variance
from cogjax.report import data_figures, probe_figures, score_figures, score_tables, tables
from cogjax.report.labels import label
from cogjax.report.results import Results
from cogjax.report.score_tables import NOT_COMPARABLE, Titled


class Item(NamedTuple):
    name: str  # of its files
    title: str
    caption: str
    content: Figure | pl.DataFrame | list[Titled] | None  # a list is folded away; None or [] is not run
    command: str = ""  # the one that fills it


def sections(results: Results) -> dict[str, list[Item]]:
    lead, others = [results.lead], [name for name in results.measures if name != results.lead]
    measure, corpus = label(results.lead).lower(), label(results.target.name)
    folds = f"{corpus}, paper scaling. Bars show the deviation over folds."
    brackets = " The paper's values are in brackets." * results.has_paper
    svrs = results.scores.filter(pl.col("model").str.starts_with("svr")).height > 0
    probe = "probe" if not results.settings.recipe.inputs else ""
    items = {
        "Against the length baseline": [
            Item(
                "gains",
                f"r² for {measure}",
                f"{corpus}. r² is the same in every scaling. Bars are 95% intervals from resampling whole "
                "texts; those on the right are paired.",
                score_figures.gains(results),
            ),
            Item(
                "gains",
                "Gains for every corpus and measure",
                "Means over languages, with 95% intervals. The ceiling is the split-half reliability over "
                f"readers. {NOT_COMPARABLE}.",
                tables.gains(results),
            ),
            Item(
                "scores",
                "All scores",
                f"Means over folds. {NOT_COMPARABLE}.",
                [*score_tables.per_language(results.scores), *score_tables.overview(results.scores)],
            ),
        ],
        "Transfer": [
            Item(
                "figure_1", f"Figure 1. Transfer of {measure}", folds, score_figures.transfer(results, lead)
            ),
            Item(
                "figure_8",
                "Figure 8. Transfer of the other measures",
                folds,
                score_figures.transfer(results, others) if others else None,
            ),
            Item(
                "figure_2",
                f"Figure 2. Recorded and predicted {measure}",
                f"{corpus}, paper scaling, mean over folds.",
                data_figures.true_and_predicted(results),
            ),
            Item(
                "table_2",
                "Table 2. Inside and outside the training domain",
                f"Paper scaling; mean ± deviation over folds.{brackets}",
                tables.domains(results),
            ),
            Item(
                "first_sentences",
                "The first sentence in each language",
                f"{label(results.lead)}, native scaling, without calibration.",
                tables.first_sentences(results),
            ),
        ],
        "Complexity features": [
            Item(
                "table_1",
                "Table 1. One sentence and its features",
                f"The prediction is under paper scaling.{brackets}",
                tables.example(results),
            ),
            Item(
                "figure_3",
                "Figure 3. Features against reading measures",
                "A dash marks a feature that is unknown or constant.",
                data_figures.correlations(results),
                "baselines",
            ),
            Item(
                "figure_4",
                "Figure 4. Feature-based SVRs: explained variance",
                folds,
                score_figures.feature_models(results, "explained_variance"),
                "baselines",
            ),
            Item(
                "figure_9",
                "Figure 9. Feature-based SVRs: R²",
                folds,
                score_figures.feature_models(results, "r2"),
                "baselines",
            ),
            Item(
                "svr",
                "All SVR scores",
                f"{NOT_COMPARABLE}.",
                list(score_tables.overview(results.scores, score_tables.SVR_MODELS)) if svrs else None,
                "baselines",
            ),
        ],
        "Probes": [
            Item(
                "figure_5",
                "Figure 5. What fine-tuning adds to the last layer",
                "The paper's probe stops long before it converges. Ridge is solved exactly. Bars show the "
                "deviation over the probe's folds.",
                probe_figures.fine_tuning_gain(results),
                probe,
            ),
            Item(
                "layers",
                "Ridge probes by layer",
                "A probe shows more than length only where it is above the dotted line.",
                probe_figures.layer_curves(results),
                "probe",
            ),
            Item(
                "probes",
                "Probes and their controls",
                "Means over five folds.",
                list(score_tables.probing(results.probes)),
                "probe",
            ),
        ],
        "Word order": [
            Item(
                "figure_6",
                f"Figure 6. Scrambled words: {measure}",
                folds,
                score_figures.word_order(results, lead),
                "scramble",
            ),
            Item(
                "figure_10",
                "Figure 10. Scrambled words: the other measures",
                folds,
                score_figures.word_order(results, others) if others else None,
                "scramble" * bool(others),
            ),
            Item(
                "scramble",
                "Where the change in R² comes from",
                "The change is the sum of the last two columns.",
                list(score_tables.scrambling(shift_and_variance(results.scores))),
                "scramble",
            ),
        ],
        "Data": [
            Item(
                "table_3",
                "Table 3. The corpora",
                f"Words are split on spaces.{brackets}",
                tables.sizes(results),
            ),
            Item(
                "figure_7",
                "Figure 7. The measures' distributions",
                "Each corpus is scaled on its own.",
                data_figures.distributions(results),
            ),
        ],
    }
    # What no command could fill does not apply to this run.
    return {
        title: [item for item in part if item.content is not None or item.command]
        for title, part in items.items()
    }
