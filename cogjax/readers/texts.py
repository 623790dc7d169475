"""What a simulated reader can know about the words of some texts."""

import dataclasses
import zlib
from collections.abc import Sequence

import numpy as np
import polars as pl

from cogjax_schemas.measures import MEASURES

_TYPICAL_WIDTH = 5
_LONGEST_WIDTH, _LATEST_PLACE = 24, 12  # the recordings have too few words beyond these to learn from
_SENTENCE_MARK = r"[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}\p{Pi}\"']*$"
_CLAUSE_MARK = r"\p{Terminal_Punctuation}[\p{Pe}\p{Pf}\p{Pi}\"']*$"

_row = pl.int_range(pl.len())
_width = pl.col("width").clip(1, _LONGEST_WIDTH)
_opens_text, _ends_text = pl.col("text").is_first_distinct(), pl.col("text").is_last_distinct()
_opens_sentence, _ends_sentence = (
    pl.col("sentence").is_first_distinct(),
    pl.col("sentence").is_last_distinct(),
)

_widths = {"width": (_width - _TYPICAL_WIDTH) / 4, "log_width": 2 * (_width / _TYPICAL_WIDTH).log()}
# None may know more of the later words than the next one's width. Effects of place in a sentence shown alone
# are left to the word model, which has met many more displays.
FACTS = {
    **_widths,
    **{f"previous_{name}": pl.when(~_opens_text).then(fact.shift()) for name, fact in _widths.items()},
    **{f"next_{name}": pl.when(~_ends_text).then(fact.shift(-1)) for name, fact in _widths.items()},
    "has_clause_mark": pl.col("word").str.contains(_CLAUSE_MARK)
    & ~pl.col("word").str.contains(_SENTENCE_MARK),
    "opens_text": _opens_text,
    "ends_text": _ends_text,
    # Kept apart from a text's edges, so that readers do not leave a passage as they leave a trial.
    "opens_later_sentence": _opens_sentence & ~_opens_text,
    "ends_earlier_sentence": _ends_sentence & ~_ends_text,
    "place_in_sentence": pl.when("in_passage").then(
        _row.over("sentence").clip(0, _LATEST_PLACE) / _LATEST_PLACE
    ),
    "in_later_sentence": pl.col("sentence") != pl.col("sentence").first().over("text"),
    "in_passage": pl.col("in_passage"),
}

# A prediction can be 0, which has no logarithm. Values below these say little more than "hardly ever".
_FLOORS = {"ms": 40.0, "fixations": 0.2, "share": 0.03}


@dataclasses.dataclass(frozen=True)
class Texts:
    """Texts laid end to end. One reading of one of them is a trial."""

    words: pl.DataFrame  # with `text`, `place` and `stream` filled in
    lengths: np.ndarray  # words in each text

    @staticmethod
    def of(words: pl.DataFrame, *, running_text: bool = True) -> "Texts":
        """From the table of `predict_words`, in which each sentence is a text. Three columns are optional.

        passage: consecutive rows with the same value are one text. It is read as running text, which is more
            loosely than a sentence alone, unless `running_text` is false.
        stream: texts with the same value share their random numbers. By default, those with the same words.
        place: words with the same number share them. It must differ between the words of one text.
        """
        has_passages = "passage" in words.columns
        words = words.with_columns(text=pl.col("passage" if has_passages else "sentence").rle_id())
        in_passage = has_passages and running_text
        words = words.with_columns(sentence=pl.struct("text", "sentence").rle_id(), in_passage=in_passage)
        if "place" not in words.columns:
            words = words.with_columns(place=_row.over("text"))
        if "stream" not in words.columns:
            letters = pl.col("word").str.normalize("NFKC").str.replace_all(r"[^\p{L}\p{M}\p{N}]", "")
            words = words.with_columns(stream=letters.str.join(" ").over("text"))
        return Texts(words, np.bincount(words["text"].to_numpy()))

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def starts(self) -> np.ndarray:
        """The row of each text's first word."""
        return np.cumsum(self.lengths) - self.lengths

    def rows(self, text: np.ndarray) -> np.ndarray:
        """The row of every word of these texts, one text after another."""
        lengths = self.lengths[text]
        return np.arange(lengths.sum()) + np.repeat(
            self.starts[text] - (np.cumsum(lengths) - lengths), lengths
        )

    def streams(self) -> np.ndarray:
        """A number for each text's stream that is the same in every process and version."""
        names = self.words["stream"].gather(self.starts).cast(pl.String)
        return np.array([zlib.crc32(name.encode()) for name in names], np.uint32)

    def facts(self) -> np.ndarray:
        return self.words.select(**FACTS).cast(pl.Float32).fill_null(0).to_numpy(order="c")

    def predicted(self, measures: Sequence[str]) -> np.ndarray:
        """The word model's means on their linear scales, with NaN for a measure that it lacks."""
        columns = np.full((self.words.height, len(measures)), np.nan)
        for column, name in enumerate(measures):
            if name in self.words.columns:
                columns[:, column] = to_linear_scale(name, self.words[name].cast(pl.Float64).to_numpy())
        return columns


def to_linear_scale(measure: str, values: np.ndarray) -> np.ndarray:
    """Logits of shares and logarithms of the rest, on which readers differ by about a constant."""
    unit = MEASURES[measure].unit
    floor = _FLOORS[unit]
    if unit == "share":
        shares = np.clip(values, floor, 1 - floor)
        return np.log(shares / (1 - shares))
    return np.log(np.maximum(values, floor))


def from_linear_scale(measure: str, values: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-values)) if MEASURES[measure].unit == "share" else np.exp(values)
