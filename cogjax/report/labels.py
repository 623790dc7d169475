"""How things are called where people read them."""

from collections.abc import Sequence

from cogjax.corpora.meco_texts import LANGUAGES
from cogjax.corpora.registry import PUBLIC
from cogjax_schemas.measures import MEASURES

_LABELS = (
    LANGUAGES
    | {name: entry.title for name, entry in PUBLIC.items()}
    | {
        "all": "Mean",
        "encoder": "Model",
        "encoder_alone": "Model, without context",
        "encoder_surprisal": "Model, with surprisal",
        "encoder_calibrated": "Model, calibrated",
        "ceiling": "Noise ceiling",
        "encoder_shared": "Model, for any readers",
        "lite": "Lite model",
        "textbook": "Textbook regression",
        "textbook_surprisal": "Textbook regression, with surprisal",
        "word_sum": "Summed words",
        "first_fixation_duration": "First-fixation duration",
        "go_past_duration": "Go-past duration",
        "length": "Length baseline",
        "mean": "Mean baseline",
        "first_pass_duration": "First-pass duration",
        "skip_rate": "Skip rate (never fixated)",
        "first_pass_skip_rate": "Skip rate (first pass)",
        "max_link_length": "Max link length",
        "low_frequency_words": "Low-frequency words",
        "explained_variance": "Explained variance",
        "r2": "R²",
        "pearson_r2": "r²",
        "mae": "MAE",
        "normal": "Normal order",
        "scrambled_inner": "Scrambled, ends kept",
        "permuted": "Permuted pairs",
        "finetuned": "Fine-tuned",
    }
)
SCALING_NOTES = {
    "native": "native scaling (ms and counts; uses no test label)",
    "paper": "paper scaling (uses the test labels' mean and deviation; not zero-shot)",
    "calibrated": "calibrated scaling (a speed factor from other texts of the same readers)",
}


def label(name: str) -> str:
    if name.startswith("svr_"):
        return f"SVR, {name.split('_')[1]}" + " (paper's way)" * name.endswith("_minmax")
    if name in MEASURES and name != MEASURES[name].recorded_name:
        return f"{label(MEASURES[name].recorded_name)}, if fixated"
    is_code = len(name.split("_")[0]) <= 3
    return _LABELS.get(name, name if is_code else name.replace("_", " ").capitalize())


def with_unit(measure: str) -> str:
    return label(measure).lower() + (" (ms)" if MEASURES[measure].unit == "ms" else "")


def lead_measure(measures: Sequence[str]) -> str:
    """The one that stands for all where there is room for only one."""
    return "total_duration" if "total_duration" in measures else measures[0]


def number(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:z.{digits}f}"


def amount(value: float | None, measure: str) -> str:
    """Whole milliseconds, or hundredths of a count or a share."""
    return number(value, 0 if MEASURES[measure].unit == "ms" else 2)


def interval(value: float | None, low: float | None, high: float | None) -> str:
    return number(value) if low is None else f"{number(value)} ({number(low)} to {number(high)})"
