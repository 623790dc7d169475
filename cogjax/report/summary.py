"""The page's opening sentences and its shaded words, computed from the results."""

from collections.abc import Iterator

import polars as pl

from cogjax.corpora import views
from cogjax.evaluation.scoring import shift_and_variance
from cogjax.report.labels import label, number
from cogjax.report.results import Results, languages_of
from cogjax.report.tables import interval

_SHADED_WORDS = 45


def findings(results: Results) -> Iterator[str]:
    measure = label(results.lead).lower()
    means = results.intervals.filter(language="all", measure=results.lead)
    for corpus in results.corpora:
        rows = means.filter(corpus=corpus.name, scaling="native", metric="pearson_r2").drop_nulls("gain")
        if "encoder" not in rows["model"]:
            continue
        row, count = rows.filter(model="encoder").row(0, named=True), len(languages_of(corpus))
        verdict = "no clear difference from"
        if row["gain_low"] is not None and not row["gain_low"] <= 0 <= row["gain_high"]:
            verdict = "better than" if row["gain_low"] > 0 else "worse than"
        ceiling = results.ceilings.filter(corpus=corpus.name, measure=results.lead)["ceiling"].mean()
        yield (
            f"On {'held-out ' * (corpus is results.own)}{label(corpus.name)}"
            f"{f' (mean of {count} languages)' * (count > 1)}, "
            f"r² for {measure} is {number(row['value'])}, against {number(row['value'] - row['gain'])} for "
            "the "
            f"length baseline. The gain is {interval(row, 'gain')}: {verdict} counting characters, words "
            "and subwords." + ("" if ceiling is None else f" The noise ceiling is {number(ceiling, 2)}.")
        )
    r2 = {
        row[:2]: number(row[2], 2)
        for row in means.filter(corpus=results.target.name, metric="r2")["model", "scaling", "value"].rows()
    }
    if ("encoder", "calibrated") in r2:
        yield (
            f"In absolute terms, R² on {label(results.target.name)} is {r2['encoder', 'native']} as "
            "predicted (length "
            f"baseline: {r2['length', 'native']}), and {r2['encoder', 'calibrated']} once the readers' "
            "speed is "
            f"calibrated on other texts ({r2['length', 'calibrated']})."
        )
    changes = shift_and_variance(results.scores).filter(
        corpus=results.target.name, measure=results.lead, scaling="paper", condition="scrambled"
    )
    if changes.height:
        change, shift, lost = changes.select("r2_change", "shifted_mean", "lost_variance").mean().row(0)
        yield (
            f"Scrambling the words changes R² by {number(change, 2)} under paper scaling: "
            f"{number(shift, 2)} from "
            f"a shifted mean, and {number(lost, 2)} from explained variance."
        )
    if len(results.folds) < results.settings.folds:
        yield f"Only {len(results.folds)} of {results.settings.folds} folds are trained so far."


def shaded_words(results: Results) -> dict[str, list[tuple[str, float, float]]]:
    """For the start of each language: every word, its prediction, and that as a share of the highest."""
    rows = results.predictions.filter(corpus=views.names(results.target.name)[1])
    if rows.is_empty() or not (words := views.word_view(results.target)):
        return {}
    means = rows.group_by("sentence_id").agg(pl.col("predicted").mean())
    shown = (
        words.sentences.join(means, "sentence_id", maintain_order="left")
        .group_by("language", maintain_order=True)
        .head(_SHADED_WORDS)
    )
    shown = shown.with_columns(share=(pl.col("predicted") / pl.col("predicted").max()).fill_nan(0))
    return {
        label(code): part["text", "predicted", "share"].rows()
        for (code,), part in shown.group_by("language", maintain_order=True)
    }
