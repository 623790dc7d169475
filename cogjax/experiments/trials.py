"""Simulated readers' measures of the regions: their means, and a pool of single trials."""

import math
import zlib
from collections.abc import Iterator

import numpy as np
import polars as pl

from cogjax.experiments.regions import SENTENCE
from cogjax.experiments.study import Study, Values
from cogjax.fixations.measures import measure_regions
from cogjax.readers.texts import Texts
from cogjax_schemas.measures import MEASURES, WORD_MEASURES

_TRIALS = 40_000  # behind a condition's mean, where readers stay in step between the conditions
_FEWEST_READERS = 100
_POOL_PERSONS = 200
_POOL_TRIALS_PER_PERSON = 200  # in each condition; with few, a person's luck would pass for their slope
_READERS_AT_ONCE = 10_000
_WORDS_AT_ONCE = 1_000_000  # times their readers
_SENTENCE_MEASURES = ("fixation_count", "total_duration")


def region_means(study: Study, seed: int = 0) -> Values:
    """Each version's mean over readers, and then its covariates, for every region."""
    readers = _readers_per_item(study)
    whole = _means(study, study.passages.words, study.word_regions, readers, seed)
    values: Values = {}
    for region in study.word_regions:
        opening = _means(study, study.passages.openings[region], [region], readers, seed)
        for name in WORD_MEASURES:
            values[region, name] = (opening if MEASURES[name].first_pass else whole)[region, name]
        values |= _covariates(study, region)
    for name in _SENTENCE_MEASURES:
        if name in study.passages.words.columns:  # these add up over words, so they need no simulation
            values[SENTENCE, name] = study.by_version(SENTENCE, pl.col(name).sum()).cast(float).to_numpy()
    return values | _covariates(study, SENTENCE)


def _readers_per_item(study: Study) -> int:
    """Enough to keep the noise in a difference under 1 ms.

    Conditions share their random numbers. That helps less where their critical regions differ in length, and
    not at all between items.
    """
    design, lengths = study.design, study.by_version(study.word_regions[0], pl.col("characters").sum())
    if len(design.sets) > 1:
        trials = 4 * _TRIALS
    elif design.alike(lengths.cast(pl.String)).any():
        trials = 2 * _TRIALS
    else:
        trials = _TRIALS
    return max(math.ceil(trials / min(len(own.versions) for own in design.sets)), _FEWEST_READERS)


def _covariates(study: Study, region: str) -> Values:
    covariates = {
        "word_length": pl.col("characters").sum(),
        "word_frequency": pl.col("zipf").filter(pl.col("readable") > 0).mean(),
        "surprisal": pl.when(pl.col("surprisal").is_not_null().all()).then(pl.col("surprisal").sum()),
    }
    return {
        (region, name): study.by_version(region, value).cast(float).to_numpy()
        for name, value in covariates.items()
    }


def _means(study: Study, words: pl.DataFrame, regions: list[str], readers: int, seed: int) -> Values:
    """Every item has its own readers, so that their oddities average out over the items."""
    items = study.items.versions["item"]
    first_reader = np.array([zlib.crc32(item.encode()) for item in items])
    keys = [(region, name) for region in regions for name in WORD_MEASURES]
    sums, counts = np.zeros((2, len(keys), len(items)))
    for numbers in np.array_split(np.arange(readers), math.ceil(readers / _READERS_AT_ONCE)):
        reader = (first_reader[:, None] + numbers) % 2**32
        for versions, found in _read(study, words, regions, reader, seed, expected_durations=True):
            trials = np.array([found[key] for key in keys])
            sums[:, versions] += np.nansum(trials, axis=2)
            counts[:, versions] += np.sum(~np.isnan(trials), axis=2)
    return dict(zip(keys, sums / np.where(counts > 0, counts, np.nan), strict=True))


def trial_pool(study: Study, seed: int) -> Values:
    """Arrays of shape (versions, persons, repeats). A person reads a version anew in each repeat."""
    versions, regions = study.items.versions.height, study.word_regions
    repeats = math.ceil(_POOL_TRIALS_PER_PERSON / min(len(own.versions) for own in study.design.sets))
    shape, reader = (versions, _POOL_PERSONS, repeats), np.tile(np.arange(_POOL_PERSONS), (versions, 1))
    pool = {
        (region, name): np.full(shape, np.nan, np.float32) for region in regions for name in WORD_MEASURES
    }
    for repeat in range(repeats):
        for rows, found in _read(study, study.passages.words, regions, reader, seed, repeat=repeat):
            for key, trials in found.items():
                pool[key][rows, :, repeat] = trials
    return pool


def mean_of_known(trials: np.ndarray) -> np.ndarray:
    """For each version, over whatever other axes there are."""
    trials = trials.reshape(len(trials), -1)
    known = np.sum(~np.isnan(trials), axis=1)
    return np.nansum(trials, axis=1, dtype=float) / np.where(known > 0, known, np.nan)


def _read(
    study: Study,
    words: pl.DataFrame,
    regions: list[str],
    reader: np.ndarray,
    seed: int,
    *,
    repeat: int = 0,
    expected_durations: bool = False,
) -> Iterator[tuple[np.ndarray, Values]]:
    """Some versions at a time, with their trials. These and `reader` have the shape (versions, readers)."""
    words = _near_the_regions(words, study.regions).with_columns(
        passage="version", stream=pl.col("item") + f" {repeat}"
    )
    batch = pl.int_range(pl.len()) * reader.shape[1] // _WORDS_AT_ONCE
    words = words.with_columns(batch=batch).with_columns(pl.col("batch").first().over("version"))
    for (language, _), part in words.group_by("language", "batch", maintain_order=True):
        texts = part.group_by("version", maintain_order=True).agg(start=pl.col("number").first())
        versions, text = texts["version"].to_numpy(), np.arange(texts.height)[:, None]
        paths = study.model.readers(language).read(
            Texts.of(part, running_text=False),
            text,
            reader[versions],
            seed,
            expected_durations=expected_durations,
        )
        trial, found = np.arange(len(paths.word_counts)).reshape(texts.height, -1), {}
        for region in regions:
            bounds = texts.join(
                study.regions.filter(region=region), "version", how="left", maintain_order="left"
            )
            first, last = (
                (bounds[edge] - bounds["start"]).fill_null(0).to_numpy()[:, None]
                for edge in ("first", "last")
            )
            is_absent = bounds["first"].is_null().to_numpy()[:, None]
            for name, trials in counted(
                measure_regions(paths, trial, first, last), study.options.skips
            ).items():
                found[region, name] = np.where(is_absent, np.nan, trials)
        yield versions, found


def _near_the_regions(words: pl.DataFrame, regions: pl.DataFrame) -> pl.DataFrame:
    """A trial is the sentences that hold a region, and one on either side to look back to and from."""
    bounds = regions.group_by("version").agg(pl.col("first").min(), pl.col("last").max())
    words = words.join(bounds, "version", maintain_order="left")
    holding = pl.when(pl.col("number").is_between("first", "last")).then("sentence").cast(pl.Int64)
    return words.filter(
        pl.col("sentence").is_between(holding.min().over("version") - 1, holding.max().over("version") + 1)
    )


def counted(measures: dict[str, np.ndarray], skips: str) -> dict[str, np.ndarray]:
    """Under `exclude`, a trial in which the region was skipped has no duration."""
    if skips == "zero":
        return measures
    return {
        name: np.where(measures[MEASURES[name].missed_by] > 0, np.nan, trials)
        if MEASURES[name].unit == "ms"
        else trials
        for name, trials in measures.items()
    }
