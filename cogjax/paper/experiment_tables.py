"""The results of `baselines`, `probe` and `scramble`: in full for the report, and in short for a terminal."""

from collections.abc import Iterator

import polars as pl

from cogjax.evaluation.scoring import fold_means
from cogjax.paper.svr import SVR_FEATURES
from cogjax.report.labels import SCALING_NOTES, label, number
from cogjax.report.score_tables import Titled, in_order, lookup, overview, text_table
from cogjax_schemas.measures import SENTENCE_MEASURES
from cogjax_schemas.names import FEATURES

_PROBES = {
    "ridge": "Ridge",
    "length_only": "Length only",
    "length_removed": "Length removed",
    "shuffled": "Shuffled labels",
    "paper": "Paper's probe",
}
_CHANGES = {
    "r2_normal": "R², normal",
    "r2": "R²",
    "r2_change": "Change",
    "shifted_mean": "Shifted mean",
    "lost_variance": "Lost variance",
}


def svrs(scores: pl.DataFrame) -> Iterator[Titled]:
    names = [name + scaled for name in SVR_FEATURES for scaled in ("", "_minmax")]
    return overview(scores, ["encoder", "length", *names])


def svrs_in_short(scores: pl.DataFrame) -> Iterator[Titled]:
    """An SVR covers only the languages that have its features, so all are compared on the shared ones."""
    models = ["encoder", "length", *SVR_FEATURES]
    chosen = {"level": "sentence", "condition": "normal", "scaling": "native", "metric": "pearson_r2"}
    means = fold_means(scores.filter(pl.col("model").is_in(models), **chosen)).drop_nulls("value")
    for (corpus,), own in means.group_by("corpus", maintain_order=True):
        covered = pl.col("model").n_unique().over("language")
        shared = own.filter(covered == covered.max())
        values = lookup(shared.group_by("model", "measure").agg(pl.col("value").mean()), "model", "measure")
        measures = [name for name in SENTENCE_MEASURES if name in shared["measure"]]
        rows = [
            [label(model), *(number(values.get((model, name))) for name in measures)]
            for model in models
            if model in shared["model"]
        ]
        not_comparable = shared.filter(comparable=False)["measure"]
        header = [label(name) + ("*" if name in not_comparable else "") for name in measures]
        count = shared["language"].n_unique()
        scope = f"mean of {count} languages" if count > 1 else label(shared["language"][0])
        title = f"{label(corpus)}, {scope}: squared correlation (r²) per sentence and fold"
        yield title, text_table(["Predictor", *header], rows)


def probing(probes: pl.DataFrame) -> Iterator[Titled]:
    for part in _last_layer(probes).sort("language").partition_by("language", "encoder"):
        language, encoder = part["language", "encoder"].row(0)
        title = f"{label(language)}, {label(encoder).lower()} encoder: R² of probes on the last layer"
        yield title, _by_feature(part, {name: (encoder, method) for method, name in _PROBES.items()})


def probing_in_short(probes: pl.DataFrame) -> Titled:
    columns = {"Length only": ("pretrained", "length_only")}
    for method, suffix in [("ridge", ""), ("length_removed", ",\nless length")]:
        for encoder in [name for name in ("pretrained", "finetuned") if name in probes["encoder"]]:
            columns[label(encoder) + suffix] = (encoder, method)
    languages = ", ".join(map(label, probes["language"].unique().sort()))
    title = f"Variance explained (R²) by ridge probes on the last layer; mean over {languages}"
    return title, _by_feature(_last_layer(probes), columns)


def _last_layer(probes: pl.DataFrame) -> pl.DataFrame:
    return probes.filter(pl.col("layer") == pl.col("layer").max().over("encoder", "language"))


def _by_feature(probes: pl.DataFrame, columns: dict[str, tuple[str, str]]) -> pl.DataFrame:
    """`columns` gives the encoder and the method under each heading."""
    key = ("feature", "encoder", "method")
    means = lookup(probes.group_by(key).agg(value=pl.col("r2").mean()), *key)
    rows = [
        [label(feature), *(number(means.get((feature, *column)), 2) for column in columns.values())]
        for feature in FEATURES
        if feature in probes["feature"]
    ]
    return text_table(["Feature", *columns], rows)


def scrambling(changes: pl.DataFrame) -> Iterator[Titled]:
    for part in changes.sort("corpus", "scaling").partition_by("corpus", "scaling"):
        means = part.group_by("measure", "condition").agg(pl.col(*_CHANGES).mean())
        means = means.sort(in_order("measure", SENTENCE_MEASURES), "condition")
        rows = [
            [label(measure), label(control), *map(number, values)]
            for measure, control, *values in means.rows()
        ]
        corpus, scaling = part["corpus", "scaling"].row(0)
        title = f"{label(corpus)}, mean over languages: {SCALING_NOTES[scaling]}"
        yield title, text_table(["Measure", "Control", *_CHANGES.values()], rows)


def scrambling_in_short(changes: pl.DataFrame) -> Iterator[Titled]:
    scaling = "paper" if "paper" in changes["scaling"] else "native"
    for title, table in scrambling(changes.filter(scaling=scaling)):
        yield title, table.drop(_CHANGES["r2"])
