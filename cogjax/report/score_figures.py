"""Figures of scores. Each returns None if what it shows has not been run."""

import polars as pl
from matplotlib.figure import Figure

from cogjax.evaluation.baselines import SVR_FEATURES
from cogjax.report import paper
from cogjax.report.drawing import dots, panels, with_legend
from cogjax.report.labels import label
from cogjax.report.results import Results

_PUBLISHED = "Pouw et al. (2023)"


def _height(results: Results, per_language: float = 0.2) -> float:
    return 0.7 + per_language * max(len(results.languages), 3)


def _published(results: Results, measure: str, column: str) -> dict[str, float]:
    return paper.language_scores(measure, column) if results.has_paper else {}


def gains(results: Results) -> Figure:
    rows = results.intervals.filter(
        corpus=results.target.name, measure=results.lead, scaling="native", metric="pearson_r2"
    )
    ceilings = results.ceilings.filter(corpus=results.target.name, measure=results.lead)

    def series(model: str, *columns: str) -> dict[str, tuple]:
        return {row[0]: row[1:] for row in rows.filter(model=model).select("language", *columns).iter_rows()}

    figure, ((left, right),) = panels(1, 2, _height(results, 0.24), sharey=True)
    categories = results.languages + ["all"] * (len(results.languages) > 1)
    scores = {label(model): series(model, "value", "low", "high") for model in ("encoder", "length")}
    ceiling = dict(ceilings.select("language", "ceiling").rows()) | {"all": ceilings["ceiling"].mean()}
    alone = {label("encoder_alone"): series("encoder_alone", "value", "low", "high")}
    dots(left, categories, scores | {"Noise ceiling": ceiling if ceilings.height else {}} | alone)
    gain, gain_alone = (
        series(model, "gain", "gain_low", "gain_high") for model in ("encoder", "encoder_alone")
    )
    dots(right, categories, {label("encoder"): gain, "": {}, " ": {}, label("encoder_alone"): gain_alone})
    right.axvline(0, color="0.3", linewidth=0.8)
    left.set_xlabel(f"r², {label(results.lead).lower()}")
    right.set_xlabel("Gain in r² over the length baseline")
    return with_legend(figure)


def transfer(results: Results, measures: list[str]) -> Figure:
    figure, grid = panels(len(measures), 2, _height(results), sharey=True)
    for measure, row in zip(measures, grid, strict=True):
        for metric, axes in zip(("explained_variance", "r2"), row, strict=True):
            series = {
                label(model): results.by_language(measure, metric, model=model)
                for model in ("encoder", "length")
            }
            dots(axes, results.languages, series | {_PUBLISHED: _published(results, measure, metric)})
            axes.set_xlabel(f"{label(metric)}, {label(measure).lower()}")
    return with_legend(figure)


def feature_models(results: Results, metric: str) -> Figure | None:
    if not results.scores.filter(pl.col("model").str.starts_with("svr")).height:
        return None
    language = "en" if "en" in results.languages else results.languages[0]
    figure, (row,) = panels(1, len(results.measures), 2.2, sharey=True)
    for measure, axes in zip(results.measures, row, strict=True):
        models = ["encoder", "length", *SVR_FEATURES]
        alike, papers = (
            {name: results.by_language(measure, metric, model=name + suffix).get(language) for name in models}
            for suffix in ("", "_minmax")
        )
        known = results.has_paper and (measure, metric) == ("total_duration", "explained_variance")
        series = {"Scaled like the model": alike, "Scaled the paper's way (0–100)": papers}
        dots(axes, models, series | {_PUBLISHED: paper.SVR_EXPLAINED_VARIANCE if known else {}})
        axes.set_title(label(measure))
    figure.supxlabel(f"{label(metric)}, {label(language)}", size=8)
    return with_legend(figure)


def word_order(results: Results, measures: list[str]) -> Figure | None:
    if not results.by_language(results.lead, "r2", condition="scrambled"):
        return None
    figure, (row,) = panels(1, len(measures), _height(results, 0.3), sharey=True)
    for measure, axes in zip(measures, row, strict=True):
        normal, scrambled, inner = (
            {label(name): results.by_language(measure, "r2", condition=name)}
            for name in ("normal", "scrambled", "scrambled_inner")
        )
        theirs = [
            {f"{_PUBLISHED}, {name}": _published(results, measure, column)}
            for name, column in [("normal", "r2"), ("scrambled", "r2_scrambled")]
        ]
        length = {label("length"): results.by_language(measure, "r2", model="length")}
        dots(axes, results.languages, normal | scrambled | theirs[0] | inner | length | theirs[1])
        axes.set_xlabel(f"R², {label(measure).lower()}")
    return with_legend(figure)
