"""How things are called where people read them."""

from typing import Any

from cogjax.corpora.meco_texts import LANGUAGES

_LABELS = LANGUAGES | {
    "all": "Mean",
    "development": "Mean, development languages",
    "unseen": "Mean, other languages",
    "geco": "GECO",
    "meco": "MECO",
    "meco_words": "MECO, per word",
    "meco_word_sum": "MECO, summed gaze durations",
    "encoder": "Model",
    "encoder_alone": "Model, without context",
    "length": "Length baseline",
    "mean": "Mean baseline",
    "first_pass_duration": "First-pass duration",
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
SCALING_NOTES = {
    "native": "native scaling (ms and counts; uses no test label)",
    "paper": "paper scaling (uses the test labels' mean and deviation; not zero-shot)",
    "calibrated": "calibrated scaling (a speed factor from other texts of the same readers)",
}


def label(name: str) -> str:
    if name.startswith("svr_"):
        return f"SVR, {name.split('_')[1]}" + " (paper's way)" * name.endswith("_minmax")
    is_code = len(name.split("_")[0]) <= 3 and name not in ("max_link_length",)
    return _LABELS.get(name, name if is_code else name.replace("_", " ").capitalize())


def number(value: Any, digits: int = 3) -> str:
    return "–" if value is None else f"{value:.{digits if abs(value) < 100 else 0}f}"
