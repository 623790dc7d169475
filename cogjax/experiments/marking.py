"""Where a text's critical regions are: in its brackets, or wherever a column or `--critical` says.

A region is a span of the text's characters, counted without spaces.
"""

import itertools
import os

import polars as pl
import regex

from cogjax.experiments.labels import listed
from cogjax.experiments.layouts import MARKING_COLUMNS, Columns
from cogjax.progress import say
from cogjax.text.words import UNSPACED_LETTER, with_words
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import LETTER_OR_DIGIT, ROW

DIFFERING = "differing"
_EXAMPLE = "The suspect showed the file [deserved] more time."
_BLANK = ("NA", "N/A", "#N/A", "NaN", "-", ".")
_POSITION = regex.compile(r"(\d{1,6})(?:[.,]0+| ?[-–] ?(\d{1,6}))?")
Span = tuple[int, int]


def with_spans(versions: pl.DataFrame, columns: Columns, critical: str | int | None) -> pl.DataFrame:
    """Adds the `spans`, and takes the brackets out of the `text`. Options overrule brackets."""
    has_brackets = versions["text"].str.contains(r"[\[\]]").any()
    used = [ours for ours in MARKING_COLUMNS if ours in columns.mapped]
    if critical is not None and critical != DIFFERING:
        if not _POSITION.fullmatch(str(critical)):
            raise CogjaxError(f"--critical takes {DIFFERING}, or numbers as in 4 or 4-6, and got {critical}.")
        versions, used = versions.with_columns(position=pl.lit(str(critical))), [*used, "position"]
    elif not used and not has_brackets:
        used = [ours for ours in MARKING_COLUMNS if versions[ours].count()]
    plain = pl.col("text").str.replace_all(r"[\[\]]", "").str.replace_all(" +", " ").str.strip_chars()
    versions = versions.with_columns(plain=plain.replace("", None))
    of_item = dict(
        versions.filter(~pl.col("is_filler")).group_by("item").agg(pl.col("plain").drop_nulls()).rows()
    )
    spans: list[list[Span]] = []
    for row in versions.iter_rows(named=True):
        place = f"{columns.source}, row {row[ROW]}"
        if row["is_filler"] or not row["plain"]:
            spans.append([])
        elif critical == DIFFERING:
            spans.append(_differing_spans(row["plain"], of_item[row["item"]]))
        elif used:
            given = {ours: row[ours] for ours in used if row[ours] and row[ours] not in _BLANK}
            spans.append(_named_spans(row["plain"], given, place))
        else:
            spans.append(_bracketed_spans(row["text"], place))
    if not any(spans):
        raise CogjaxError(f"{columns.source} marks no critical region. {_how_to_mark(columns)}")
    if used or critical:
        first = next(index for index, own in enumerate(spans) if own)
        example = _bracketed(versions["plain"][first], spans[first][0])
        say(f"The critical words are read as in row {versions[ROW][first]}: {example}")
    as_lists = [[list(span) for span in own] for own in spans]
    return versions.with_columns(text="plain", spans=pl.Series(as_lists, dtype=pl.List(pl.List(pl.Int64))))


def _how_to_mark(columns: Columns) -> str:
    if name := columns.name_of("region"):
        known = columns.optional("region").drop_nulls().unique(maintain_order=True).to_list()
        return f"Name it as in --regions '[NAME]'. The column {name} has: {', '.join(known)}."
    likely = [name for name in columns.names if regex.search("(?i)target|crit|pos", name)]
    hint = f", which may be one of {listed(likely)}" if likely else ""
    return (
        "Say where it is, in one of these ways:\n"
        f"- --column target=NAME or --column position=NAME: a column of its words, or of its number{hint}\n"
        "- --regions 'start,[noun],end': the columns that make the sentence\n"
        f"- --critical {DIFFERING}: the words in which an item's conditions differ\n"
        "- --critical 4: the fourth word of every text\n"
        f"- square brackets: {_EXAMPLE}"
    )


def _bracketed(text: str, span: Span) -> str:
    visible = [place for place, character in enumerate(text) if character != " "]
    start, end = visible[span[0]], visible[span[1] - 1] + 1
    return f"{text[:start]}[{text[start:end]}]{text[end:]}"


def _bracketed_spans(text: str, place: str) -> list[Span]:
    if fault := _bracket_fault(text):
        raise CogjaxError(f"{place} {fault}. Mark each region like this: {_EXAMPLE}")
    edges = list(itertools.accumulate(map(_size, regex.split(r"[\[\]]", text))))
    return list(zip(edges[:-1:2], edges[1::2], strict=True))


def _bracket_fault(text: str) -> str | None:
    opening, closing = text.count("["), text.count("]")
    if opening != closing:
        return f"has unbalanced brackets: {opening} opening and {closing} closing"
    if regex.search(r"\[[^\]]*\[", text):
        return "has brackets inside brackets"
    if regex.sub(r"[^\[\]]", "", text) != "[]" * opening:
        return "has ] before ["
    if not all(regex.search(LETTER_OR_DIGIT, region) for region in regex.findall(r"\[(.*?)\]", text)):
        return "has no word between its brackets"
    return None


def _differing_spans(text: str, versions: list[str]) -> list[Span]:
    """Where one version only lacks words, the region takes in the next word that all have."""
    worded, words = [_words(version) for version in set(versions)], _words(text)
    if len(worded) == 1:
        return []
    shortest = min(map(len, worded))
    before = min(len(os.path.commonprefix(worded)), shortest - 1)
    after = min(len(os.path.commonprefix([own[::-1] for own in worded])), shortest - before - 1)
    return [_span_of(words, before, len(words) - after)]


def _named_spans(text: str, given: dict[str, str], place: str) -> list[Span]:
    """With a target and a position, the position says which of the target's occurrences is meant."""
    numbered = [
        _numbered_span(text, given[ours], origin, place)
        for ours, origin in (("position_from_0", 0), ("position", 1))
        if ours in given
    ]
    if not (target := given.get("target")):
        return numbered[:1]
    found = _occurrences(text, target)
    if not found:
        raise CogjaxError(
            f"{place} has the target {target!r}, which is not whole words of its text. Correct one of them, "
            "number the word with --column position=NAME, or leave the row out with --where."
        )
    if numbered and not (found := [span for span in found if numbered[0][0] <= span[0] < numbered[0][1]]):
        raise CogjaxError(
            f"{place} has its target {target!r} elsewhere than at its position. Name only the target, with "
            "--column target=NAME, or count with --column position_from_0=NAME. The position is here: "
            + _bracketed(text, numbered[0])
        )
    if len(found) > 1:
        raise CogjaxError(
            f"{place} has its target {target!r} {len(found)} times. Say which with --column position=NAME, "
            "a column that numbers it from 1."
        )
    return found


def _occurrences(text: str, target: str) -> list[Span]:
    """In any letter case, and whatever punctuation stands between and around the words."""
    pattern = r"[\W_]*".join(regex.findall(r"[^\W_]+", target))
    if not pattern:
        return []
    if not regex.search(UNSPACED_LETTER, target):
        pattern = rf"(?<!\w\S*){pattern}(?!\S*\w)"
    matches = regex.finditer(pattern, text, regex.IGNORECASE)
    return [(_size(text[: match.start()]), _size(text[: match.end()])) for match in matches]


def _numbered_span(text: str, position: str, origin: int, place: str) -> Span:
    words, found = _words(text), _POSITION.fullmatch(position)
    first, last = (int(found[1]) - origin, int(found[2] or found[1]) - origin) if found else (-1, -1)
    if not 0 <= first <= last < len(words):
        raise CogjaxError(
            f"{place} has the position {position}, and {len(words)} words. A position is a number such as 4, "
            "or 4-6. --column position=NAME counts from 1, and --column position_from_0=NAME from 0."
        )
    return _span_of(words, first, last + 1)


def _words(text: str) -> list[str]:
    if " " in text:
        return text.split()
    return with_words(pl.DataFrame({"text": text, "language": None}))["words"][0].to_list()


def _span_of(words: list[str], start: int, stop: int) -> Span:
    return len("".join(words[:start])), len("".join(words[:stop]))


def _size(text: str) -> int:
    return len(text) - text.count(" ")
