"""What is particular to popEye's reports: shortened texts, and MECO's language codes."""

import collections
import re
from collections.abc import Sequence

import polars as pl

from cogjax.corpora.meco_texts import ISO_CODES
from cogjax.tables import areas
from cogjax.tables.problems import Log
from cogjax.tables.versions import Slot, Version

_KEPT_CHARACTERS = 20
# Wave 2 of MECO adds these, and a site after an underscore.
_CODES = ISO_CODES | {"ba": "eu", "bp": "pt", "ch": "zh", "ic": "is", "se": "sr"}
_ENGLISH_WORDS = ["the", "and", "of", "that", "with", "this", "it", "which", "from", "they"]
_ENGLISH_SHARE = 0.08  # these words are about 17% of English, and under 2% of Dutch


def iso_code(given: str) -> str:
    code = re.split("_", given.lower())[0]
    return _CODES.get(code, code)


def is_english(texts: pl.Series) -> bool:
    words = texts.head(20_000).str.to_lowercase().str.split(" ").explode()
    return words.is_in(_ENGLISH_WORDS).sum() > _ENGLISH_SHARE * len(words)


def completed_areas(
    versions: list[Version], passages: Sequence[str], from_popeye: bool, log: Log
) -> list[dict[Slot, str] | None]:
    """Each version's pieces of the one passage that its labels spell, or None if there is no such passage."""
    shortest_cut = _cut_length(versions) if from_popeye else None
    completed: list[dict[Slot, str] | None] = []
    unmatched = []
    for version in versions:
        labels = list(version.content.values())
        cut = [index for index, label in enumerate(labels) if shortest_cut and len(label) >= shortest_cut]
        fitting = [pieces for text in dict.fromkeys(passages) if (pieces := areas.respell(labels, text, cut))]
        completed.append(dict(zip(version.content, fitting[0], strict=True)) if len(fitting) == 1 else None)
        if cut and len(fitting) != 1:
            unmatched.append(
                f"{log.place(version.row)}: popEye cuts interest areas to {_KEPT_CHARACTERS} characters, "
                f"as in {labels[cut[0]]!r}. Pass --texts with a file that has each full text on one line."
            )
    log.problems += unmatched[:1]
    if passages and None in completed:
        row = versions[completed.index(None)].row
        log.notes.append(
            f"No single line of --texts fits the words from {log.row(row)}. They stay as they are."
        )
    return completed


def _cut_length(versions: list[Version]) -> int | None:
    """The shortest that a cut label can be, once it has lost the spaces at its ends. None if none was cut."""
    labels = {label for version in versions for label in version.content.values()}
    lengths = collections.Counter(map(len, labels))
    if max(lengths) > _KEPT_CHARACTERS:
        return None
    if any(" " in label and len(label) >= _KEPT_CHARACTERS - 2 for label in labels):
        return _KEPT_CHARACTERS - 2
    # Real words get rarer as they get longer.
    return _KEPT_CHARACTERS if lengths[_KEPT_CHARACTERS] > lengths[_KEPT_CHARACTERS - 1] else None
