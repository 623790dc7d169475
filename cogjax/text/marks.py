"""The marks with which experimenters divide a sentence into regions. Readers never see them."""

import polars as pl

from cogjax.text.words import UNSPACED_LETTER

ANY_MARK = r"[|*^/_\\\[{]"
MARKS_NOTE = "Region marks, such as | and *, are not read as text."
_BRACKETED = r"[\[{](\p{L}[^\]}]*)[\]}]"
_DANDA_TYPED_AS_BAR = r"[\p{Devanagari}\p{Bengali}\p{Gurmukhi}\p{Oriya}] ?\|"
_SLASHES_AS_MARKS = (
    r"[^\s\d/:]/ | /[^\s\d/]\S* |\p{L}\S* / [^/]*\p{L}\S* / "  # beside a space, which "and/or" never is
    rf"|^[^\s/:]+(?:/[^\s/]+){{3,}}$|{UNSPACED_LETTER}/[^/]*{UNSPACED_LETTER}/"  # in place of all spaces
)


def without_region_marks(text: pl.Expr) -> pl.Expr:
    """Tidied text without `|` and typed line breaks, and without the other signs where they are marks."""
    gap = "\0"  # which tidied text never holds
    text = (
        pl.when(text.str.contains(_DANDA_TYPED_AS_BAR)).then(text).otherwise(text.str.replace_all(r"\|", gap))
    )
    text = text.str.replace_all(r"\\n", gap)
    for _ in range(2):  # the matches in "saw_a_cat" overlap
        text = text.str.replace_all(r"([\p{L}\p{M},])_(\p{L})", f"${{1}}{gap}${{2}}")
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


def are_bracketed(texts: pl.Series) -> bool:
    """Brackets around words are marks if nearly every sentence has them. Otherwise they are punctuation."""
    return texts.str.contains(_BRACKETED).sum() > 0.8 * texts.count()


def without_brackets(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(_BRACKETED, "$1")


def without_marks_at_ends(label: pl.Expr) -> pl.Expr:
    """An interest area's label may keep the mark at which it was cut from its text."""
    bare = label.str.replace(r"^[|*^/]+(\p{L})", "$1").str.replace(
        r"([\p{L}\p{M}.,;:!?])(?:[|*^/]|\\n)+$", "$1"
    )
    return pl.when(label.str.contains(_DANDA_TYPED_AS_BAR)).then(label).otherwise(bare)
