"""The marks with which experimenters divide a sentence into regions. Readers never see them."""

import polars as pl

from cogjax.corpora.words import UNSPACED_LETTER

ANY_MARK = r"[|*^/]"
_DANDA_TYPED_AS_BAR = r"[\p{Devanagari}\p{Bengali}\p{Gurmukhi}\p{Oriya}] ?\|"
_SLASHES_AS_MARKS = (
    r"[^\s\d/:]/ | /[^\s\d/]\S* |\p{L}\S* / [^/]*\p{L}\S* / "  # beside a space, which "and/or" never is
    rf"|^[^\s/:]+(?:/[^\s/]+){{3,}}$|{UNSPACED_LETTER}/[^/]*{UNSPACED_LETTER}/"  # in place of all spaces
)


def without_region_marks(text: pl.Expr) -> pl.Expr:
    """Tidied text without `|`, and without `/`, `*` and `^` where they divide regions."""
    gap = "\0"  # which tidied text never holds
    text = (
        pl.when(text.str.contains(_DANDA_TYPED_AS_BAR)).then(text).otherwise(text.str.replace_all(r"\|", gap))
    )
    slashed = text.str.replace_all(r"(\D)/", f"${{1}}{gap}")
    text = pl.when(text.str.contains(_SLASHES_AS_MARKS)).then(slashed).otherwise(text)
    return (
        text.str.replace_all(r"(^|[^\d\s] )[*^]+|[*^]+( \D|[.,;:!?]|$)", f"${{1}}{gap}${{2}}")
        .str.replace_all(rf"({UNSPACED_LETTER}\p{{P}}*) ?{gap}+ ?", "$1")
        .str.replace_all(rf" ?{gap}+([.,;:!?])", "$1")
        .str.replace_all(rf"[ {gap}]+", " ")
        .str.strip_chars()
        .replace("", None)
    )
