"""Words as the models read them: one spelling for all the ways of typing what readers take for the same."""

import polars as pl

_REPLACEMENTS = {
    **dict.fromkeys("‘’‚‛‹›ʼ′´`＇", "'"),
    **dict.fromkeys("“”„‟«»″＂", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    "―": "—",
    "…": "...",
    **{"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"},
}
# Such as direction marks and variation selectors. The two joiners stay, as they change how a word looks.
_INVISIBLE = r"[\p{Default_Ignorable_Code_Point}--[\u200c\u200d]]"
_GROUPED_DIGITS = r"^[^\d]*[1-9]\d{0,2}(?:[,.']\d{3})+(?:[,.]\d{1,2})?[^\d]*$"
_SHORTEST_SHOUTED = 5  # letters. A shorter word in capitals, among ordinary ones, is taken for an acronym.
_DOTLESS_I_LANGUAGES = ["tr", "az"]


def folded(words: pl.Series) -> pl.Series:
    """With one kind of apostrophe, quotation mark, hyphen, ellipsis and number, and nothing invisible."""
    word, form = pl.col("word"), pl.col("form")
    plain = word.str.replace_all(_INVISIBLE, "").str.normalize("NFC").str.replace_many(_REPLACEMENTS)
    plain = plain.str.replace_all(r"-{2,3}|——", "—").str.replace(r"^-$", "—")
    plain = plain.str.replace_all(r"\.{6}", "...")  # Chinese doubles its ellipsis
    table = (
        words.unique().to_frame("word").with_columns(form=pl.when(plain == "").then(word).otherwise(plain))
    )
    ungrouped = form.str.replace_all(r"[,.'](\d{3})", "${1}")
    table = table.with_columns(
        pl.when(form.str.contains(_GROUPED_DIGITS)).then(ungrouped).otherwise(form).alias("form")
    )
    return words.replace_strict(table["word"], table["form"])


def in_ordinary_case(words: pl.DataFrame) -> pl.Series:
    """Each `form`, in lower case if it is in capitals only for emphasis or display.

    `words` also has their `sentence` and `language`. A sentence's first word keeps its first capital.
    """
    form, sentence = pl.col("form"), pl.col("sentence")
    capitals = form.str.count_matches(r"\p{Lu}")
    spellings = words.select(form.unique()).with_columns(
        capitals=capitals,
        in_capitals=(capitals > 0) & ~form.str.contains(r"[\p{Ll}--ß]"),
        has_small_letters=form.str.contains(r"[\p{Ll}\p{Lo}--ß]"),
    )
    if not spellings["in_capitals"].any():
        return words["form"]
    words = words.join(spellings, "form", "left", maintain_order="left")
    words = words.with_columns(opens=sentence.ne_missing(sentence.shift()))
    in_capitals, opens = pl.col("in_capitals"), pl.col("opens")
    is_word_in_capitals = in_capitals & (pl.col("capitals") > 1)
    has_such_neighbour = (is_word_in_capitals.shift() & ~opens) | (is_word_in_capitals & ~opens).shift(-1)
    has_no_lower_case = ~pl.col("has_small_letters").any().over(sentence)
    is_shouted = in_capitals & (
        (pl.col("capitals") >= _SHORTEST_SHOUTED)
        | (is_word_in_capitals & has_such_neighbour.fill_null(False))
        | has_no_lower_case
    )
    rows = words.select(is_shouted).to_series().arg_true()
    is_dotless = pl.col("language").cast(pl.String).is_in(_DOTLESS_I_LANGUAGES).fill_null(False)
    initial = pl.when(opens).then(form.str.extract(r"^(\W*\w)")).fill_null("")
    rest = form.str.strip_prefix(initial)
    rest = pl.when(is_dotless).then(rest.str.replace_all("I", "ı")).otherwise(rest)
    lowered = initial + rest.str.replace_all("İ", "i").str.to_lowercase()
    is_english_i = pl.col("language").eq_missing("en") & form.str.contains(r"^\W*I\b")
    lowered = pl.when(is_english_i).then(lowered.str.replace("^(\\W*)i", "${1}I")).otherwise(lowered)
    return words["form"].clone().scatter(rows, words[rows].select(lowered).to_series())
