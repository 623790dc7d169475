"""The report formats, described as data: which of their columns are which of ours."""

import dataclasses

from cogjax.files.headers import find_column
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import SENTENCE_MEASURES
from cogjax_schemas.names import STRUCTURAL_FEATURES

GO_PAST = ("go_past_duration", "selective_go_past_duration")  # regression duration is their difference
SENTENCE_FACTS = ("text_order", *STRUCTURAL_FEATURES)


@dataclasses.dataclass(frozen=True)
class Format:
    name: str
    marks: tuple[str, ...]  # our columns that a file must have to count as this format
    columns: dict[str, tuple[str, ...]]


# `text_id` is an item, the same for every reader. `trial` is only the order of presentation.
_EVERYWHERE = {"text_id": ("text_id", "item_id", "itemid", "item"), "language": ("language", "lang")}
_POPEYE = _EVERYWHERE | {
    "reader": ("uniform_id", "subid"),
    "trial": ("trialid",),
    "sentence_id": ("sentnum",),
}

GECO = Format(
    "GECO workbook",
    ("reader", "word_id"),
    {
        "reader": ("PP_NR",),
        "word_id": ("WORD_ID",),
        "word": ("WORD",),
        "fixation_count": ("WORD_FIXATION_COUNT",),
        "total_duration": ("WORD_TOTAL_READING_TIME",),
        "first_pass_duration": ("WORD_GAZE_DURATION",),
        "go_past_duration": ("WORD_GO_PAST_TIME",),
        "selective_go_past_duration": ("WORD_SELECTIVE_GO_PAST_TIME",),
    },
)
DATA_VIEWER = Format(
    "Data Viewer interest-area report",
    ("trial", "word_id"),
    _EVERYWHERE
    | {
        "reader": ("RECORDING_SESSION_LABEL", "DATA_FILE"),
        "trial": ("TRIAL_INDEX",),
        "word_id": ("IA_ID",),
        "word": ("IA_LABEL",),
        "fixation_count": ("IA_FIXATION_COUNT",),
        "total_duration": ("IA_DWELL_TIME",),
        "first_pass_duration": ("IA_FIRST_RUN_DWELL_TIME",),
        "go_past_duration": ("IA_REGRESSION_PATH_DURATION",),
        "selective_go_past_duration": ("IA_SELECTIVE_REGRESSION_PATH_DURATION",),
    },
)
_POPEYE_MEASURES = {
    "fixation_count": ("nfix", "total.nfix"),
    "total_duration": ("dur", "total.dur"),
    "first_pass_duration": ("firstrun.dur", "firstpass.dur"),
    "go_past_duration": ("firstrun.gopast", "gopast"),
    "selective_go_past_duration": ("firstrun.gopast.sel", "gopast.sel"),
}
POPEYE_WORDS = Format(
    "popEye word report",
    ("trial", "word_id"),
    _POPEYE | _POPEYE_MEASURES | {"word_id": ("ianum", "wordnum"), "word": ("ia", "word")},
)
POPEYE_SENTENCES = Format(
    "popEye sentence report",
    ("trial", "sentence_id", "text"),
    _POPEYE | _POPEYE_MEASURES | {"text": ("sent",), "word_count": ("sent.nwords",)},
)
_OWN_NAMES = (
    "trial",
    "sentence_id",
    "word_id",
    "word",
    "definition",
    *SENTENCE_MEASURES,
    *GO_PAST,
    *SENTENCE_FACTS,
)
TABLE = Format(
    "table",
    (),
    _EVERYWHERE
    | {name: (name,) for name in _OWN_NAMES}
    | {"reader": ("reader", "participant", "subject"), "text": ("text", "sentence")},
)
_FORMATS = (GECO, DATA_VIEWER, POPEYE_WORDS, POPEYE_SENTENCES, TABLE)
KNOWN_NAMES = {name for format in _FORMATS for names in format.columns.values() for name in names}


def recognize(columns: list[str], mapped: dict[str, str], source: str) -> tuple[Format, dict[str, str]]:
    """The file's format, and the file's name for each of our columns that it has."""
    if unknown := set(mapped) - set(TABLE.columns):
        raise CogjaxError(f"--column cannot set {min(unknown)}. Choose from: {', '.join(TABLE.columns)}.")
    format = next(f for f in _FORMATS if all(find_column(columns, *f.columns[mark]) for mark in f.marks))
    candidates = format.columns | {ours: (theirs,) for ours, theirs in mapped.items()}
    free = [name for name in columns if not find_column(mapped.values(), name)]
    found = {
        ours: column
        for ours, names in candidates.items()
        if (column := find_column(columns if ours in mapped else free, *names))
    }
    required = [[ours] for ours in mapped] + [["text", "word"], [*SENTENCE_MEASURES]]
    required += [["reader"]] * (format is not TABLE)
    for choices in required:
        if not set(choices) & set(found):
            expected = " or ".join(candidates[name][0] for name in choices if name in candidates)
            raise MissingColumnError(f"{source} has no column {expected}.")
    return format, found


class MissingColumnError(CogjaxError):
    """The caller adds the file's other columns to the message."""
