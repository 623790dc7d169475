"""The tables of one corpus, and a sample of its text in shades."""

from typing import NamedTuple

import polars as pl

from cogjax.report.labels import amount, interval, label, number
from cogjax.report.results import Scored
from cogjax.report.score_tables import Titled, text_table
from cogjax.report.shading import Paragraph, Scale, pieces_of, shaded_paragraphs
from cogjax_schemas.measures import Level
from cogjax_schemas.names import SENTENCE_KEY

_WORST = 10  # in each direction
_SHADED_WORDS = 300  # over all languages
_FEWEST_SHADED_WORDS = 40
_MOST_SHADED_SENTENCES = 12  # per language


class SideBySide(NamedTuple):
    language: str
    recorded: list[Paragraph]
    predicted: list[Paragraph]


class Shading(NamedTuple):
    languages: list[SideBySide]


def gains(scored: Scored) -> pl.DataFrame:
    """r² beside the baselines', for the mean over languages of every measure."""
    not_comparable = set(scored.scores.filter(model="encoder", comparable=False)["level", "measure"].rows())
    baselines = ["textbook", "length"] if Level.WORD in scored.measures else ["length"]
    rows = []
    for level, measures in scored.measures.items():
        for measure in measures:
            models = scored.by_model(level, measure)
            model = models["encoder"]
            rows.append(
                [
                    label(level),
                    label(measure) + (" *" if (level, measure) in not_comparable else ""),
                    interval(model["value"], model["low"], model["high"]),
                    *(number(models.get(name, {}).get("value")) for name in baselines),
                    interval(model["gain"], model["gain_low"], model["gain_high"]),
                    number(scored.ceiling(level, measure)),
                ]
            )
    header = ["Per", "Measure", "Model", *map(label, baselines), "Gain over length", "Noise ceiling"]
    return text_table(header, rows)


def _at_readers_speed(scored: Scored) -> pl.DataFrame:
    """The finest fit, with `expected` as the prediction times the speed of that language's readers."""
    speed = (pl.col("recorded").sum() / pl.col("predicted").sum()).over("language")
    return scored.fit(scored.finest).with_columns(expected=(pl.col("predicted") * speed).fill_nan(0))


def worst_fitted(scored: Scored) -> pl.DataFrame:
    rows = _at_readers_speed(scored).drop_nulls().with_columns(error=pl.col("recorded") - pl.col("expected"))
    shown = {"Language": "language", "Text": "text_id", "Sentence": "text"}
    if scored.finest is Level.WORD:
        texts = scored.corpus.sentences.select(*SENTENCE_KEY, "text")
        rows = rows.join(texts, SENTENCE_KEY, maintain_order="left")
        shown = {"Word": "word"} | shown
    rows = rows.sort("error", descending=True, maintain_order=True)
    above, below = rows.filter(pl.col("error") > 0), rows.filter(pl.col("error") < 0).reverse()
    figures = {"Recorded": "recorded", "Predicted": "predicted", "At these readers' speed": "expected"}
    measure = scored.lead(scored.finest)
    cells = [
        [*(row[name] for name in shown.values()), *(amount(row[name], measure) for name in figures.values())]
        for row in pl.concat([above.head(_WORST), below.head(_WORST)]).to_dicts()
    ]
    return text_table([*shown, *figures], cells)


def readers(scored: Scored) -> list[Titled] | None:
    if scored.readers is None:
        return None
    rows = [
        [label(language), reader, f"{count:,}", number(time, 2)]
        for language, reader, count, time in scored.readers["language", "reader", "read", "time"].rows()
    ]
    header = ["Language", "Reader", f"{label(scored.readers['level'][0])}s", "Multiple of the prediction"]
    return [(f"{len(rows):,} readers", text_table(header, rows))]


def shaded_text(scored: Scored) -> Shading:
    """The first scored sentences of each language. A whole sentence is shaded by its value per character."""
    fit, texts = _at_readers_speed(scored), scored.corpus.texts
    texts = texts.join(fit.drop_nulls(), SENTENCE_KEY, how="semi", maintain_order="left")
    most = max(_SHADED_WORDS // len(scored.languages), _FEWEST_SHADED_WORDS)
    words = pl.col("words").list.len()
    texts = texts.filter((words.cum_sum() - words).over("language") < most)
    texts = texts.filter(pl.int_range(pl.len()).over("language") < _MOST_SHADED_SENTENCES)
    size = pl.lit(1) if scored.finest is Level.WORD else pl.col("text").str.len_chars()
    fit = fit.with_columns(
        recorded_depth=pl.col("recorded") / size, predicted_depth=pl.col("expected") / size
    )
    rows = fit.join(texts, SENTENCE_KEY, how="semi", maintain_order="left")
    if scored.finest is Level.WORD:
        rows = rows.with_columns(pieces_of(texts)["gap"])
    else:
        rows = rows.with_columns(word="text", gap=pl.lit(" "))
    shown = []
    for (language,), own in rows.group_by("language", maintain_order=True):
        scale = Scale.of(fit.filter(language=language)["recorded_depth"])
        sides = [
            own.with_columns(paragraph="text_id", value=side, shade=scale.shade(pl.col(f"{side}_depth")))
            for side in ("recorded", "predicted")
        ]
        shown.append(SideBySide(label(str(language)), *map(shaded_paragraphs, sides)))
    return Shading(shown)
