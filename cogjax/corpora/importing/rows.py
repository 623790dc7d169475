"""A report's rows under our column names, with numbers parsed and every cell checked."""

import re
from pathlib import Path

import polars as pl

from cogjax.corpora.importing import formats
from cogjax.corpora.importing.formats import GO_PAST, Format
from cogjax.corpora.languages import language_code
from cogjax.corpora.meco import ISO_CODES
from cogjax.corpora.segmenting import tidied
from cogjax.corpora.sources import fetch
from cogjax.files.numbers import parse_numbers
from cogjax.files.reading import read_chunks, read_table
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.measures import SENTENCE_MEASURES
from cogjax_schemas.names import ROW
from cogjax_schemas.tables import ReportedValues
from cogjax_schemas.validation import validate

_LABELS = ("reader", "language", "trial", "text_id", "sentence_id", "word_id", "word", "text", "definition")
# Wave 2 of MECO adds these, and a site after an underscore.
_POPEYE_CODES = ISO_CODES | {"ba": "eu", "bp": "pt", "ch": "zh", "ic": "is", "se": "sr"}
_ENGLISH_WORDS = ["the", "and", "of", "that", "with", "this", "it", "which", "from", "they"]
_ENGLISH_SHARE = 0.08  # these words are about 17% of English, and under 2% of Dutch


def read_rows(
    path: Path, language: str | None, mapped: dict[str, str], notes: list[str]
) -> tuple[Format, pl.DataFrame]:
    known = [*formats.KNOWN_NAMES, *mapped.values()]
    table = read_table(path, known, only_known=True)
    try:
        format, names = formats.recognize(table.drop(ROW).columns, mapped, str(path))
    except formats.MissingColumnError as error:
        columns = ", ".join(next(read_chunks(path, known)).drop(ROW).columns)
        raise CogjaxError(f"{error} Its columns are: {columns}. Map one with --column ours=theirs.") from None
    notes.append(f"Read {table.height:,} rows of {path} as a {format.name}.")
    notes.append("Columns: " + ", ".join(f"{ours}={theirs}" for ours, theirs in names.items()) + ".")
    rows = table.select(ROW, **{ours: table[theirs] for ours, theirs in names.items()})
    rows = parse_numbers(rows, [name for name in names if name not in _LABELS], str(path), names)
    rows = validate(ReportedValues, rows, str(path), names)
    labels = [name for name in _LABELS if name in names]
    rows = rows.with_columns(tidied(pl.col(labels)))
    # R and pandas may store the id 3 as 3.0.
    whole = [
        name for name in labels if name not in ("word", "text") and rows[name].str.contains(r"^\d+\.0$").all()
    ]
    rows = rows.with_columns(pl.col(whole).str.strip_suffix(".0"))
    for name in set(labels) - {"word", "definition"}:
        if (blank := rows.filter(pl.col(name).is_null())).height:
            raise CogjaxError(f"{path}, row {blank[ROW][0]}, column {names[name]} is empty. Fill it in.")
    if set(GO_PAST) <= set(names) and "regression_duration" not in names:
        rows = rows.with_columns(regression_duration=(pl.col(GO_PAST[0]) - pl.col(GO_PAST[1])).clip(0))
    elif set(GO_PAST) & set(names) and "regression_duration" not in names:
        notes.append("No regression duration: it needs both the go-past and the selective go-past time.")
    if format is formats.GECO:
        rows = _with_geco_sentences(rows, notes)
    rows = _with_language(rows, format, language and language_code(language), path, notes)
    if not any(rows[name].count() for name in SENTENCE_MEASURES if name in rows.columns):
        raise CogjaxError(f"{path} has no values for any of {', '.join(SENTENCE_MEASURES)}.")
    return format, rows


def _with_geco_sentences(rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """WORD_ID is PART-TRIAL-WORD. No rule finds GECO's sentences, so they come from the authors' table."""
    ids = pl.read_csv(fetch("geco/sentence_ids.tsv"), separator="\t", infer_schema=False)
    screen = pl.col("WORD_ID").str.extract(r"^(.*)-")
    places = ids.select(
        word_id="WORD_ID",
        sentence_id="SENTENCE_ID",
        text_id=screen.first().over("SENTENCE_ID"),
        place=pl.int_range(pl.len()).cast(pl.String),
    )
    known = rows.join(places, "word_id", maintain_order="left")
    if known.is_empty():
        raise CogjaxError("No WORD_ID belongs to GECO's English novel. Import MonolingualReadingData.xlsx.")
    if lost := rows.height - known.height:
        notes.append(f"Excluded {lost:,} rows whose WORD_ID is in none of the authors' sentences.")
    return known.with_columns(word_id="place", language=pl.lit("en")).drop("place")


def _with_language(
    rows: pl.DataFrame, format: Format, language: str | None, path: Path, notes: list[str]
) -> pl.DataFrame:
    if "language" not in rows.columns:
        if not language:
            raise CogjaxError(
                f"{path} has no language column. Name its language: cogjax data import --lang xx"
            )
        return rows.with_columns(language=pl.lit(language))
    popeye, codes = format in (formats.POPEYE_WORDS, formats.POPEYE_SENTENCES), {}
    for (given,), part in rows.group_by("language", maintain_order=True):
        code = re.split("_", given.lower())[0] if popeye else given
        words = part["word" if "word" in part.columns else "text"].str.to_lowercase().str.split(" ").explode()
        # In MECO L2, `lang` is the reader's first language.
        if popeye and code != "en" and words.is_in(_ENGLISH_WORDS).sum() > _ENGLISH_SHARE * len(words):
            notes.append(f"The rows marked {given} hold English text, and count as en.")
            code = "en"
        try:
            codes[given] = language_code(_POPEYE_CODES.get(code, code) if popeye else code)
        except CogjaxError as error:
            if not language:
                raise CogjaxError(f"{path}, row {part[ROW][0]}: {error} Or pass --lang.") from None
            codes[given] = language
    if language and set(codes.values()) != {language}:
        if not popeye or len(set(codes.values())) > 1:
            raise CogjaxError(f"{path} says that its languages are {', '.join(codes)}. Drop --lang.")
        codes = dict.fromkeys(codes, language)
    return rows.with_columns(pl.col("language").replace(codes))
