"""A stimulus list with its design, its regions and the model's predictions for their words."""

import dataclasses
import functools
from pathlib import Path

import numpy as np
import polars as pl

from cogjax.experiments.design import Design, Effect
from cogjax.experiments.lists import Items
from cogjax.experiments.passages import Passages, predict_passages, sentences_of
from cogjax.experiments.regions import SENTENCE, regions_of, words_of
from cogjax.prediction.model import Model, load
from cogjax.prediction.options import Options
from cogjax.progress import say
from cogjax.text.identifying import likely_language
from cogjax.text.languages import language_code
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import DEFAULT_LANGUAGE_MODEL

AUTO, NONE = "auto", "none"
Values = dict[tuple[str, str], np.ndarray]  # for a region and a measure, each version's value or NaN


@dataclasses.dataclass(frozen=True)
class Study:
    items: Items
    design: Design
    regions: pl.DataFrame  # see `regions_of`
    passages: Passages
    model: Model
    options: Options

    @property
    def region_names(self) -> list[str]:
        return self.regions["region"].unique(maintain_order=True).to_list()

    @property
    def word_regions(self) -> list[str]:
        """All but the sentence."""
        return [name for name in self.region_names if name != SENTENCE]

    @functools.cached_property
    def region_words(self) -> pl.DataFrame:
        """The predictions for each word of each `region`."""
        words = self.regions.select("version", "region", number=pl.int_ranges("first", pl.col("last") + 1))
        return words.explode("number").join(self.passages.words, ["version", "number"], maintain_order="left")

    def by_version(self, region: str, value: pl.Expr) -> pl.Series:
        """An aggregate of the region's words, which is null for a version that has no such region."""
        found = self.region_words.filter(region=region).group_by("version").agg(value=value)
        versions = pl.DataFrame({"version": range(self.items.versions.height)})
        return versions.join(found, "version", how="left", maintain_order="left")["value"]

    def wording(self, region: str) -> pl.Series:
        return self.by_version(region, pl.col("word").str.join(" "))

    def unlisted_words(self, effect: Effect, region: str) -> list[str]:
        """Those whose frequency is only an estimate."""
        is_compared = pl.Series(effect.weights[self.design.condition_of_versions] != 0)
        words = self.region_words.filter("zipf_is_estimated", region=region)
        words = words.filter(is_compared.gather(words["version"]))
        return words["word"].unique(maintain_order=True).to_list()

    def cannot_see(self, effect: Effect, region: str) -> bool:
        """Whether the conditions differ only in earlier sentences, which count through surprisal alone."""
        if self.passages.words["surprisal"].count():
            return False
        seen = self.wording(SENTENCE) + self.by_version(region, pl.col("sentence_text").last()).fill_null("")
        whole = self.by_version(SENTENCE, pl.col("context").first()) + seen
        return self.design.cancels(effect, seen) and not self.design.cancels(effect, whole)


def study_of(
    items: Items, design: Design, *, run: str | Path | None, lm: str | Path | None, lite: bool, skips: str
) -> Study:
    model, given = load(run), items.versions["language"]
    items = items._replace(versions=_with_language(items.versions))
    options = Options(lite=lite, skips=skips, lm=_language_model(items, model, lm, lite))
    words = words_of(items)
    regions = regions_of(items, words)
    # The model checks the languages that the user gave: a guess must not choose a calibration.
    sentences = sentences_of(words.with_columns(language=given.gather(words["version"])))
    if "words" not in items.versions.columns:  # so that it also checks for a script that it cannot segment
        sentences = sentences.drop("words")
    model.check(sentences, options, items.source)
    passages = predict_passages(words, regions, model, options, items.source)
    for note in model.notes():
        say(note)
    return Study(items, design, regions, passages, model, options)


def _with_language(versions: pl.DataFrame) -> pl.DataFrame:
    """Matching for frequency needs one, so it is guessed where it is not given."""
    unknown = versions.filter(pl.col("language").is_null())
    if unknown.is_empty():
        return versions
    guess = language_code(likely_language(unknown["text"]))
    say(f"No language was given. The items look like {guess}; if they are not, pass --lang.")
    return versions.with_columns(pl.col("language").fill_null(guess))


def _language_model(items: Items, model: Model, lm: str | Path | None, lite: bool) -> str | None:
    has_surprisal = "surprisal" in items.versions.columns
    if lm is None or lm == NONE:
        return None
    if lm != AUTO:
        if has_surprisal:
            raise CogjaxError(
                f"{items.source} has its own surprisal column. Drop --lm, or rename the column."
            )
        return str(lm)
    if has_surprisal or lite or not model.uses_surprisal:
        return None
    if (items.versions["language"] == "en").all():
        return DEFAULT_LANGUAGE_MODEL
    say("Surprisal is not used, which weakens effects of context. --lm names a model of the items' language.")
    return None
