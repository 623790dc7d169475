"""What each reader was shown. Trials with exactly the same content share one `Version`."""

import collections
import dataclasses
import itertools

import polars as pl

from cogjax.tables.problems import Log
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

Slot = tuple[int, int]  # sentence_id and word_id, as in the file; 0 where the file has none


@dataclasses.dataclass
class Version:
    language: str | None
    item: str | None
    content: dict[Slot, str]  # interest areas, or whole sentences
    row: int  # where it first stands
    stated: dict[int, str]  # the text of each sentence_id, if a table of words also gives that
    trials: list[str] = dataclasses.field(default_factory=list)  # one label for each time it was shown
    readers: set[str | None] = dataclasses.field(default_factory=set)

    @property
    def has_gaps(self) -> bool:
        sentence_ids, word_ids = zip(*self.content, strict=True)
        steps = (
            second - first for ids in (sentence_ids, word_ids) for first, second in itertools.pairwise(ids)
        )
        return word_ids[0] > 1 or any(step > 1 for step in steps)


def with_showings(rows: pl.DataFrame, source: str) -> pl.DataFrame:
    """Adds `showing`, which one reader's rows of one trial share, and a `trial` label if there is none."""
    given = set(rows.columns)
    label = next((name for name in ("trial", "text_id", "sentence_id", "text") if name in given), None)
    if label is None:
        raise CogjaxError(f"{source} does not say which text a word is in. Pass --column text_id=NAME.")
    key: list[str] = [
        name for name in ("file", "reader", "language", "text_id") if name in given and name != label
    ]
    # A condition that changes from word to word marks regions, and not versions of an item.
    if {"condition", "word"} <= given and label != "trial" and _conditions_are_versions(rows, [*key, label]):
        key.append("condition")
    showing = pl.col(ROW).min().over(label, *key)
    return rows.with_columns(showing=showing, trial=pl.col(label))


def _conditions_are_versions(rows: pl.DataFrame, key: list[str]) -> bool:
    if "word_id" in rows.columns:
        return rows.select(*key, pl.col("^sentence_id$").alias("part"), "word_id").is_duplicated().any()
    sizes = rows.group_by(*key, "condition").len()["len"]
    return (sizes > 1).all()


def find_versions(rows: pl.DataFrame, unit: str) -> tuple[pl.DataFrame, list[Version]]:
    """The rows, in reading order and with a `version` index, and the versions. `unit` is word or text."""
    rows = _with_slots(rows, unit)
    slots = rows.unique(["showing", "sentence_id", "word_id"], keep="first", maintain_order=True)
    stated = pl.col("text") if unit == "word" and "text" in rows.columns else pl.lit(None, pl.String)
    reader = pl.col("reader") if "reader" in rows.columns else pl.lit(None, pl.String)
    per_showing = pl.col("language", "text_id", "trial", "reader", ROW).first()
    shown = (
        slots.with_columns(pl.col(unit).fill_null(""), stated=stated, reader=reader)
        .group_by("showing", maintain_order=True)
        .agg("sentence_id", "word_id", unit, "stated", per_showing)
    )
    content = ["language", "text_id", "sentence_id", "word_id", unit]
    same = shown.group_by(content, maintain_order=True).agg(
        "showing", "trial", "reader", pl.col(ROW, "stated").first()
    )
    versions = []
    for language, item, sentence_ids, word_ids, units, _, trials, readers, row, texts in same.iter_rows():
        areas = dict(zip(zip(sentence_ids, word_ids, strict=True), units, strict=True))
        given = {number: text for number, text in zip(sentence_ids, texts, strict=True) if text}
        versions.append(Version(language, item, areas, row, given, trials, set(readers)))
    numbers = same.select("showing", version=pl.int_range(pl.len())).explode("showing")
    return rows.join(numbers, "showing", maintain_order="left"), versions


def note_repeats(rows: pl.DataFrame, unit: str, copies_agree: bool, hint: str, log: Log) -> None:
    """Two rows for one place. With `copies_agree`, that is a problem only if their words differ."""
    # Without word numbers, a repeated word is just the next word. One item may have several wordings.
    if unit == "word" and "word_id" not in rows.columns:
        return
    place = (
        ["sentence_id", "text"] if "sentence_id" not in rows.columns or unit == "text" else ["sentence_id"]
    )
    key = [name for name in ("showing", *place, "word_id") if name in rows.columns]
    if copies_agree:
        rows = rows.unique([*key, unit], keep="first", maintain_order=True)
    if rows.n_unique(key) == rows.height:
        return
    repeated = rows.filter(pl.len().over(key) > 1)
    first, second = repeated.join(repeated.head(1), key, how="semi", nulls_equal=True).head(2).to_dicts()
    if first["trial"] == first.get("text"):
        del first["trial"]
    shared = ", ".join(f"{name} {first[name]!r}" for name in ("reader", "trial", *key[1:]) if first.get(name))
    file, first_row = log.locate(first[ROW])
    log.problems.append(
        f"{file}: rows {first_row} and {log.locate(second[ROW])[1]} both hold {shared}. Remove one, or name "
        f"what tells them apart with --column reader=NAME or trial=NAME.{hint}"
    )


def fill_gaps(versions: list[Version]) -> None:
    """Give a trial that lacks some rows the full content that other readers' trials show."""
    _pool_fragments(versions)
    holders = collections.defaultdict(list)
    for version in sorted(versions, key=lambda version: (-len(version.content), -len(version.trials))):
        for entry in version.content.items():
            holders[version.language, version.item, entry].append(version)
    for version in versions:
        entries, has_gaps = version.content.items(), version.has_gaps
        if not has_gaps and len(version.trials) > 1:
            continue  # a shorter text that several people read without gaps is a stimulus of its own
        for other in min((holders[version.language, version.item, entry] for entry in entries), key=len):
            if len(other.content) <= len(entries):
                break
            if (has_gaps or len(other.trials) > 1) and entries < other.content.items():
                version.content, version.stated = other.content, other.stated
                break


def _pool_fragments(versions: list[Version]) -> None:
    """Where skipped words have no rows, the readers of an item may still have seen all of it between them."""
    by_item = collections.defaultdict(list)
    for version in versions:
        if version.item:
            by_item[version.language, version.item].append(version)
    for fragments in by_item.values():
        if len(fragments) == 1 or not any(fragment.has_gaps for fragment in fragments):
            continue
        entries = sorted({entry for fragment in fragments for entry in fragment.content.items()})
        if len(pooled := dict(entries)) == len(entries):
            for fragment in fragments:
                fragment.content = pooled


def _with_slots(rows: pl.DataFrame, unit: str) -> pl.DataFrame:
    given = set(rows.columns)
    only_sentences = unit == "word" and "text_id" not in given and _is_trial(rows, "sentence_id")
    if "text_id" not in given:
        # Among means, one wording under two numbers is two sentences, and not a second reading.
        is_item = only_sentences and "reader" not in given
        rows = rows.with_columns(text_id=pl.col("sentence_id") if is_item else pl.lit(None, pl.String))

    def by_appearance(name: str) -> pl.Expr:
        return pl.col(ROW).min().over("text_id", name).rank("dense")

    counted = pl.int_range(1, pl.len() + 1).over("showing")
    numbers: dict = {"sentence_id": counted, "word_id": 0}
    if unit == "word":
        numbers = {"sentence_id": by_appearance("text") if "text" in given else 0, "word_id": counted}
    for name in {"sentence_id", "word_id"} & given:
        parsed = rows[name].cast(pl.Int64, strict=False)
        numbers[name] = by_appearance(name) if parsed.null_count() else parsed
    rows = rows.with_columns(**numbers).cast({"sentence_id": pl.Int64, "word_id": pl.Int64})
    if unit == "text":
        rows = rows.with_columns(word_id=pl.int_range(pl.len()).over("showing", "sentence_id"))
    order = ["sentence_id", "showing"] if only_sentences else ["showing", "sentence_id"]
    return rows.sort(*order, "word_id", ROW)


def _is_trial(rows: pl.DataFrame, name: str) -> bool:
    return name in rows.columns and (rows[name] == rows["trial"]).all()
