"""What each reader was shown. Trials with exactly the same content share one `Version`."""

import collections
import dataclasses

import polars as pl

from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW
from cogjax_schemas.validation import refuse_repeats

TRIAL = ["reader", "language", "trial"]
Slot = tuple[int, int]  # sentence_id and word_id, as in the file; 0 where the file has none


@dataclasses.dataclass
class Version:
    language: str
    item: str | None
    content: dict[Slot, str]  # words, or whole sentences
    trials: list[str]  # one label for each time it was shown

    @property
    def has_gaps(self) -> bool:
        slots = list(self.content)
        steps = zip(slots, slots[1:], strict=False)
        return any(b[1] - a[1] > 1 or b[0] - a[0] > 1 for a, b in steps)


def find_versions(rows: pl.DataFrame, unit: str, source: str) -> tuple[pl.DataFrame, list[Version]]:
    """The rows, in reading order and with a `version` index, and the versions. `unit` is word or text."""
    rows = _with_places(rows, unit, source)
    shown = rows.group_by(TRIAL, maintain_order=True).agg(
        "sentence_id", "word_id", pl.col(unit).fill_null(""), pl.col("text_id").first()
    )
    index: dict[tuple, int] = {}
    versions: list[Version] = []
    numbers = []
    for _, language, trial, sentence_ids, word_ids, units, item in shown.iter_rows():
        key = (language, item, tuple(sentence_ids), tuple(word_ids), tuple(units))
        numbers.append(index.setdefault(key, len(index)))
        if len(versions) < len(index):
            content = dict(zip(zip(sentence_ids, word_ids, strict=True), units, strict=True))
            versions.append(Version(language, item, content, []))
        versions[numbers[-1]].trials.append(trial)
    return rows.join(shown.select(*TRIAL, version=pl.Series(numbers)), TRIAL, maintain_order="left"), versions


def fill_gaps(versions: list[Version]) -> None:
    """Give a trial that lacks some rows the full content that other readers' trials show."""
    holders = collections.defaultdict(list)
    for version in sorted(versions, key=lambda version: (-len(version.content), -len(version.trials))):
        for entry in version.content.items():
            holders[version.language, version.item, entry].append(version)
    for version in versions:
        entries = version.content.items()
        for other in min((holders[version.language, version.item, entry] for entry in entries), key=len):
            # A shorter text that several people read without gaps is a stimulus of its own.
            if entries < other.content.items() and (
                version.has_gaps or len(version.trials) == 1 < len(other.trials)
            ):
                version.content = other.content
                break


def _with_places(rows: pl.DataFrame, unit: str, source: str) -> pl.DataFrame:
    given = set(rows.columns)
    label = next((name for name in ("trial", "text_id", "sentence_id", "text") if name in given), None)
    if label is None:
        raise CogjaxError(f"{source} does not say which text a word is in. Pass --column text_id=NAME.")
    # Without word numbers, a repeated word is just the next word. One item may have several wordings.
    if unit == "text" or "word_id" in given:
        key = ["reader", "language", label, "sentence_id", "word_id" if unit == "word" else "text"]
        refuse_repeats(rows, [name for name in dict.fromkeys(key) if name in given], source)
    defaults = {"reader": pl.lit(""), "text_id": pl.lit(None, pl.String), "trial": pl.col(label)}
    rows = rows.with_columns(**{name: value for name, value in defaults.items() if name not in given})
    counted = pl.int_range(1, pl.len() + 1).over(TRIAL)
    numbers: dict = {
        "sentence_id": counted if unit == "text" else 0,
        "word_id": counted if unit == "word" else 0,
    }
    for name in {"sentence_id", "word_id"} & given:
        parsed = rows[name].cast(pl.Int64, strict=False)
        numbers[name] = (
            pl.col(ROW).min().over("text_id", name).rank("dense") if parsed.null_count() else parsed
        )
    rows = rows.with_columns(**numbers).cast({"sentence_id": pl.Int64, "word_id": pl.Int64})
    if unit == "text":
        rows = rows.with_columns(word_id=pl.int_range(pl.len()).over(*TRIAL, "sentence_id"))
    return rows.sort(pl.col(ROW).min().over(TRIAL), "sentence_id", "word_id")
