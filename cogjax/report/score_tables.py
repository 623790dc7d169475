"""Scores laid out for reading, at the terminal and on the page. Every cell is text."""

from collections.abc import Iterator

import polars as pl

from cogjax.evaluation.baselines import SVR_FEATURES
from cogjax.evaluation.scoring import fold_means
from cogjax.report.labels import SCALING_NOTES, label, number
from cogjax_schemas.measures import MEASURES, SENTENCE_MEASURES
from cogjax_schemas.names import FEATURES, METRICS, SCALINGS

Titled = tuple[str, pl.DataFrame]
MAIN_MODELS = (
    *("encoder", "encoder_alone", "encoder_shared", "encoder_surprisal"),
    *("textbook", "textbook_surprisal", "length", "mean"),
)
SVR_MODELS = ("encoder", "length", *(name + way for name in SVR_FEATURES for way in ("", "_minmax")))
_PER = {"sentence": "per sentence", "word": "per word", "word_sum": "words summed per sentence"}
NOT_COMPARABLE = (
    "* not comparable: the corpus defines this measure otherwise than the model, or does not say how"
)


def text_table(header: list[str], rows: list[list[str]]) -> pl.DataFrame:
    return pl.DataFrame(rows, dict.fromkeys(header, pl.String), orient="row")


def overview(scores: pl.DataFrame, models: tuple[str, ...] = MAIN_MODELS) -> Iterator[Titled]:
    """For each corpus, level and scaling, the means over folds and languages."""
    means = fold_means(scores.filter(pl.col("model").is_in(models), condition="normal"))
    for (corpus, level), part in means.group_by("corpus", "level", maintain_order=True):
        count = part["language"].n_unique()
        for scaling in [name for name in SCALINGS if name in part["scaling"]]:
            rows = []
            for measure in [name for name in MEASURES if name in part["measure"]]:
                for model in models:
                    if (found := part.filter(scaling=scaling, measure=measure, model=model)).height:
                        values = [found.filter(metric=metric)["value"].mean() for metric in METRICS]
                        name = label(measure) + " *" * (not found["comparable"].all())
                        # An SVR covers only the languages that have its features.
                        fewer = f" ({n} languages)" if (n := found["language"].n_unique()) < count else ""
                        rows.append([name, label(model) + fewer, *map(number, values)])
            scope = f"mean of {count} languages" if count > 1 else label(part["language"][0])
            title = f"{label(corpus)}, {scope}, {_PER[level]}: {SCALING_NOTES[scaling]}"
            yield title, text_table(["Measure", "Predictor", *map(label, METRICS)], rows)


def per_language(scores: pl.DataFrame) -> Iterator[Titled]:
    """For each corpus with several languages, the model and then the length baseline on one measure."""
    columns = [
        ("pearson_r2", "native"),
        ("r2", "native"),
        ("explained_variance", "paper"),
        ("r2", "paper"),
        ("r2", "calibrated"),
    ]
    for (corpus, level), part in fold_means(scores.filter(condition="normal")).group_by(
        "corpus", "level", maintain_order=True
    ):
        measure = "total_duration" if "total_duration" in part["measure"] else part["measure"][0]
        key = ("language", "metric", "scaling", "model")
        values = {row[:-1]: row[-1] for row in part.filter(measure=measure).select(*key, "value").iter_rows()}
        shown = [column for column in columns if column[1] in part.filter(model="encoder")["scaling"]]
        rows = [
            [label(language)]
            + [
                " / ".join(number(values.get((language, *c, m)), 2) for m in ("encoder", "length"))
                for c in shown
            ]
            for language in part["language"].unique(maintain_order=True)
        ]
        if len(rows) > 1:
            header = ["Language", *(f"{label(metric)}, {scaling}" for metric, scaling in shown)]
            yield (
                f"{label(corpus)}, {label(measure).lower()} {_PER[level]}: model / length baseline",
                text_table(header, rows),
            )


def scrambling(changes: pl.DataFrame) -> Iterator[Titled]:
    columns = {
        "r2_normal": "R², normal",
        "r2": "R²",
        "r2_change": "Change",
        "shifted_mean": "Shifted mean",
        "lost_variance": "Lost variance",
    }
    for (corpus, scaling), part in changes.sort("corpus", "scaling").group_by(
        "corpus", "scaling", maintain_order=True
    ):
        means = part.group_by("measure", "condition").agg(pl.col(*columns).mean())
        means = means.sort(pl.col("measure").cast(pl.Enum(SENTENCE_MEASURES)), "condition")
        rows = [[label(row[0]), label(row[1]), *map(number, row[2:])] for row in means.iter_rows()]
        title = f"{label(corpus)}, mean over languages: {SCALING_NOTES[scaling]}"
        yield title, text_table(["Measure", "Control", *columns.values()], rows)


def probing(probes: pl.DataFrame) -> Iterator[Titled]:
    methods = ("ridge", "length_only", "length_removed", "shuffled", "paper")
    last = probes.filter(pl.col("layer") == pl.col("layer").max().over("encoder", "language"))
    for (language, encoder), part in last.sort("language").group_by(
        "language", "encoder", maintain_order=True
    ):
        rows = [
            [
                label(feature),
                *(number(part.filter(feature=feature, method=m)["r2"].mean(), 2) for m in methods),
            ]
            for feature in FEATURES
            if feature in part["feature"]
        ]
        title = f"{label(language)}, {label(encoder).lower()} encoder: R² of probes on the last layer"
        yield (
            title,
            text_table(
                ["Feature", "Ridge", "Length only", "Length removed", "Shuffled labels", "Paper's probe"],
                rows,
            ),
        )
