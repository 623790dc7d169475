"""What the page shows, in order: each corpus, then the experiments."""

from typing import NamedTuple

import polars as pl
from matplotlib.figure import Figure

from cogjax.estimators.recipes import Recipe
from cogjax.evaluation.scoring import shift_and_variance
from cogjax.paper import probe_figures, score_figures
from cogjax.paper import recording_figures as paper_figures
from cogjax.paper import tables as paper_tables
from cogjax.report import corpus_figures, corpus_tables, score_tables
from cogjax.report.corpus_tables import SideBySide
from cogjax.report.labels import label, with_unit
from cogjax.report.results import Results, SentenceStudy
from cogjax.report.score_tables import NOT_COMPARABLE, Titled
from cogjax.report.scored import Scored
from cogjax_schemas.measures import Level


class Shading(NamedTuple):
    languages: list[SideBySide]


class Item(NamedTuple):
    name: str  # of its files
    title: str
    caption: str
    content: Figure | pl.DataFrame | Shading | list[Titled] | None  # a list is folded away
    command: str = ""  # the one that fills it, if it has no content
    in_paper: str = ""  # its number there, which replaces its name in a run that is comparable

    @property
    def is_missing(self) -> bool:
        return self.content is None or (isinstance(self.content, list) and not self.content)

    def numbered(self) -> "Item":
        if not self.in_paper:
            return self
        name = self.in_paper.lower().replace(" ", "_")
        return self._replace(name=name, title=f"{self.in_paper}. {self.title}")


class Section(NamedTuple):
    title: str
    items: list[Item]


def sections(results: Results, study: SentenceStudy | None) -> list[Section]:
    parts = [Section(scored.title, _corpus_items(scored, results.scores)) for scored in results.corpora]
    if study and results.has_paper:
        parts.append(Section("The paper's transfer", _paper_items(study)))
    if study:
        parts.append(Section("Complexity features", _feature_items(study)))
    parts.append(Section("Probes", _probe_items(results)))
    if study:
        parts.append(Section("Word order", _word_order_items(study)))
    shown = []
    for title, items in parts:
        # Only a run that reproduces the paper lacks something without the paper's experiments.
        if results.has_paper:
            items = [item.numbered() for item in items if not item.is_missing or item.command]
        else:
            items = [item for item in items if not item.is_missing]
        if items:
            shown.append(Section(title, items))
    return shown


def _corpus_items(scored: Scored, scores: pl.DataFrame) -> list[Item]:
    level, own = scored.finest, scores.filter(corpus=scored.corpus.name)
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
            Shading(corpus_tables.shaded_text(scored)),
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
            corpus_tables.gains(scored, scores),
        ),
        Item(
            "scores",
            "All scores",
            f"Means over folds.{footnote}",
            [*score_tables.per_language(own), *score_tables.overview(own)],
        ),
    ]
    return [item._replace(name=f"{scored.corpus.name}_{item.name}") for item in items]


def _folds_note(study: SentenceStudy) -> str:
    return f"{label(study.target.name)}, {study.scaling} scaling. Bars show the deviation over folds."


def _paper_items(study: SentenceStudy) -> list[Item]:
    """Those that exist only to stand beside the paper's."""
    measure, folds = label(study.lead).lower(), _folds_note(study)
    others = [name for name in study.measures if name != study.lead]
    brackets = "The paper's values are in brackets."
    numbered = {
        "Figure 1": (f"Transfer of {measure}", folds, score_figures.transfer(study, [study.lead])),
        "Figure 8": ("Transfer of the other measures", folds, score_figures.transfer(study, others)),
        "Figure 2": (
            f"Recorded and predicted {measure}",
            f"{label(study.target.name)}, paper scaling, mean over folds.",
            paper_figures.true_and_predicted(study),
        ),
        "Table 2": (
            "Inside and outside the training domain",
            f"Paper scaling; mean ± deviation over folds. {brackets}",
            paper_tables.domains(study),
        ),
        "Table 1": (
            "One sentence and its features",
            f"The prediction is under paper scaling. {brackets}",
            paper_tables.example(study),
        ),
        "Table 3": ("The corpora", f"Words are split on spaces. {brackets}", paper_tables.sizes(study)),
        "Figure 7": (
            "The measures' distributions",
            "Each corpus is scaled on its own.",
            paper_figures.distributions(study),
        ),
    }
    return [Item("", *fields, in_paper=number) for number, fields in numbered.items()]


def _feature_items(study: SentenceStudy) -> list[Item]:
    has_svrs = study.scores["model"].str.starts_with("svr").any()
    figures = [
        Item(
            f"svr_{metric}",
            f"Feature-based SVRs: {title}",
            _folds_note(study),
            score_figures.feature_models(study, metric) if has_svrs else None,
            "baselines",
            number,
        )
        for metric, title, number in [
            ("explained_variance", "explained variance", "Figure 4"),
            ("r2", "R²", "Figure 9"),
        ]
    ]
    return [
        Item(
            "correlations",
            "Features against reading measures",
            "A dash marks a feature that is unknown or constant.",
            paper_figures.correlations(study),
            "baselines",
            "Figure 3",
        ),
        *figures,
        Item(
            "svr",
            "All SVR scores",
            f"{NOT_COMPARABLE}.",
            list(score_tables.overview(study.scores, score_tables.SVR_MODELS)) if has_svrs else None,
            "baselines",
        ),
    ]


def _probe_items(results: Results) -> list[Item]:
    return [
        Item(
            "fine_tuning",
            "What fine-tuning adds to the last layer",
            "The paper's probe stops long before it converges. Ridge is solved exactly. Bars show the "
            "deviation over the probe's folds.",
            probe_figures.fine_tuning_gain(results),
            "probe" if isinstance(results.settings.recipe, Recipe) else "",
            "Figure 5",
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
    ]


def _word_order_items(study: SentenceStudy) -> list[Item]:
    others = [name for name in study.measures if name != study.lead]
    return [
        Item(
            "word_order",
            f"Scrambled words: {label(study.lead).lower()}",
            _folds_note(study),
            score_figures.word_order(study, [study.lead]),
            "scramble",
            "Figure 6",
        ),
        Item(
            "word_order_others",
            "Scrambled words: the other measures",
            _folds_note(study),
            score_figures.word_order(study, others),
            "scramble" if others else "",
            "Figure 10",
        ),
        Item(
            "scramble",
            "Where the change in R² comes from",
            "The change is the sum of the last two columns.",
            list(score_tables.scrambling(shift_and_variance(study.scores))),
            "scramble",
        ),
    ]
