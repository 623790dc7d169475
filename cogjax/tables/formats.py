"""The report formats, described as data: which of their columns are which of ours."""

import dataclasses
from collections.abc import Iterable

from cogjax_schemas.measures import WORD_MEASURES
from cogjax_schemas.names import SIMULATED, STRUCTURAL_FEATURES

Columns = dict[str, tuple[str, ...]]  # for each of our columns, their names, the most certain first

GO_PAST = ("go_past_duration", "selective_go_past_duration")  # regression duration is their difference
HAS_FIRST_PASS = "has_first_pass"  # stands in for a missing first_pass_skip_rate
SENTENCE_FACTS = ("text_order", "family", *STRUCTURAL_FEATURES)
PLACES = ("reader", "language", "trial", "text_id", "condition", "sentence_id", "word_id")
# Every other column holds numbers.
LABELS = (*PLACES, "word", "text", "definition", "family", "item", SIMULATED)


@dataclasses.dataclass(frozen=True)
class Format:
    name: str
    marks: tuple[tuple[str, ...], ...]  # a file needs a column from each of these to count as this format
    columns: Columns


def _merged(*tables: Columns) -> Columns:
    merged: Columns = {}
    for table in tables:
        for column, names in table.items():
            merged[column] = tuple(dict.fromkeys([*merged.get(column, ()), *names]))
    return merged


def _numbered(*stems: str) -> tuple[str, ...]:
    endings = ("id", "number", "num", "nr", "no", "n", "index", "idx")
    return tuple(f"{stem}_{ending}" for stem in stems for ending in endings)


def _own(names: Iterable[str]) -> Columns:
    return {name: (name,) for name in names}


_GECO_MEASURES: Columns = {
    "fixation_count": ("WORD_FIXATION_COUNT",),
    "total_duration": ("WORD_TOTAL_READING_TIME",),
    "first_pass_duration": ("WORD_GAZE_DURATION",),
    "first_fixation_duration": ("WORD_FIRST_FIXATION_DURATION",),
    "go_past_duration": ("WORD_GO_PAST_TIME",),
    "selective_go_past_duration": ("WORD_SELECTIVE_GO_PAST_TIME",),
    "first_pass_skip_rate": ("WORD_SKIP",),
    HAS_FIRST_PASS: ("WORD_FIRST_FIX_PROGRESSIVE",),
}
_DATA_VIEWER_MEASURES: Columns = {
    "fixation_count": ("IA_FIXATION_COUNT",),
    "total_duration": ("IA_DWELL_TIME",),
    "first_pass_duration": ("IA_FIRST_RUN_DWELL_TIME",),
    "first_fixation_duration": ("IA_FIRST_FIXATION_DURATION",),
    "go_past_duration": ("IA_REGRESSION_PATH_DURATION",),
    "selective_go_past_duration": ("IA_SELECTIVE_REGRESSION_PATH_DURATION",),
    "regression_rate": ("IA_REGRESSION_OUT",),
    "first_pass_skip_rate": ("IA_SKIP",),
    HAS_FIRST_PASS: ("IA_FIRST_FIX_PROGRESSIVE",),
}
_POPEYE_MEASURES: Columns = {
    "fixation_count": ("nfix", "total.nfix"),
    "total_duration": ("dur", "total.dur"),
    "first_pass_duration": ("firstrun.dur", "firstpass.dur"),
    "first_fixation_duration": ("firstfix.dur",),
    "go_past_duration": ("firstrun.gopast", "gopast"),
    "selective_go_past_duration": ("firstrun.gopast.sel", "gopast.sel"),
    "regression_rate": ("firstrun.reg.out",),
    "first_pass_skip_rate": ("firstrun.skip",),
}
_READERS = ("participant", "subject", "subj", "sub", "pp", "reader")
# `text_id` is an item, the same for every reader. `trial` is only the order of presentation.
_EVERYWHERE = _merged(
    _own([*WORD_MEASURES, *GO_PAST, "surprisal", "reader", "text_order", "family"]),
    _DATA_VIEWER_MEASURES,
    _GECO_MEASURES,
    _POPEYE_MEASURES,
    {
        "reader": (*_READERS, *_numbered(*_READERS), "RECORDING_SESSION_LABEL", "DATA_FILE", "uniform_id"),
        "text_id": ("text_id", "item_id", "item", *_numbered("text", "item")),
        "language": ("language", "lang"),
        HAS_FIRST_PASS: ("FFP",),  # em2's name
    },
)


def _format(name: str, marks: Iterable[str], columns: Columns) -> Format:
    return Format(name, tuple(columns[mark] for mark in marks), _merged(columns, _EVERYWHERE))


GECO = _format(
    "GECO workbook",
    ("reader", "word_id", "trial"),
    _GECO_MEASURES | {"reader": ("PP_NR",), "word_id": ("WORD_ID",), "word": ("WORD",), "trial": ("PART",)},
)
DATA_VIEWER = _format(
    "Data Viewer interest-area report",
    ("trial", "word_id"),
    _DATA_VIEWER_MEASURES
    | {
        "reader": ("RECORDING_SESSION_LABEL", "DATA_FILE"),
        "trial": ("TRIAL_INDEX",),
        "word_id": ("IA_ID",),
        "word": ("IA_LABEL",),
    },
)
_POPEYE = _POPEYE_MEASURES | {
    "reader": ("uniform_id", "subid"),
    "trial": ("trialid",),
    "sentence_id": ("sentnum",),
}
POPEYE_WORDS = _format(
    "popEye word report",
    ("trial", "word_id"),
    _POPEYE | {"word_id": ("ianum", "wordnum"), "word": ("ia", "word"), "skip_rate": ("skip",)},
)
POPEYE_SENTENCES = _format(
    "popEye sentence report",
    ("trial", "sentence_id", "text"),
    _POPEYE | {"text": ("sent",), "word_count": ("sent.nwords",)},
)
TABLE = _format(
    "table",
    (),
    _own(["definition", SIMULATED, *STRUCTURAL_FEATURES])
    | {
        "trial": ("trial", *_numbered("trial")),
        "condition": ("condition", "cond"),
        "sentence_id": ("sentence_in_text", *_numbered("sentence", "sent")),
        "word_id": (*_numbered("word"), "word_pos", "word_position", "IA_ID", "ianum"),
        "word": ("word", "IA_LABEL", "ia"),
        "text": ("text", "sentence"),
        "first_pass_skip_rate": (*_EVERYWHERE["first_pass_skip_rate"], "skip"),
    },
)
FORMATS = (GECO, DATA_VIEWER, POPEYE_WORDS, POPEYE_SENTENCES, TABLE)


def _fixation_format(name: str, marks: Iterable[str], columns: Columns) -> Format:
    """Any report may hold the experimenter's own columns, under a table's usual names."""
    usual = {
        name: TABLE.columns[name] for name in ("reader", "language", "trial", "text_id", "condition", "text")
    }
    return Format(name, tuple(columns[mark] for mark in marks), _merged(columns, usual))


DATA_VIEWER_FIXATIONS = _fixation_format(
    "Data Viewer fixation report",
    ("fixation_duration",),
    {
        "fixation_duration": ("CURRENT_FIX_DURATION",),
        "fixation_number": ("CURRENT_FIX_INDEX",),
        "word_id": ("CURRENT_FIX_INTEREST_AREA_ID", "CURRENT_FIX_INTEREST_AREA_INDEX"),
        "word": ("CURRENT_FIX_INTEREST_AREA_LABEL",),
        "reader": DATA_VIEWER.columns["reader"],
        "trial": ("TRIAL_INDEX",),
        "sentence_id": TABLE.columns["sentence_id"],
    },
)
POPEYE_FIXATIONS = _fixation_format(
    "popEye fixation report",
    ("trial", "fixation_number", "fixation_duration"),
    {
        "fixation_duration": ("dur",),
        "fixation_number": ("fixid",),
        "word_id": ("wordnum", "ianum"),
        "word": ("word", "ia"),
        "reader": _POPEYE["reader"],
        "trial": ("trialid",),
    },
)
SIMULATED_FIXATIONS = _fixation_format(
    "table of simulated fixations",
    ("trial", "fixation_duration", SIMULATED),
    _own(["fixation_duration", SIMULATED, "reader"])
    | {
        "trial": ("text_number",),
        "sentence_id": ("sentence_in_text",),
        "word_id": ("word_number",),
        "text": ("sentence_text",),
    },
)
FIXATION_TABLE = _fixation_format(
    "table of fixations",
    (),
    {name: TABLE.columns[name] for name in ("sentence_id", "word_id", "word", SIMULATED)}
    | {
        "fixation_duration": ("fixation_duration", "fix_duration", "fix_dur"),
        "fixation_number": _numbered("fixation", "fix"),
    },
)
FIXATION_FORMATS = (DATA_VIEWER_FIXATIONS, POPEYE_FIXATIONS, SIMULATED_FIXATIONS, FIXATION_TABLE)
POPEYE = (POPEYE_WORDS, POPEYE_SENTENCES, POPEYE_FIXATIONS)
KNOWN_NAMES = {
    name for format in (*FORMATS, *FIXATION_FORMATS) for names in format.columns.values() for name in names
}
