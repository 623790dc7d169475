"""The page's opening sentences, computed from the results."""

from collections.abc import Iterator

from cogjax.report.labels import interval, label, number
from cogjax.report.results import Results, Scored
from cogjax_schemas.measures import Level


def findings(results: Results) -> Iterator[str]:
    for scored in results.corpora:
        for level in scored.measures:
            yield _against_baselines(scored, level)
    yield from _in_absolute_terms(results.corpora[0])
    if (finished := len(results.run.scored_models())) < results.settings.folds:
        yield f"Only {finished} of {results.settings.folds} folds are trained so far."


def _against_baselines(scored: Scored, level: Level) -> str:
    measure = scored.lead(level)
    models = scored.by_model(level, measure)
    model, languages = models["encoder"], scored.r2(level, measure=measure)["language"].n_unique() - 1
    corpus = f"held-out {scored.title}" if scored.is_training else scored.title
    if languages > 1:
        corpus += f" (mean of {languages} languages)"
    rivals = [
        f"{number(models[name]['value'])} for the {label(name).lower()}"
        for name in ("textbook", "length")
        if name in models
    ]
    gain = interval(model["gain"], model["gain_low"], model["gain_high"])
    text = (
        f"On {corpus}, r² for a {level}'s {label(measure).lower()} is {number(model['value'])}, against "
        f"{' and '.join(rivals)}. The gain over length is {gain}{_verdict(model)}."
    )
    for name in ("encoder_surprisal", "textbook_surprisal", "encoder_calibrated"):
        if name in models:
            text += f" {label(name)}: {number(models[name]['value'])}."
    ceiling = scored.ceiling(level, measure)
    return text if ceiling is None else f"{text} The noise ceiling is {number(ceiling)}."


def _verdict(model: dict) -> str:
    if model["gain_low"] is None:
        return ""
    if model["gain_low"] > 0:
        return ": clearly better"
    return ": clearly worse" if model["gain_high"] < 0 else ": no clear difference"


def _in_absolute_terms(scored: Scored) -> Iterator[str]:
    level = scored.finest
    rows = scored.intervals.filter(level=level.value, measure=scored.lead(level), language="all", metric="r2")
    r2 = {
        (model, scaling): number(value, 2)
        for model, scaling, value in rows["model", "scaling", "value"].rows()
    }
    if ("encoder", "calibrated") in r2:
        yield (
            f"In absolute terms, R² per {level} on {scored.title} is {r2['encoder', 'native']} as predicted "
            f"(length baseline: {r2['length', 'native']}), and {r2['encoder', 'calibrated']} once the "
            f"readers' speed is calibrated on other texts ({r2['length', 'calibrated']})."
        )
