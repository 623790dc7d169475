"""`cogjax report`: a run's corpora, and then whatever it holds of the paper's experiments."""

from collections.abc import Iterator
from pathlib import Path

import matplotlib
import polars as pl

from cogjax.evaluation.scoring import shift_and_variance
from cogjax.fine_tuning.recipe import FineTuningRecipe
from cogjax.paper import experiment_tables, probe_figures, recording_figures, score_figures, tables
from cogjax.paper.study import SentenceStudy, is_comparable
from cogjax.report.contents import Item
from cogjax.report.drawing import STYLE
from cogjax.report.labels import label, number
from cogjax.report.page import write_report_page
from cogjax.report.results import Results
from cogjax.report.score_tables import NOT_COMPARABLE
from cogjax.runs.folder import Run
from cogjax.runs.tables import stored_result
from cogjax_schemas.names import DEFAULT_RUN

# What the paper calls the items that have a counterpart there.
_NUMBERS = {
    "transfer": "Figure 1",
    "predicted": "Figure 2",
    "correlations": "Figure 3",
    "svr_explained_variance": "Figure 4",
    "fine_tuning": "Figure 5",
    "word_order": "Figure 6",
    "distributions": "Figure 7",
    "transfer_others": "Figure 8",
    "svr_r2": "Figure 9",
    "word_order_others": "Figure 10",
    "example": "Table 1",
    "domains": "Table 2",
    "sizes": "Table 3",
}


def write_report(run: str | Path = DEFAULT_RUN) -> Path:
    """Write RUN/report.html, RUN/figures and RUN/tables. Returns the page's path."""
    results = Results(Run(run))
    study, notes = SentenceStudy.of(results), []
    if "paper" in results.scores["scaling"]:
        notes.append(
            "Paper scaling stretches predictions to the test labels' own mean and deviation, so it is not "
            "zero-shot."
        )
    with results.run.writing(), matplotlib.rc_context(STYLE):
        sections = {
            "The paper's transfer": _transfer_items(study) if study and study.is_comparable else [],
            "Complexity features": _feature_items(study) if study else [],
            "Probes": _probe_items(stored_result(results.run, "probes"), results),
            "Word order": _word_order_items(study) if study else [],
        }
        presented = _numbered if is_comparable(results) else _optional
        if is_comparable(results):
            notes.append("Numbered figures and tables follow Pouw, Hollenstein and Beinborn (2023).")
        sections = {title: list(map(presented, items)) for title, items in sections.items()}
        return write_report_page(results, sections, list(_findings(study)) if study else [], notes)


def _numbered(item: Item) -> Item:
    if not (in_paper := _NUMBERS.get(item.name)):
        return item
    return item._replace(name=in_paper.lower().replace(" ", "_"), title=f"{in_paper}. {item.title}")


def _optional(item: Item) -> Item:
    """Only a run that reproduces the paper lacks something without the paper's experiments."""
    return item._replace(command="")


def _findings(study: SentenceStudy) -> Iterator[str]:
    changes = shift_and_variance(study.scores).filter(
        corpus=study.target.name, measure=study.lead, scaling=study.scaling, condition="scrambled"
    )
    if changes.height:
        change, shift, lost = changes.select("r2_change", "shifted_mean", "lost_variance").mean().row(0)
        yield (
            f"Scrambling the words changes R² by {number(change, 2)} under {study.scaling} scaling: "
            f"{number(shift, 2)} from a shifted mean, and {number(lost, 2)} from explained variance."
        )


def _folds_note(study: SentenceStudy) -> str:
    return f"{label(study.target.name)}, {study.scaling} scaling. Bars show the deviation over folds."


def _transfer_items(study: SentenceStudy) -> list[Item]:
    """Those that exist only to stand beside the paper's."""
    measure, folds = label(study.lead).lower(), _folds_note(study)
    brackets = "The paper's values are in brackets."
    return [
        Item("transfer", f"Transfer of {measure}", folds, score_figures.transfer(study, [study.lead])),
        Item(
            "transfer_others",
            "Transfer of the other measures",
            folds,
            score_figures.transfer(study, study.other_measures),
        ),
        Item(
            "predicted",
            f"Recorded and predicted {measure}",
            f"{label(study.target.name)}, paper scaling, mean over folds.",
            recording_figures.true_and_predicted(study),
        ),
        Item(
            "domains",
            "Inside and outside the training domain",
            f"Paper scaling; mean ± deviation over folds. {brackets}",
            tables.domains(study),
        ),
        Item(
            "example",
            "One sentence and its features",
            f"The prediction is under paper scaling. {brackets}",
            tables.example(study),
        ),
        Item("sizes", "The corpora", f"Words are split on spaces. {brackets}", tables.sizes(study)),
        Item(
            "distributions",
            "The measures' distributions",
            "Each corpus is scaled on its own.",
            recording_figures.distributions(study),
        ),
    ]


def _feature_items(study: SentenceStudy) -> list[Item]:
    has_svrs = study.scores["model"].str.starts_with("svr").any()
    items = [
        Item(
            "correlations",
            "Features against reading measures",
            "A dash marks a feature that is unknown or constant.",
            recording_figures.correlations(study),
        )
    ]
    for metric, title in [("explained_variance", "explained variance"), ("r2", "R²")]:
        figure = score_figures.feature_models(study, metric) if has_svrs else None
        items.append(Item(f"svr_{metric}", f"Feature-based SVRs: {title}", _folds_note(study), figure))
    scores = list(experiment_tables.svrs(study.scores)) if has_svrs else None
    items.append(Item("svr", "All SVR scores", f"{NOT_COMPARABLE}.", scores))
    return [item._replace(command="baselines") for item in items]


def _probe_items(probes: pl.DataFrame, results: Results) -> list[Item]:
    return [
        Item(
            "fine_tuning",
            "What fine-tuning adds to the last layer",
            "The paper's probe stops long before it converges. Ridge is solved exactly. Bars show the "
            "deviation over the probe's folds.",
            probe_figures.fine_tuning_gain(probes),
            "probe" if isinstance(results.settings.recipe, FineTuningRecipe) else "",
        ),
        Item(
            "layers",
            "Ridge probes by layer",
            "A probe shows more than length only where it is above the dotted line.",
            probe_figures.layer_curves(probes),
            "probe",
        ),
        Item(
            "probes",
            "Probes and their controls",
            "Means over five folds.",
            list(experiment_tables.probing(probes)),
            "probe",
        ),
    ]


def _word_order_items(study: SentenceStudy) -> list[Item]:
    return [
        Item(
            "word_order",
            f"Scrambled words: {label(study.lead).lower()}",
            _folds_note(study),
            score_figures.word_order(study, [study.lead]),
            "scramble",
        ),
        Item(
            "word_order_others",
            "Scrambled words: the other measures",
            _folds_note(study),
            score_figures.word_order(study, study.other_measures),
            "scramble" if study.other_measures else "",
        ),
        Item(
            "scramble",
            "Where the change in R² comes from",
            "The change is the sum of the last two columns.",
            list(experiment_tables.scrambling(shift_and_variance(study.scores))),
            "scramble",
        ),
    ]
