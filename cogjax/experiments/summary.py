"""A contrast for a person: the conditions' means, then each effect and how well its items are matched."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from cogjax.experiments.command import Comparison
from cogjax.experiments.design import Effect
from cogjax.experiments.differences import item_scores
from cogjax.experiments.labels import SHOWN, SKIPS, USUAL_MEASURES, listed, region_label
from cogjax.experiments.regions import CRITICAL, SENTENCE
from cogjax.experiments.study import Study
from cogjax_schemas.names import COVARIATES

# The largest mean difference that counts as matched. Each is worth some 5 to 10 ms on a word.
MATCHED_WITHIN = {"word_length": 0.5, "word_frequency": 0.25, "surprisal": 1.0}
UNSEEN = (
    "– The model cannot see this difference: the conditions differ only in earlier sentences, which count "
    "through surprisal alone. --lm names a language model for it."
)
_MEASURES = (*USUAL_MEASURES, *COVARIATES)
_WORST = 3
_LONGEST_WORDS = 24  # characters


class Section(NamedTuple):
    title: str
    table: pl.DataFrame
    notes: Sequence[str] = ()


def contrast_sections(result: Comparison) -> Iterator[Section]:
    study = result.study
    for region in study.word_regions:
        yield Section(
            f"{region_label(region)} region: means of simulated readers",
            _means(result, region),
        )
    for effect in study.design.effects:
        rows = result.differences.filter(condition=effect.name)
        cells = {(row["region"], row["measure"]): row for row in rows.to_dicts()}
        table = [
            [SHOWN[measure].label, *(_cell(cells.get((region, measure))) for region in study.word_regions)]
            for measure in _MEASURES
            if any((region, measure) in cells for region in study.word_regions)
        ]
        count = rows["items"][0]
        scope = f"{count:,} items, with 95% intervals" if count > 1 else "1 item"
        yield Section(
            f"{effect_title(study, effect)}: {scope}",
            pl.DataFrame(table, ["Measure", *map(region_label, study.word_regions)], orient="row"),
            list(_notes(result, effect, cells)),
        )


def closing_notes(result: Comparison) -> list[str]:
    return [
        "",
        SKIPS[result.study.options.skips],
        "The intervals show how items vary. For readers' noise, run cogjax power.",
    ]


def effect_title(study: Study, effect: Effect) -> str:
    return f"{effect.name} ({effect.meaning})" if study.items.factors else effect.meaning


def _means(result: Comparison, region: str) -> pl.DataFrame:
    design = result.study.design
    means = {name: design.condition_means(result.values[region, name]) for name in _MEASURES}
    rows = [
        [SHOWN[name].label, *map(SHOWN[name].number, own)]
        for name, own in means.items()
        if np.isfinite(own).any()
    ]
    header = [name.replace("/", "/\n") for name in design.conditions]
    # The space keeps this name apart from every condition's.
    return pl.DataFrame(rows, ["Measure ", *header], orient="row")


def _cell(row: dict | None) -> str:
    if row is None or row["difference"] is None:
        return "–"
    shown, mark = SHOWN[row["measure"]], "*" * row["estimated"]
    if row["difference"] == row["low"] == row["high"] == 0:
        return "0" + mark
    interval = "" if row["low"] is None else f" ({shown.number(row['low'])} to {shown.number(row['high'])})"
    return shown.number(row["difference"], signed=True) + interval + mark


def _notes(result: Comparison, effect: Effect, cells: dict[tuple[str, str], dict]) -> Iterator[str]:
    study = result.study
    if (total := _cell(cells.get((SENTENCE, "total_duration")))) != "–":
        yield f"Total time on the whole sentence (ms): {total}."
    if any(row["difference"] is None for row in cells.values()):
        yield UNSEEN
    if any(row["estimated"] for (region, _), row in cells.items() if region != SENTENCE):
        unlisted = [word for region in study.word_regions for word in study.unlisted_words(effect, region)]
        yield f"* With estimates for words not in the frequency list: {listed([*dict.fromkeys(unlisted)])}"
    for (region, measure), row in cells.items():
        if region.startswith(CRITICAL) and measure in COVARIATES:
            name = f"{SHOWN[measure].name} of the {region_label(region).lower()} region"
            yield f"{name}: {_matching(result, effect, row)}"


def _matching(result: Comparison, effect: Effect, row: dict) -> str:
    study, region, measure = result.study, row["region"], row["measure"]
    wording = study.wording(region)
    if row["estimated"] and not study.design.cancels(effect, wording):
        return "not judged, since it is partly estimated."
    values = result.values[region, measure]
    scores = item_scores(study.design, effect, values)
    is_paired = all(
        np.isclose(effect.weights[own.conditions].sum(), 0) for own in study.design.sets_in(effect)
    )
    sizes = np.nan_to_num(np.abs(np.concatenate(scores))).round(4)
    if is_paired and not sizes.any():
        return "the same in every item."
    verdict = "matched on average" if abs(row["difference"]) <= MATCHED_WITHIN[measure] else "NOT matched"
    if len(scores) > 1:
        return f"{verdict}."
    (own,) = study.design.sets_in(effect)
    worst = []
    for item in np.argsort(-sizes, kind="stable")[: min(_WORST, np.count_nonzero(sizes))]:
        weights = effect.weights[own.conditions]
        versions = [
            int(own.versions[item, place]) for place in np.argsort(-weights, kind="stable") if weights[place]
        ]
        words = " / ".join(map(_shortened, dict.fromkeys(wording.gather(versions))))
        size = SHOWN[measure].number(scores[0][item], signed=True)
        worst.append(f"item {study.items.versions['item'][versions[0]]} ({words}, {size})")
    return f"{verdict}. Worst: {', '.join(worst)}."


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_WORDS else f"{text[:_LONGEST_WORDS]}…"
