"""Whether what was put together from a table's words can be the text that readers saw.

`unused` is always ROW and the columns that nothing recognized, for the table's first rows.
"""

import collections
import itertools
import re
import statistics
from collections.abc import Iterator

import polars as pl

from cogjax.tables.areas import are_letters
from cogjax.tables.problems import Log
from cogjax.tables.sentences import Sentence
from cogjax.tables.versions import Version
from cogjax.text.alignment import letters
from cogjax.text.segmenting import STOP
from cogjax_schemas.names import ROW

_REGION_NAME = re.compile(
    r"(?i)\d*[-_ ]?(?:pre|post)?[-_ ]?(?:pre|post|crit(?:ical)?|targ(?:et)?|spill[-_ ]?(?:over)?|wrap[-_ ]?up"
    r"|region|reg|roi|aoi|ia|word|subject|verb|object|noun|[nvp]p|[rwnv](?=\d)|\w+_interestarea|(?=\d))"
    r"[-_ .]?[\d.]*"
)
_LONGEST_WITHOUT_STOP, _USUAL_WITHOUT_STOP = 60, 35  # words: in any one text, and on average
_LONGEST_WORD = 40  # letters


def check_texts(rows: pl.DataFrame, versions: list[Version], found: list[list[Sentence]], log: Log) -> None:
    readable = [(version, own) for version, own in zip(versions, found, strict=True) if own]
    if not readable:
        return
    for version, sentences in readable:
        words = [word for sentence in sentences for word in sentence.words]
        if problem := _own_problem(version, words):
            log.problems.append(f"{log.place(version.row)}: {problem}")
            break
    without_stops = not any(re.search(STOP, sentence.text) for own in found for sentence in own)
    if _are_region_names(rows, versions, without_stops):
        labels = ", ".join(list(versions[0].content.values())[:3])
        log.problems.append(
            f"{log.place(versions[0].row)}: the labels ({labels}) look like names or numbers of regions, not "
            "words. Name the column with the words by --column word=NAME, or export one."
        )
    if 2 * sum(next(iter(version.content.values())) == "+" for version in versions) > len(versions):
        log.problems.append(
            f"{log.place(versions[0].row)}: the texts start with +, which seems to be a fixation cross. "
            "Leave out its rows, as data import does with --where COLUMN!=+."
        )
    if not any(letters(sentence.text) for own in found for sentence in own):
        log.problems.append(
            f"{log.place(versions[0].row)}: the labels have no letters. Export them again as Unicode, or "
            "name the column with the words by --column word=NAME."
        )


def _own_problem(version: Version, words: list[str]) -> str | None:
    labels = list(version.content.values())
    if are_letters(labels) and not version.stated:
        has_spaces = "" in labels[1:-1] or "_" in labels
        if not has_spaces or max(map(len, words)) > _LONGEST_WORD:
            return (
                "each interest area is one letter, and no blank areas show where words end. Export one area "
                "per word, or add a column called text with the whole text."
            )
    stated = sum(len(letters(text)) for text in version.stated.values())
    if stated and len(letters("".join(words))) < 0.95 * stated:
        return (
            f"the words ({' '.join(words)[:60]}) are not all of the text in that row. Export a row for every "
            "word. If the measures are for the whole sentence, rename the word column."
        )
    return None


def _are_region_names(rows: pl.DataFrame, versions: list[Version], without_stops: bool) -> bool:
    labels = collections.Counter(label for version in versions for label in version.content.values() if label)
    if 2 * sum(count for label, count in labels.items() if _REGION_NAME.fullmatch(label)) > labels.total():
        return True
    # Whatever the regions are called, they are called the same in every item.
    wordings = len({tuple(version.content.values()) for version in versions})
    trials = rows.group_by(pl.col("^reader$"), "language").agg(pl.col("trial").n_unique())["trial"]
    return without_stops and int(trials.sort()[-1]) >= 2 * wordings


def check_unnumbered_words(versions: list[Version], found: list[list[Sentence]], hint: str, log: Log) -> None:
    """Without word numbers, only the text itself shows that rows are repeated or missing."""
    for version, sentences in zip(versions, found, strict=True):
        words = [word for sentence in sentences for word in sentence.words]
        if _repeats_itself(words):
            log.problems.append(
                f"{log.place(version.row)}: the text repeats itself ({' '.join(words)[:60]}), as if several "
                f"readings were run together. Tell them apart with --column reader=NAME or trial=NAME.{hint}"
                " If the text is right, number its words in a column word_id."
            )
            return
        folded = [word.casefold() for word in words]
        if len(set(folded)) >= 8 and folded == sorted(folded):
            log.problems.append(
                f"{log.place(version.row)}: the words are in alphabetical order ({' '.join(words)[:60]}). "
                "Name the column with their places by --column word_id=NAME."
            )
            return
    fragments = list(_fragments(versions))
    if 3 * len(fragments) > sum(len(version.trials) for version in versions):
        log.problems.append(
            f"{log.place(fragments[0].row)}: readers have different words of text {fragments[0].item}, as if "
            "skipped words were left out. Export a row for every word, or name the words' numbers with "
            "--column word_id=NAME."
        )


def check_readers(versions: list[Version], log: Log) -> None:
    """A column called `subject` may be about grammar. Its "readers" then each have other words of an item."""
    by_item = collections.defaultdict(list)
    for version in versions:
        if version.item:
            by_item[version.language, version.item].append(version)
    divided = [own for own in by_item.values() if len(own) > 1 and _are_parts(own)]
    if 2 * len(divided) > len(by_item):
        log.problems.append(
            f"{log.place(divided[0][0].row)}: each reader has another part of text {divided[0][0].item}, so "
            "the column that was taken for the reader seems to be something else. Rename it, or name the "
            "right one with --column reader=NAME."
        )


def _are_parts(versions: list[Version]) -> bool:
    readers = [reader for version in versions for reader in version.readers]
    ends = [bool(re.search(STOP, next(reversed(version.content.values())))) for version in versions]
    return len(set(readers)) == len(readers) == len(versions) and any(ends) and not all(ends)


def check_unbroken(rows: pl.DataFrame, hint: str, log: Log) -> None:
    """Without word numbers, stretches of rows far apart under the same ids are not one sentence."""
    sentence = ["showing", "sentence_id"]
    in_file = rows.sort(ROW)
    starts = in_file.filter(pl.struct(sentence).rle_id().is_first_distinct())
    resumed = starts.filter(~pl.struct(sentence).is_first_distinct())
    if 3 * resumed.height > starts.height and rows.height >= 2 * starts.height:
        log.problems.append(
            f"{log.place(resumed[ROW][0])} has the same ids as a text further up. Tell them apart with "
            f"--column text_id=NAME, trial=NAME or reader=NAME.{hint}"
        )


def _repeats_itself(words: list[str]) -> bool:
    if len(words) < 4:
        return False
    doubled = sum(first == second for first, second in itertools.pairwise(words))
    half = len(words) // 2
    stretches = list(zip(words, words[1:], words[2:], strict=False))
    repeated = len(stretches) - len(set(stretches))
    return doubled >= 0.4 * len(words) or words[:half] == words[half:] or repeated > 0.35 * len(stretches)


def _fragments(versions: list[Version]) -> Iterator[Version]:
    """Versions that one reader saw, and that are a longer version of their item with words left out."""
    by_length = sorted(versions, key=lambda version: len(version.content))
    longest = {(version.language, version.item): version for version in by_length}
    counts = collections.Counter(version.item for version in versions)
    many = {item for item, count in counts.items() if item and count >= 3}
    for version in versions:
        whole = longest[version.language, version.item]
        if version.item in many and len(version.trials) == 1 and version is not whole:
            own = set(version.content.values())
            if len(own & set(whole.content.values())) >= 0.7 * len(own):
                yield version


def check_unnumbered_sentences(
    rows: pl.DataFrame, versions: list[Version], found: list[list[Sentence]], unused: pl.DataFrame, log: Log
) -> None:
    """A text without stops comes out as one sentence, which is right only if nothing suggests more."""
    bare = [index for index, own in enumerate(found) if len(own) == 1 and not re.search(STOP, own[0].text)]
    if 2 * len(bare) <= len(versions):
        return
    column = _sentence_column(rows.filter(pl.col("version").is_in(bare)), unused)
    longest = max(bare, key=lambda index: len(found[index][0].words))
    sizes = [len(found[index][0].words) for index in bare]
    if column or max(sizes) > _LONGEST_WITHOUT_STOP or statistics.fmean(sizes) > _USUAL_WITHOUT_STOP:
        other_way = " If each text is one sentence, remove that column." if column else ""
        log.problems.append(
            f"{log.place(versions[longest].row)}: the text has no full stops, and seems to be several "
            f"sentences. Name the column that numbers them with --column sentence_id={column or 'NAME'}."
            f"{other_way}"
        )


def _sentence_column(rows: pl.DataFrame, unused: pl.DataFrame) -> str | None:
    """A column that divides texts into unbroken stretches, which begin as the texts themselves do."""
    for column in _plain_columns(unused):
        parts = rows.select(ROW, "showing", "word").join(
            pl.DataFrame([unused[ROW], column.alias("part")]),
            ROW,
            maintain_order="left",
        )
        starts = parts.filter(pl.struct("showing", "part").rle_id().is_first_distinct())
        unbroken = starts.height == parts.n_unique(["showing", "part"])
        divides = parts["showing"].n_unique() < starts.height <= parts.height / 2
        if unbroken and divides and starts["word"].str.contains(r"^\P{L}*\p{Lu}").n_unique() == 1:
            return column.name
    return None


def reader_hint(rows: pl.DataFrame, unused: pl.DataFrame) -> str:
    """Names the unused columns that divide each trial's rows into equal parts, as readers' names would."""
    fitting = []
    for column in _plain_columns(unused):
        parts = rows.select(ROW, "showing").join(pl.DataFrame([unused[ROW], column.alias("part")]), ROW)
        sizes = parts.group_by("showing", "part").len()
        even = sizes.select((pl.col("len").n_unique().over("showing") == 1).mean()).item() or 0
        too_fine = "word" in rows.columns and sizes.height == parts.height
        if even > 0.8 and parts["showing"].n_unique() < sizes.height and not too_fine:
            fitting.append(column.name)
    return f" It may be {' or '.join(fitting[:3])}." if fitting else ""


def _plain_columns(unused: pl.DataFrame) -> list[pl.Series]:
    return [column for column in unused if column.name != ROW and not column.dtype.is_nested()]
