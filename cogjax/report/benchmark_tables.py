"""The benchmark's headline: total duration, per word and per sentence."""

import polars as pl

from cogjax.corpora.registry import PUBLIC
from cogjax.report.labels import label, number
from cogjax.report.score_tables import Titled, text_table

MODELS = {
    "length": "Length",
    "textbook": "Textbook",
    "lite": "Lite",
    "encoder_alone": "Model",
    "encoder": "Context",
    "textbook_surprisal": "Textb.+LM",
    "encoder_surprisal": "Model+LM",
    "yours": "Yours",
}


def total_duration(scores: pl.DataFrame, level: str) -> pl.DataFrame:
    """One row per corpus, with a column for each model's r², and the `ceiling`."""
    rows = scores.filter(measure="total_duration", level=level)
    return rows.pivot("model", index=["corpus", "ceiling"], values="pearson_r2")


def headline(scores: pl.DataFrame) -> Titled:
    models = [name for name in MODELS if name in scores["model"]]
    independent = pl.col("corpus").is_in([name for name, entry in PUBLIC.items() if entry.independent])
    rows = []
    for level in ("word", "sentence"):
        table = total_duration(scores, level)
        gains = scores.filter(measure="total_duration", level=level, model="encoder_alone")
        intervals = {
            corpus: f"{number(low)} to {number(high)}"
            for corpus, low, high in gains["corpus", "gain_low", "gain_high"].rows()
        }
        own = table.filter(independent).drop("corpus")
        mean = own.select(
            pl.when(pl.col(name).null_count() == 0).then(pl.col(name).mean()) for name in own.columns
        )
        mean = mean.with_columns(corpus=pl.lit("Their mean"))
        ordered = pl.concat([table.filter(independent), mean, table.filter(~independent)], how="diagonal")
        for row in ordered.iter_rows(named=True):
            figures = [number(row.get(name)) for name in (*models, "ceiling")]
            rows.append([label(level), label(row["corpus"]), *figures, intervals.get(row["corpus"], "–")])
    header = ["Per", "Corpus", *(MODELS[name] for name in models), "Ceiling", "Gain, 95%"]
    title = "r² for total duration on unseen corpora. The gain is the model's, over textbook or length"
    return title, text_table(header, rows)
