"""Which trials are the same text, and which of their sentences are the same sentence."""

import collections
import hashlib
import statistics
from typing import NamedTuple

import polars as pl

from cogjax.corpora.importing.versions import Slot, Version

_AGREEMENT = 0.8


class Sentence(NamedTuple):
    number: int  # in the file, or counted
    text: str
    slots: list[Slot]

    @property
    def content(self) -> str:
        """Spaces depend on how the interest areas were drawn. Case and punctuation may be the experiment."""
        return "".join(self.text.split())


def lay_out(versions: list[Version], sentences: list[list[Sentence]], notes: list[str]) -> pl.DataFrame:
    """One row for each slot of each version, with the text and the sentence that it belongs to.

    `usual` is false where a version divides a sentence into words differently from most readers'.
    """
    rows, disputed = [], []
    for (_, text_id), members in _texts(versions, sentences).items():
        found: dict[tuple[str, int], list[tuple[int, Sentence]]] = {}
        for index in members:
            seen: collections.Counter[str] = collections.Counter()
            for sentence in sentences[index]:
                seen[sentence.content] += 1
                found.setdefault((sentence.content, seen[sentence.content]), []).append((index, sentence))
        copies = sorted(found.values(), key=lambda held: statistics.fmean(copy.number for _, copy in held))
        numbers = [held[0][1].number for held in copies]
        if len(set(numbers)) < len(numbers):
            numbers = list(range(1, len(copies) + 1))
            disputed.append(text_id)
        for number, held in zip(numbers, copies, strict=True):
            text = held[0][1].text
            for index, copy in held:
                shared = (index, text_id, number, text, copy.text == text, len(copy.slots))
                rows += [(*slot, place, *shared) for place, slot in enumerate(copy.slots, start=1)]
    if disputed:
        notes.append(
            f"Not all readers saw the same sentences in text {', '.join(disputed[:10])}"
            f"{' and others' * (len(disputed) > 10)}. Each wording has a row of its own."
        )
    names = [
        "sentence_id",
        "word_id",
        "place",
        "version",
        "our_text",
        "our_sentence",
        "text",
        "usual",
        "size",
    ]
    types = {"our_text": pl.String, "text": pl.String, "usual": pl.Boolean}
    return pl.DataFrame(rows, {name: types.get(name, pl.Int64) for name in names}, orient="row")


def _texts(versions: list[Version], sentences: list[list[Sentence]]) -> dict[tuple[str, str], list[int]]:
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
        names = ["t" + hashlib.sha256(content.encode()).hexdigest()[:12] for content in contents]
    texts: dict[tuple[str, str], list[int]] = {}
    for language, name, group in zip(languages, names, groups, strict=True):
        texts.setdefault((language, str(name)), []).extend(group)
    return texts


def _fixed_trial(versions: list[Version]) -> str | None:
    """The trial number, if the text had the same one for nearly everyone. It is then the natural name."""
    trials = [trial for version in versions for trial in version.trials]
    trial, count = collections.Counter(trials).most_common(1)[0]
    return trial if trial.isdecimal() and count >= _AGREEMENT * len(trials) else None
