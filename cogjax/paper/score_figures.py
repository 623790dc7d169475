"""The paper's figures of scores. Each returns None if what it shows has not been run."""

from matplotlib.figure import Figure

from cogjax.paper import published as paper
from cogjax.paper.study import SentenceStudy
from cogjax.paper.svr import SVR_FEATURES
from cogjax.report.drawing import Series, dots, panels, with_legend
from cogjax.report.labels import label

_PUBLISHED = "Pouw et al. (2023)"


def _height(study: SentenceStudy, per_language: float = 0.2) -> float:
    return 0.7 + per_language * max(len(study.languages), 3)


def _published(study: SentenceStudy, measure: str, column: str) -> dict[str, float]:
    return paper.language_scores(measure, column) if study.is_comparable else {}


def transfer(study: SentenceStudy, measures: list[str]) -> Figure | None:
    if not measures:
        return None
    figure, grid = panels(len(measures), 2, _height(study), sharey=True)
    for measure, row in zip(measures, grid, strict=True):
        for metric, axes in zip(("explained_variance", "r2"), row, strict=True):
            series = {
                label(model): study.by_language(measure, metric, model=model)
                for model in ("encoder", "length")
            }
            dots(axes, study.languages, series | {_PUBLISHED: _published(study, measure, metric)})
            axes.set_xlabel(f"{label(metric)}, {label(measure).lower()}")
    return with_legend(figure)


def feature_models(study: SentenceStudy, metric: str) -> Figure:
    language = "en" if "en" in study.languages else study.languages[0]
    figure, (row,) = panels(1, len(study.measures), 2.2, sharey=True)
    for measure, axes in zip(study.measures, row, strict=True):
        models = ["encoder", "length", *SVR_FEATURES]
        alike, papers = (
            {name: study.by_language(measure, metric, model=name + suffix).get(language) for name in models}
            for suffix in ("", "_minmax")
        )
        known = study.is_comparable and (measure, metric) == ("total_duration", "explained_variance")
        series = {"Scaled like the model": alike}
        if study.is_comparable:
            series["Scaled the paper's way (0–100)"] = papers
        dots(axes, models, series | {_PUBLISHED: paper.SVR_EXPLAINED_VARIANCE if known else {}})
        axes.set_title(label(measure))
    figure.supxlabel(f"{label(metric)}, {label(language)}", size=8)
    return with_legend(figure)


def word_order(study: SentenceStudy, measures: list[str]) -> Figure | None:
    if not measures or not study.by_language(study.lead, "r2", condition="scrambled"):
        return None
    figure, (row,) = panels(1, len(measures), _height(study, 0.3), sharey=True)
    for measure, axes in zip(measures, row, strict=True):
        series: dict[str, Series] = {
            label("normal"): study.by_language(measure, "r2"),
            label("scrambled"): study.by_language(measure, "r2", condition="scrambled"),
            f"{_PUBLISHED}, normal": _published(study, measure, "r2"),
            label("scrambled_inner"): study.by_language(measure, "r2", condition="scrambled_inner"),
            label("length"): study.by_language(measure, "r2", model="length"),
            f"{_PUBLISHED}, scrambled": _published(study, measure, "r2_scrambled"),
        }
        dots(axes, study.languages, series)
        axes.set_xlabel(f"R², {label(measure).lower()}")
    return with_legend(figure)
