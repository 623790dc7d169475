"""Each row's language and place, where a format has its own way of saying them."""

import polars as pl

from cogjax.tables import formats, popeye
from cogjax.tables.formats import PLACES, Format
from cogjax.tables.problems import Log
from cogjax.text.languages import language_code
from cogjax_schemas.errors import CogjaxError
from cogjax_schemas.names import ROW

_GECO_LANGUAGES = {"english": "en", "dutch": "nl"}
_ENOUGH_TO_TELL = 200  # words


def placed(
    rows: pl.DataFrame, format: Format, names: dict[str, str], language: str | None, log: Log
) -> pl.DataFrame:
    """The rows that have a place, with an ISO code or null as `language`."""
    needed = [name for name in (*PLACES, "text") if name in names and name != "condition"]
    for name in needed:
        if (blank := rows.filter(pl.col(name).is_null())).height:
            log.problems.append(
                f"{log.place(blank[ROW][0])}, column {names[name]} is empty. Fill it in, or leave out such "
                f"rows ({blank.height:,}) with --where '{names[name]}!='."
            )
    rows = rows.drop_nulls(needed)
    if rows.is_empty():
        log.refuse_if_any()
        raise CogjaxError(f"{log.source} has no rows.")
    if "language" in names:
        rows = _with_codes(rows, format, language, log)
    elif format is formats.GECO and not language:
        if rows.height >= _ENOUGH_TO_TELL and not popeye.is_english(rows["word"]):
            log.problems.append(
                f"{log.source} does not seem to be GECO's English. Name its language with --lang."
            )
        rows = rows.with_columns(language=pl.lit("en"))
    else:
        rows = rows.with_columns(language=pl.lit(language, pl.String))
    return _with_geco_places(rows, log) if format is formats.GECO else rows


def _with_codes(rows: pl.DataFrame, format: Format, language: str | None, log: Log) -> pl.DataFrame:
    codes: dict[str, str | None] = {}
    for given, row in rows.unique("language", keep="first", maintain_order=True)["language", ROW].rows():
        code = _GECO_LANGUAGES.get(given.lower(), given) if format is formats.GECO else given
        if format in formats.POPEYE:
            code = popeye.iso_code(given)
            # In MECO L2, `lang` is the reader's first language.
            texts = rows.filter(language=given)["word" if "word" in rows.columns else "text"]
            if code != "en" and popeye.is_english(texts):
                log.notes.append(f"The rows marked {given} hold English text, and count as en.")
                code = "en"
        try:
            codes[given] = language_code(code)
        except CogjaxError as error:
            if not language:
                log.problems.append(f"{log.place(row)}: {error} Or pass --lang.")
            codes[given] = language
    if language and set(codes.values()) != {language}:
        if format not in formats.POPEYE or len(set(codes.values())) > 1:
            log.problems.append(f"{log.source} says that its languages are {', '.join(codes)}. Drop --lang.")
        codes = dict.fromkeys(codes, language)
    return rows.with_columns(pl.col("language").replace_strict(codes, return_dtype=pl.String))


def _with_geco_places(rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    """WORD_ID is PART-TRIAL-WORD. No rule finds the English sentences: they are the authors'."""
    from cogjax.corpora.sources import fetch

    rows = rows.drop("trial", "text_id", strict=False)
    screen = pl.col("word_id").str.extract(r"^(.*)-")
    if not (rows["language"] == "en").all():
        return rows.with_columns(
            text_id=screen.fill_null("1"), word_id=pl.col("word_id").str.extract(r"[^-]*$", 0)
        )
    ids = pl.read_csv(fetch("geco/sentence_ids.tsv"), separator="\t", infer_schema=False)
    places = ids.select(word_id="WORD_ID", sentence_id="SENTENCE_ID").with_columns(
        text_id=screen.first().over("sentence_id"), place=pl.int_range(pl.len()).cast(pl.String)
    )
    known = rows.join(places, "word_id", maintain_order="left")
    if known.is_empty():
        raise CogjaxError("No WORD_ID belongs to GECO's English novel. Import MonolingualReadingData.xlsx.")
    if lost := rows.height - known.height:
        log.notes.append(f"Excluded {lost:,} rows whose WORD_ID is in none of the authors' sentences.")
    return known.with_columns(word_id="place").drop("place")
