"""The paper's figures of the recordings and the predictions themselves."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from cogjax.paper.study import SentenceStudy
from cogjax.report.drawing import COLOURS, panels, with_legend
from cogjax.report.labels import label
from cogjax.report.score_tables import lookup
from cogjax.text.words import with_words
from cogjax_schemas.names import FEATURES


def _shared_language(study: SentenceStudy) -> dict[str, str]:
    """For the training and the target corpus, English if it has that, or else its first language."""
    corpora = (study.own, study.target)
    return {
        corpus.name: min(corpus.sentences["language"], key=lambda code: code != "en") for corpus in corpora
    }


def true_and_predicted(study: SentenceStudy) -> Figure:
    languages = ["et", "tr", "en", "ko"]
    figure, grid = panels(2, len(languages), 1.8, sharey="row")
    measure, unit = f"{label(study.lead)} (s)", 1000
    for language, (above, below) in zip(languages, grid.T, strict=True):
        rows = study.sentences.filter(language=language)
        words = with_words(rows)["words"].list.len()
        edges = np.histogram_bin_edges(rows.select("truth", "paper").to_numpy() / unit, 15)
        for name, column, colour, marker in [
            ("Recorded", "truth", COLOURS[1], "s"),
            ("Predicted", "paper", COLOURS[0], "o"),
        ]:
            values = rows[column].to_numpy() / unit
            above.hist(values, edges, color=colour, alpha=0.6, label=name)
            below.scatter(words, values, 5, colour, marker=marker, alpha=0.6, linewidths=0)
        above.set(title=label(language), xlabel=measure)
        below.set_xlabel("Words")
    grid[0, 0].set_ylabel("Sentences")
    grid[1, 0].set_ylabel(measure)
    return with_legend(figure)


def correlations(study: SentenceStudy) -> Figure | None:
    if study.correlations.is_empty():
        return None
    shown = dict.fromkeys(
        [(study.own.name, "true"), (study.target.name, "true"), (study.target.name, "predicted")]
    )
    figure, (row,) = panels(1, len(shown), 3.0, sharey=True)
    for (corpus, kind), axes in zip(shown, row, strict=True):
        language = _shared_language(study)[corpus]
        part = study.correlations.filter(corpus=corpus, values=kind, language=language)
        found = lookup(part, "feature", "measure", value="spearman")
        matrix = np.array(
            [[found.get((feature, name)) for name in study.measures] for feature in FEATURES], float
        )
        image = axes.imshow(matrix, cmap="PuOr", vmin=-1, vmax=1, aspect="auto")
        for (y, x), rho in np.ndenumerate(matrix):
            text = "–" if np.isnan(rho) else f"{rho:.2f}"
            axes.text(
                x, y, text, ha="center", va="center", color="white" if abs(rho) > 0.6 else "black", size=7
            )
        axes.set_xticks(range(len(study.measures)), list(map(label, study.measures)), rotation=35, ha="right")
        axes.set_yticks(range(len(FEATURES)), list(map(label, FEATURES)))
        axes.set_title(f"{label(corpus)}\n{label(language)}, {'recorded' if kind == 'true' else kind}")
    figure.colorbar(image, ax=row, label="Spearman's ρ", shrink=0.8)
    return figure


def distributions(study: SentenceStudy) -> Figure:
    figure, (row,) = panels(1, len(study.measures), 1.7, sharey=True)
    corpora = {corpus.name: corpus for corpus in (study.own, study.target)}
    for measure, axes in zip(study.measures, row, strict=True):
        for colour, (name, language) in zip(COLOURS, _shared_language(study).items(), strict=False):
            column = pl.col(measure).drop_nulls()
            percent = (100 * (column - column.min()) / (column.max() - column.min())).fill_nan(0)
            values = corpora[name].sentences.filter(language=language).select(percent).to_series().to_numpy()
            shares = np.full(len(values), 100 / max(len(values), 1))
            axes.hist(
                values,
                20,
                range=(0, 100),
                weights=shares,
                color=colour,
                alpha=0.6,
                label=f"{label(name)}, {label(language)}",
            )
        axes.set(title=label(measure), xlabel="Scaled to 0–100")
    row[0].set_ylabel("% of sentences")
    return with_legend(figure)
