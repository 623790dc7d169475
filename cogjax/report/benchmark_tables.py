"""The benchmark's r² for total duration."""

import polars as pl

from cogjax.corpora.registry import PUBLIC
from cogjax.report.labels import interval, label, number
from cogjax.report.score_tables import Titled, lookup, text_table

_MODELS = {
    "length": "Length",
    "textbook": "Textbook",
    "lite": "Lite",
    "encoder_alone": "Model",
    "yours": "Yours",
}
# Each heading's words and model.
_VARIANTS = {
    "Model,\nin context": ("all", "encoder"),
    "Textbook,\nsurprisal": ("all", "textbook_surprisal"),
    "Model,\nsurprisal": ("all", "encoder_surprisal"),
    "Textbook,\ninner words": ("inner", "textbook"),
    "Model,\ninner words": ("inner", "encoder_alone"),
}


def headline(scores: pl.DataFrame, level: str = "word") -> Titled:
    rows = scores.filter(measure="total_duration", level=level)
    table = _by_corpus(rows, {heading: ("all", model) for model, heading in _MODELS.items()})
    own = rows.filter(words="all", model="encoder_alone").rows_by_key("corpus", named=True, unique=True)
    ceilings = {label(name): number(row["ceiling"]) for name, row in own.items()}
    gains = {
        label(name): interval(row["gain"], row["gain_low"], row["gain_high"]) for name, row in own.items()
    }
    rival = "textbook" if level == "word" else "length"
    added = {"Ceiling": ceilings, f"Gain over {rival} (95%)": gains}
    table = table.with_columns(
        pl.col("Corpus").replace_strict(cells, default="").alias(name) for name, cells in added.items()
    )
    return f"Squared correlation (r²) with each {level}'s total duration, on unseen corpora", table


def variants(scores: pl.DataFrame) -> Titled:
    table = _by_corpus(scores.filter(measure="total_duration", level="word"), _VARIANTS)
    return "The same with more to go on, and without each sentence's first and last word", table


def _by_corpus(scores: pl.DataFrame, columns: dict[str, tuple[str, str]]) -> pl.DataFrame:
    """The corpora that are held out whole come first, with their mean where all have a score."""
    r2 = lookup(scores, "corpus", "words", "model", value="pearson_r2")
    columns = {name: column for name, column in columns.items() if column in scores["words", "model"].rows()}
    values = {name: [r2.get((name, *column)) for column in columns.values()] for name in scores["corpus"]}
    independent = {name: values[name] for name in values if name in PUBLIC and PUBLIC[name].independent}
    means = [None if None in own else sum(own) / len(own) for own in zip(*independent.values(), strict=True)]
    ordered = independent | ({"Their mean": means} if independent else {}) | values
    return text_table(
        ["Corpus", *columns], [[label(name), *map(number, own)] for name, own in ordered.items()]
    )
