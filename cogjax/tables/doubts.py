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
    r"|region|reg|roi|aoi|ia|word|subject|verb|object|noun|[nvp]p|[rwnv](?=\d)|\w+[_ ]interestarea|(?=\d))"
    r"[-_ .]?[\d.]*"
)
_LONGEST_WITHOUT_STOP, _USUAL_WITHOUT_STOP = 60, 35  # words: in any one text, and on average
_LONGEST_WORD = 40  # letters


def doubt_labels(versions: list[Version], found: list[list[Sentence]], column: str, log: Log) -> None:
    """`column` is the file's name for the labels."""
    place, first = log.place(versions[0].row), list(versions[0].content.values())
    texts = [sentence.text for own in found for sentence in own]
    if texts and not any(map(letters, texts)):
        log.doubt(f"{place}: the labels have no letters. Export them as Unicode, or pass --column word=NAME.")
    elif texts and _are_region_names(versions, texts):
        log.doubt(
            f"{place}: the labels ({', '.join(first[:3])}) look like names or numbers of regions, not words. "
            "Name the column with the words by --column word=NAME, or export one."
        )
    first_labels = [next(iter(version.content.values())) for version in versions]
    if first_labels.count("+") > len(versions) / 2:
        log.doubt(
            f"{place}: the texts start with +, which seems to be a fixation cross. Leave it out with "
            f"--where '{column}!=+' --as-is."
        )
    for version, sentences in zip(versions, found, strict=True):
        if problem := _own_problem(version, _words(sentences)):
            log.problems.append(f"{log.place(version.row)}: {problem}")
            break


def _words(sentences: list[Sentence]) -> list[str]:
    return [word for sentence in sentences for word in sentence.words]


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
    if words and len(letters("".join(words))) < 0.95 * stated:
        return (
            f"the words ({' '.join(words)[:60]}) are not all of the text in that row. Export a row for every "
            "word. If the measures are for the whole sentence, rename the word column."
        )
    return None


def _are_region_names(versions: list[Version], texts: list[str]) -> bool:
    labels = collections.Counter(label for version in versions for label in version.content.values() if label)
    if sum(count for label, count in labels.items() if _REGION_NAME.fullmatch(label)) > labels.total() / 2:
        return True
    # Whatever the regions are called, they are called the same in every trial.
    trials = {trial for version in versions for trial in version.trials}
    return len(set(texts)) == 1 and len(trials) > 1 and not re.search(STOP, texts[0])


def doubt_unnumbered_words(
    rows: pl.DataFrame, versions: list[Version], found: list[list[Sentence]], unused: pl.DataFrame, log: Log
) -> None:
    """Without word numbers, only the text and the other columns show rows that are repeated or misplaced."""
    if column := _numbering_out_of_order(rows, unused):
        log.doubt(
            f"{log.source} is not in the order of its column {column}. If that numbers the words, pass "
            f"--column word_id={column}."
        )
        return
    tell_apart = f"Tell them apart with --column reader=NAME, trial=NAME or text_id=NAME.{choices(unused)}"
    for version, words in zip(versions, map(_words, found), strict=True):
        place, text = log.place(version.row), " ".join(words)[:60]
        if _repeats_itself(words):
            log.doubt(
                f"{place}: the text repeats itself ({text}), as if it were several readings. {tell_apart}"
            )
            return
        if len(set(words)) >= 8 and words == sorted(words, key=str.casefold):
            log.doubt(f"{place}: the words are in alphabetical order ({text}). Pass --column word_id=NAME.")
            return
    sentence = pl.struct("showing", "sentence_id")
    starts = rows.sort(ROW).filter(sentence.rle_id().is_first_distinct())
    resumed = starts.filter(~sentence.is_first_distinct())
    if resumed.height > starts.height / 3 and rows.height >= 2 * starts.height:
        log.doubt(f"{log.place(resumed[ROW][0])} has the same ids as a text further up. {tell_apart}")
    item = pl.struct("language", "text_id", pl.col("^condition$"))
    items = rows.drop_nulls("text_id").group_by(item).agg(pl.col(ROW).min(), pl.col("version").n_unique())
    varied = items.filter(pl.col("version") > 1)
    if "reader" in rows.columns and varied.height > items.height / 3:
        log.doubt(
            f"{log.place(varied[ROW].sort()[0])}: readers have different words of this text. If skipped "
            "words were left out, export a row for every word. If the wrong column was taken for the "
            "reader, rename it. If an item has versions, pass --column condition=NAME."
        )


def _repeats_itself(words: list[str]) -> bool:
    if len(words) < 4:
        return False
    doubled = sum(first == second for first, second in itertools.pairwise(words))
    half = len(words) // 2
    stretches = list(zip(words, words[1:], words[2:], strict=False))
    repeated = len(stretches) - len(set(stretches))
    return doubled >= 0.4 * len(words) or words[:half] == words[half:] or repeated > 0.35 * len(stretches)


def _numbering_out_of_order(rows: pl.DataFrame, unused: pl.DataFrame) -> str | None:
    """A column that counts each text's rows, in another order than the file's."""
    number = pl.col("part").cast(pl.String).cast(pl.Int64, strict=False)
    for name, parts in _beside(rows, unused):
        texts = parts.group_by("showing").agg(
            counts=(number.sort().diff().slice(1) == 1).all(ignore_nulls=False) & (pl.len() > 2),
            in_order=(number.diff() > 0).all(),
        )
        if texts["counts"].sum() > texts.height / 2 and not texts.filter("counts")["in_order"].all():
            return name
    return None


def doubt_unnumbered_sentences(
    rows: pl.DataFrame, versions: list[Version], found: list[list[Sentence]], unused: pl.DataFrame, log: Log
) -> None:
    """A text without stops comes out as one sentence, which is right only if nothing suggests more."""
    bare = [index for index, own in enumerate(found) if len(own) == 1 and not re.search(STOP, own[0].text)]
    if len(bare) <= len(versions) / 2:
        return
    column = _sentence_column(rows.filter(pl.col("version").is_in(bare)), unused)
    sizes = [len(found[index][0].words) for index in bare]
    if column or max(sizes) > _LONGEST_WITHOUT_STOP or statistics.fmean(sizes) > _USUAL_WITHOUT_STOP:
        log.doubt(
            f"{log.place(versions[bare[0]].row)}: the text has no full stops, and seems to be several "
            f"sentences. Name the column that numbers them with --column sentence_id={column or 'NAME'}."
        )


def _sentence_column(rows: pl.DataFrame, unused: pl.DataFrame) -> str | None:
    """A column that divides texts into unbroken stretches, which begin as the texts themselves do."""
    for name, parts in _beside(rows, unused):
        starts = parts.filter(pl.struct("showing", "part").rle_id().is_first_distinct())
        unbroken = starts.height == parts.n_unique(["showing", "part"])
        divides = parts["showing"].n_unique() < starts.height <= parts.height / 2
        if unbroken and divides and starts["word"].str.contains(r"^\P{L}*\p{Lu}").n_unique() == 1:
            return name
    return None


def _beside(rows: pl.DataFrame, unused: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each unused column's name, and its cells as `part` beside the rows."""
    rows = rows.select(ROW, "showing", "word").join(
        unused[ROW].to_frame(), ROW, "semi", maintain_order="left"
    )
    for column in unused:
        if column.name != ROW and not column.dtype.is_nested():
            cells = pl.DataFrame([unused[ROW], column.alias("part")])
            yield column.name, rows.join(cells, ROW, maintain_order="left")


def choices(unused: pl.DataFrame) -> str:
    names = [name for name in unused.columns if name != ROW]
    return f" The columns not yet used are: {', '.join(names[:20])}." if names else ""
