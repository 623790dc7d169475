"""Figures of the probes. Each returns None if what it shows has not been run."""

import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cogjax.report.drawing import COLOURS, dots, panels, with_legend
from cogjax.report.labels import label
from cogjax_schemas.names import FEATURES


def fine_tuning_gain(probes: pl.DataFrame) -> Figure | None:
    if "finetuned" not in probes["encoder"]:
        return None
    last = probes.filter(pl.col("layer") == pl.col("layer").max())
    paired = last.filter(encoder="finetuned").join(
        last.filter(encoder="pretrained"), ["language", "feature", "method", "fold"]
    )
    gain = pl.col("r2") - pl.col("r2_right")
    means = paired.group_by("method", "language", "feature").agg(gain.mean(), deviation=gain.std())
    languages = sorted(set(means["language"]))[: len(COLOURS)]
    titles = {"paper": "The paper's probe", "ridge": "Ridge", "length_removed": "Ridge, length removed"}
    figure, (row,) = panels(1, len(titles), 2.8, sharey=True)
    for (method, title), axes in zip(titles.items(), row, strict=True):
        gains = {
            label(code): means.filter(method=method, language=code)["feature", "r2", "deviation"]
            for code in languages
        }
        dots(axes, FEATURES, {name: own.rows_by_key("feature", unique=True) for name, own in gains.items()})
        axes.axvline(0, color="0.3", linewidth=0.8)
        axes.set(title=title, xlabel="Gain in R² from fine-tuning")
    return with_legend(figure)


def layer_curves(probes: pl.DataFrame) -> Figure | None:
    if probes.is_empty():
        return None
    means = probes.group_by("language", "feature", "encoder", "method", "layer").agg(pl.col("r2").mean())
    lines = [
        ("pretrained", "ridge", "-", "pretrained"),
        ("finetuned", "ridge", "--", "fine-tuned"),
        ("pretrained", "length_only", ":", "length only"),
    ]
    figure, grid = panels(3, 3, 1.7, sharex=True, sharey=True)
    for feature, axes in zip(FEATURES, grid.flat, strict=True):
        for colour, language in zip(COLOURS, sorted(set(means["language"])), strict=False):
            for encoder, method, style, name in lines:
                own = means.filter(language=language, feature=feature, encoder=encoder, method=method)
                if own.height:
                    look = {"color": colour, "linewidth": 1, "label": f"{label(language)}, {name}"}
                    axes.plot(*own.sort("layer")["layer", "r2"], style, **look)
        axes.set(title=label(feature), ylim=(-0.1, 1.02))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    figure.supxlabel("Layer (0 is the embeddings)", size=8)
    figure.supylabel("R²", size=8)
    return with_legend(figure)
