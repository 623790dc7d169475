"""Whether the lines of a text file hold only what readers would see."""

import itertools
import re
from collections.abc import Collection

from cogjax.files.headers import plain_name
from cogjax.files.text import InputFile
from cogjax.text.prose import paragraphs
from cogjax.text.segmenting import STOP
from cogjax_schemas.errors import CogjaxError

_CHECKED_LINES = 50
_LIST_NUMBER = re.compile(r"\s*\(?(\d+)[a-z]?[.):]?\s")
_OPENINGS = {
    "a PDF file": r"%PDF",
    "an RTF file": r"\{\\rtf",
    "HTML or XML": r"(?i)<(?:!doctype|html|\?xml)",
    "JSON": r"""[\[{]\s*(?:[\[{]|$)|\{\s*".*"\s*:|\[".*"\]$""",
    "a treebank": r"# (?:text|sent_id|newdoc(?: id)?|global\.columns) =",
    "a file of Linger items": r"# \S+ \d+ \S+$",
}


def check_lines(file: InputFile, known: Collection[str], *, split: bool) -> None:
    """`known` are the names that a table's columns may have."""
    top = list(itertools.islice(file.lines(), _CHECKED_LINES))
    filled = [line.strip() for line in top if line.strip()]
    if not filled:
        return
    for kind, opening in _OPENINGS.items():
        if re.match(opening, filled[0]):
            raise CogjaxError(f"{file} is {kind}. Save its sentences as plain text, or as a CSV table.")
    if _is_header(filled[0], known):
        raise CogjaxError(f"{file} is a table with spaces between its columns. Save it with commas or tabs.")
    if _are_numbered(filled):
        raise CogjaxError(
            f"{file} numbers its lines, and the numbers would be read as words. Remove them, or save it as a "
            "table with the columns item and text."
        )
    if not split and _are_wrapped(top):
        raise CogjaxError(
            f"{file} breaks its lines in the middle of sentences, and each line would be read as a sentence. "
            "Pass --split. If the lines are the items, save them as a table with a column called text."
        )


def _is_header(line: str, known: Collection[str]) -> bool:
    names = [plain_name(name.strip('"')) for name in line.split()]
    matches = set(names) & set(map(plain_name, known))
    return len(matches) >= 2 and 2 * len(matches) > len(names) and line[-1] not in ".!?"


def _are_numbered(lines: list[str]) -> bool:
    """As 1, 2, 3, or as 1a, 1b, 2a."""
    numbers = [int(match[1]) for line in lines if (match := _LIST_NUMBER.match(line))]
    steps = {second - first for first, second in itertools.pairwise(numbers)}
    return len(numbers) == len(lines) > 1 and numbers[0] == 1 and steps <= {0, 1}


def _are_wrapped(lines: list[str]) -> bool:
    joined = list(paragraphs(lines))
    # Lines without any stop, such as a poem's or a list's, show nothing.
    has_stops = any(re.search(STOP, paragraph.text) for paragraph in joined)
    return has_stops and 3 * len(joined) <= 2 * sum(bool(line.strip()) for line in lines)
