"""Which trials are the same text, and which of their sentences are the same sentence."""

import collections
import hashlib
import statistics
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from cogjax.tables.sentences import Sentence
from cogjax.tables.versions import Version

_AGREEMENT = 0.8
_SLOT_COLUMNS = {
    "sentence_id": pl.Int64,
    "word_id": pl.Int64,
    "word_in_sentence": pl.Int64,  # the area's first word, counting from 1
    "in_phrase": pl.Boolean,  # whether that word lies in an area of several words
    "shares_word": pl.Boolean,  # whether it has other areas too
    "is_mark": pl.Boolean,  # whether the area has no letters
    "copy": pl.Int64,
}
_COPY_COLUMNS = {
    "version": pl.Int64,
    "position": pl.Int64,  # among its version's sentences
    "text_id": pl.String,
    "sentence_in_text": pl.Int64,
    "text": pl.String,
    "usual": pl.Boolean,  # false where a version divides a sentence into words differently from most readers'
    "size": pl.Int64,  # in rows
    "flaw": pl.String,
}


class _Copy(NamedTuple):
    version: int
    position: int
    sentence: Sentence


class _Page(NamedTuple):
    members: list[int]  # its versions
    readers: set[str | None]
    contents: set[str]


def lay_out(versions: list[Version], sentences: list[list[Sentence]], notes: list[str]) -> pl.DataFrame:
    """One row for each slot of each version, with the text, the sentence and the word that it belongs to."""
    slots: list[tuple] = []
    described: list[tuple] = []
    disputed = []
    for (_, text_id), members in _texts(versions, sentences).items():
        pages = _pages(members, versions, sentences)
        by_page = [_distinct_sentences(page, sentences) for page in pages]
        distinct = [copies for page in by_page for copies in page]
        numbers = [copies[0].sentence.number for copies in distinct]
        if len(set(numbers)) < len(numbers):
            numbers = list(range(1, len(distinct) + 1))
        if any(len({copies[0].sentence.number for copies in page}) < len(page) for page in by_page):
            disputed.append(text_id)
        for number, copies in zip(numbers, distinct, strict=True):
            usual = copies[0].sentence
            for index, position, own in copies:
                slots += [(*slot, len(described)) for slot in _slots(own, versions[index])]
                is_usual = own.has_words_of(usual)
                described.append(
                    (index, position, text_id, number, usual.text, is_usual, len(own.slots), own.flaw)
                )
    if disputed:
        others = " and others" if len(disputed) > 10 else ""
        notes.append(
            f"Not all readers saw the same sentences in text {', '.join(disputed[:10])}{others}. "
            "Each wording has a row of its own."
        )
    table = pl.DataFrame(slots, _SLOT_COLUMNS, orient="row")
    table = table.hstack(pl.DataFrame(described, _COPY_COLUMNS, orient="row")[table["copy"]])
    # An area that lies in two sentences still has only one row.
    return table.unique(["version", "sentence_id", "word_id"], keep="first").drop("copy")


def _pages(members: list[int], versions: list[Version], sentences: list[list[Sentence]]) -> list[list[int]]:
    """A text's screens in reading order, each with its versions.

    Versions are different screens if one reader saw both, and most of their sentences differ.
    """
    pages: list[_Page] = []
    for index in members:
        readers, contents = versions[index].readers, {sentence.content for sentence in sentences[index]}
        alike = (page for page in pages if 2 * len(page.contents & contents) > len(contents))
        unseen = (page for page in pages if page.readers.isdisjoint(readers))
        page = next(alike, None) or next(unseen, None)
        if page is None:
            page = _Page([], set(), set())
            pages.append(page)
        page.members.append(index)
        page.readers.update(readers)
        page.contents.update(contents)

    def place(page: _Page) -> tuple[int, float, int]:
        first = page.members[0]
        trials = [int(trial) for trial in versions[first].trials if trial.isdecimal()]
        return sentences[first][0].number, statistics.fmean(trials or [0]), versions[first].row

    return [page.members for page in sorted(pages, key=place)]


def _distinct_sentences(members: list[int], sentences: list[list[Sentence]]) -> list[list[_Copy]]:
    """A page's sentences in reading order, each with its copies in the page's versions."""
    found = collections.defaultdict(list)
    for index in members:
        seen: collections.Counter[str] = collections.Counter()
        for position, sentence in enumerate(sentences[index]):
            seen[sentence.content] += 1
            found[sentence.content, seen[sentence.content]].append(_Copy(index, position, sentence))
    return sorted(found.values(), key=lambda copies: statistics.fmean(c.sentence.number for c in copies))


def _slots(sentence: Sentence, version: Version) -> Iterator[tuple]:
    areas = collections.Counter(word for words in sentence.slots.values() for word in words)
    in_phrases = {word for words in sentence.slots.values() if len(words) > 1 for word in words}
    for slot, words in sentence.slots.items():
        word = words[0] if words else 0
        is_mark = not any(map(str.isalnum, version.content[slot]))
        yield *slot, word + 1, word in in_phrases, areas[word] > 1, is_mark


def _texts(versions: list[Version], sentences: list[list[Sentence]]) -> dict[tuple, list[int]]:
    """The versions of each (language, text id), the most often read first."""
    groups: list[list[int]] = []
    owners: dict[tuple, int] = {}
    for index in sorted(range(len(versions)), key=lambda index: -len(versions[index].trials)):
        version, contents = versions[index], [sentence.content for sentence in sentences[index]]
        if not contents:
            continue
        # Without an item column, versions that share most of their sentences are one text.
        marks = [(version.language, mark) for mark in ([version.item] if version.item else contents)]
        votes = collections.Counter(owners[mark] for mark in marks if mark in owners).most_common(1)
        if not votes or 2 * votes[0][1] <= len(marks):
            groups.append([])
            votes = [(len(groups) - 1, 0)]
        groups[votes[0][0]].append(index)
        owners |= {mark: votes[0][0] for mark in marks if mark not in owners}
    groups.sort(key=min)
    languages = [versions[group[0]].language for group in groups]
    names = [versions[group[0]].item or _fixed_trial([versions[i] for i in group]) for group in groups]
    if None in names or len(set(zip(languages, names, strict=True))) < len(groups):
        contents = ["".join(sentence.content for sentence in sentences[group[0]]) for group in groups]
        names = list(map(id_from_content, contents))
    texts: dict[tuple, list[int]] = {}
    for language, name, group in zip(languages, names, groups, strict=True):
        texts.setdefault((language, str(name)), []).extend(group)
    return texts


def id_from_content(content: str) -> str:
    """For a text that has no id in its report."""
    return "t" + hashlib.sha256(content.encode()).hexdigest()[:12]


def _fixed_trial(versions: list[Version]) -> str | None:
    """The trial number, if the text had the same one for nearly everyone. It is then the natural name."""
    trials = [trial for version in versions for trial in version.trials]
    trial, count = collections.Counter(trials).most_common(1)[0]
    return trial if trial.isdecimal() and count >= _AGREEMENT * len(trials) else None
