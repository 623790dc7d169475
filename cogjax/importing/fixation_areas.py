"""Which word of which text each fixation of a report lies on."""

import polars as pl

from cogjax.importing.fixation_texts import Texts

_LEAST_AGREEMENT = 0.8  # of a trial's labels with its text; they may have lost an accent or a clitic
_COMPARED_LETTERS = 12  # popEye cuts long labels short
_CLUES = 3  # a trial's rarest labels, which narrow the search for its text


def with_words_of_texts(rows: pl.DataFrame, texts: Texts, by_sentence: bool) -> pl.DataFrame:
    """Adds `version`, null where no single text fits a trial, and `place`, null beyond the text's words."""
    rows = rows.with_columns(
        part=pl.col("sentence_id") if by_sentence else pl.lit(0, pl.Int64), area="word_id"
    )
    words = texts.words.with_columns(part=pl.col("sentence_id") if by_sentence else pl.lit(0, pl.Int64))
    if "word" in rows.columns:
        by_letter = (rows["word"].str.len_chars() == 1).sum() > 0.5 * rows["word"].count()
        drawings = [words, *(_letters(words, gap) for gap in ("", " ") if by_letter)]
        attempts = [(areas, _best_fits(rows, areas, texts.candidates)) for areas in map(_numbered, drawings)]
        areas, fits = max(attempts, key=lambda attempt: attempt[1].height)
    else:
        assert texts.candidates is not None
        areas, fits = _numbered(words), texts.candidates.unique("showing", keep="none")
    rows = rows.join(fits, "showing", how="left", maintain_order="left")
    key = ["version", "part", "area"]
    return rows.join(areas.select(*key, "place"), key, how="left", maintain_order="left").drop("part", "area")


def _letters(words: pl.DataFrame, gap: str) -> pl.DataFrame:
    """An area for each character. That of a `gap` counts with the word after it."""
    is_first = pl.struct("version", "part").is_first_distinct()
    spelled = pl.when(is_first).then("word").otherwise(gap + pl.col("word"))
    return words.with_columns(word=spelled.str.extract_all(".")).explode("word")


def _numbered(areas: pl.DataFrame) -> pl.DataFrame:
    area = pl.int_range(1, pl.len() + 1).over("version", "part")
    return areas.select("version", "language", "part", "place", area=area, label=_comparable("word"))


def _comparable(name: str) -> pl.Expr:
    return pl.col(name).str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "").str.head(_COMPARED_LETTERS)


def _best_fits(rows: pl.DataFrame, areas: pl.DataFrame, candidates: pl.DataFrame | None) -> pl.DataFrame:
    """Each showing's version, where one fits its labels better than any other."""
    clue = ["language", "part", "area", "label"]
    seen = rows.with_columns(label=_comparable("word").fill_null("")).select("showing", *clue).unique()
    seen = seen.with_columns(labels=pl.len().over("showing"))
    if candidates is None:
        rarest = (
            seen.join(areas.group_by(clue).len(), clue).sort("len", "area").group_by("showing").head(_CLUES)
        )
        candidates = rarest.join(areas, clue).select("showing", "version").unique()
    agreeing = seen.join(candidates, "showing").join(areas, ["version", *clue], how="semi")
    fits = agreeing.group_by("showing", "version").agg(share=pl.len() / pl.col("labels").first())
    share = pl.col("share")
    best = fits.filter(share >= _LEAST_AGREEMENT, share == share.max().over("showing"))
    return best.unique("showing", keep="none").drop("share")
