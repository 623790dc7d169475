"""The sentences and words of each version of an item, and the regions that the words lie in."""

import itertools
from collections.abc import Iterator

import numpy as np
import polars as pl
import regex

from cogjax.experiments.labels import listed
from cogjax.experiments.lists import Items
from cogjax.progress import say
from cogjax.text.segmenting import split_sentences
from cogjax.text.words import UNSPACED_LETTER, with_words, word_spans
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import LETTER_OR_DIGIT, ROW

CRITICAL, SPILLOVER, SENTENCE = "critical", "spillover", "sentence"
SPILLOVER_WORDS = 2
_LONGEST_SENTENCE = 400  # words, which thousands of readers are to read
_READABLE = regex.compile(LETTER_OR_DIGIT)


def words_of(items: Items) -> pl.DataFrame:
    """One row per word: its `version`, its `number` there from 0, and the columns of `_with_texts`.

    `sentence` counts through all versions. `critical` numbers the word's critical region from 0, or is null.
    `surprisal` is the user's.
    """
    versions = with_words(items.versions)
    found = [_words_of_version(version, items.source) for version in versions.iter_rows(named=True)]
    words, critical, sentence = zip(*found, strict=True)
    table = word_spans(versions.with_columns(words=pl.Series(words))).rename({"sentence": "version"})
    table = table.with_columns(
        sentence=np.concatenate(sentence),
        critical=pl.Series(list(itertools.chain(*critical)), dtype=pl.Int64),
    )
    if "surprisal" in versions.columns:
        table = table.with_columns(versions["surprisal"].explode())
    table = table.with_columns(
        number=pl.int_range(pl.len()).over("version"), sentence=pl.struct("version", "sentence").rle_id()
    )
    return _with_texts(table, items)


def _words_of_version(version: dict, source: str) -> tuple[list[str], list[int | None], np.ndarray]:
    """Its words, and the critical region and the sentence of each."""
    place, spans = f"{source}, row {version[ROW]}", version["spans"]
    words = _divided_at(version["words"], spans, place)
    if "surprisal" in version and words != version["words"]:
        raise CogjaxError(f"{place} has a region that ends inside a word.")
    edges = np.cumsum([0, *map(len, words)])
    critical = [
        next((region for region, span in enumerate(spans) if start < span[1] and span[0] < end), None)
        for start, end in itertools.pairwise(edges)
    ]
    sentences = split_sentences(version["text"], version["language"])
    sentence_ends = np.cumsum([len(text.replace(" ", "")) for text in sentences])
    sentence = np.searchsorted(sentence_ends, edges[:-1], "right")
    if np.bincount(sentence).max() > _LONGEST_SENTENCE:
        raise CogjaxError(
            f"{place} has a sentence of over {_LONGEST_SENTENCE} words. Is a full stop missing?"
        )
    return words, critical, sentence


def _with_texts(words: pl.DataFrame, items: Items) -> pl.DataFrame:
    """Adds the version's columns, the `sentence_text`, the word's `end` there, and the earlier `context`."""
    versions = items.versions.select(ROW, "item", "language", "text")
    words = words.with_columns(
        opening=pl.col("start").first().over("sentence"), closing=pl.col("end").last().over("sentence")
    )
    sentences = words.group_by("sentence", maintain_order=True).agg(pl.first("version", "opening", "closing"))
    text, opening = pl.lit(versions["text"].gather(sentences["version"])), pl.col("opening")
    sentences = sentences.select(
        sentence_text=text.str.slice(opening, pl.col("closing") - opening), context=text.str.head(opening)
    )
    words = words.with_columns(end=pl.col("end") - opening).drop("start", "opening", "closing")
    return words.hstack(versions.drop("text")[words["version"]]).hstack(sentences[words["sentence"]])


def _divided_at(words: list[str], spans: list[list[int]], place: str) -> list[str]:
    """Punctuation stays with its word. Where no spaces mark the words, a bracket overrules the segmenter."""
    divided, offset = [], 0
    for word in words:
        edges = sorted({edge - offset for span in spans for edge in span if 0 < edge - offset < len(word)})
        cuts = [cut for cut in edges if _READABLE.search(word[:cut]) and _READABLE.search(word[cut:])]
        if not all(regex.search(UNSPACED_LETTER, word[cut - 1 : cut + 1]) for cut in cuts):
            raise CogjaxError(f"{place} has a bracket inside the word {word!r}. A region is whole words.")
        divided += [word[start:end] for start, end in itertools.pairwise([0, *cuts, len(word)])]
        offset += len(word)
    return divided


def regions_of(items: Items, words: pl.DataFrame) -> pl.DataFrame:
    """A row for each `region` of each `version`, with its `first` and `last` word's number and its `words`.

    The regions of a version stand in the order of reading, and then comes the sentence that holds them.
    """
    number = pl.col("number")
    parts = [
        words.filter(is_inside)
        .group_by("version", maintain_order=True)
        .agg(region=pl.lit(name), first=number.min(), last=number.max(), words=pl.col("word").str.join(" "))
        for name, is_inside in _members(words, items.versions["spans"].list.len()[0])
    ]
    return pl.concat(parts)


def _members(words: pl.DataFrame, count: int) -> Iterator[tuple[str, pl.Series]]:
    """An item's spillover has equally many words in all conditions, so it is shorter where one ends."""
    critical = pl.col("critical")
    for place in range(count):
        suffix = f"_{place + 1}" if count > 1 else ""
        yield CRITICAL + suffix, words["critical"].eq_missing(place)
        follows = critical.is_null() & (critical.forward_fill() == place).fill_null(False)
        found = words.with_columns(follows=follows.over("version"))
        found = found.with_columns(distance=pl.col("follows").cum_sum().over("version"))
        found = found.with_columns(room=pl.col("distance").max().over("version"))
        found = found.with_columns(reach=pl.col("room").min().over("item").clip(upper_bound=SPILLOVER_WORDS))
        short = found.filter(pl.col("reach") < SPILLOVER_WORDS)["item"].unique(maintain_order=True).to_list()
        if short:
            say(
                f"These items have less than {SPILLOVER_WORDS} words after the region, so their "
                f"{SPILLOVER + suffix} has the words that all conditions have, if any: {listed(short)}."
            )
        yield SPILLOVER + suffix, found["follows"] & (found["distance"] <= found["reach"])
    holding = pl.when(critical.is_not_null()).then("sentence")
    is_inside = pl.col("sentence").is_between(holding.min().over("version"), holding.max().over("version"))
    yield SENTENCE, words.select(is_inside).to_series()
