"""The benchmark's figure: each predictor's r² per word, and the model's paired gain."""

from pathlib import Path

import matplotlib
import polars as pl

from cogjax.report.drawing import STYLE, dots, panels, with_legend
from cogjax.report.labels import label

_MODELS = ("encoder_alone", "textbook", "length", "encoder_surprisal", "textbook_surprisal", "yours")


def save_benchmark_figure(scores: pl.DataFrame, path: Path) -> None:
    rows = scores.filter(level="word", measure="total_duration", words="all")
    corpora = rows["corpus"].unique(maintain_order=True).to_list()
    values, gains = {}, {}
    for model in _MODELS:
        own = rows.filter(model=model)
        name = "Model" if model == "encoder_alone" else label(model)
        values[name] = dict(own["corpus", "pearson_r2"].rows())
        compared = own.filter(pl.col("model") != pl.col("rival"), pl.col("model") != "length")
        gains[name] = compared["corpus", "gain", "gain_low", "gain_high"].rows_by_key("corpus", unique=True)
    values["Noise ceiling"] = dict(rows.drop_nulls("ceiling")["corpus", "ceiling"].rows())
    with matplotlib.rc_context(STYLE):
        figure, [[left, right]] = panels(1, 2, 3.2, sharey=True)
        dots(left, corpora, values)
        dots(right, corpora, gains)
        left.set_xlabel("r² for each word's total duration")
        right.set_xlabel("Gain over the textbook regression (95% intervals)")
        right.axvline(0, color="0.4", linewidth=0.8)
        with_legend(figure).savefig(path, format="png", dpi=150)
