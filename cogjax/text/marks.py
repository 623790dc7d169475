"""The marks with which experimenters divide the items of a list into regions. Readers never see them."""

import polars as pl

from cogjax.text.words import UNSPACED_LETTER
from cogjax_schemas.errors import CogjaxError

_LINE_BREAK = "\\n"  # typed as a backslash and an n
_BRACKETS = "[]{}()<>"
_GAP, _KEPT_SLASH = "\0", "\1"  # which tidied text never holds
_INDIC = r"\p{Devanagari}\p{Bengali}\p{Gurmukhi}\p{Oriya}"  # whose full stop is often typed as |
_WORD = r"[\p{L}\p{M},'’-]+"
# Each sign as only a mark is used. One such item decides, so that fillers without marks change nothing.
_USED_AS_MARK = {
    "[]": r"\[[^\[\]]*\p{L}[^\[\]]*\]",
    "{}": r"\{\p{L}[^}]*\}",
    "|": rf"[^{_INDIC}\s] ?\||^\|\p{{L}}",
    "*": rf"(?:^|[^\d\s] )\* ?\p{{L}}|\p{{L}}\*{_WORD}\*\p{{L}}|\p{{Ll}}\* .*\p{{Ll}}\*|{UNSPACED_LETTER}\*",
    "^": r"(?:^| )\^ ?\p{L}|\p{L}[.,]?\^(?: |$)|\p{L}\^\p{L}{2}",
    "/": (
        rf"(?:^| ){_WORD}\.?/(?: |$)|(?:^| )/{_WORD}(?: |$)|\p{{L}}\S* / [^/]*\p{{L}}\S* / "  # beside a space
        rf"|^[^\s/:]+(?:/[^\s/]+){{3,}}$|{UNSPACED_LETTER}/[^/]*{UNSPACED_LETTER}/"  # in place of all spaces
    ),
    "_": rf"(?:^| )(?:{_WORD}_)+(?:{_WORD})?[.!?]?(?: |$)",
    _LINE_BREAK: r"(?:^| )[^\s:\\]*\\n",
}
_ANY_SIGN = r"[\[{|*^/_\\]"


class Marks:
    """Which signs are marks in one file: those that the user names, or else those that `survey` finds.

    Prose has only those that the user names.
    """

    def __init__(self, given: str | None, *, is_prose: bool = False, keep_brackets: bool = False) -> None:
        self._given, self._is_prose, self._kept = given, is_prose, "[]" if keep_brackets else ""
        self._as_marks: dict[str, str] = {}  # with an example of each
        self._as_text: dict[str, str] = {}
        if given not in (None, "none") and any(map(str.isalnum, self._signs)):
            raise CogjaxError(f"--marks takes none, or signs such as '|*', and got {given!r}.")

    def survey(self, texts: pl.Series) -> None:
        """Call this with all of the file's tidied texts, a part at a time."""
        if self._given is not None or (texts := texts.filter(texts.str.contains(_ANY_SIGN))).is_empty():
            return
        for sign, usage in _USED_AS_MARK.items():
            if sign in self._as_marks or sign == self._kept:
                continue
            examples = texts.filter(texts.str.contains(_characters(sign)[0], literal=True))
            marked = examples.filter(examples.str.replace_all(r"\[sic\]", "").str.contains(usage))
            if len(marked):
                (self._as_text if self._is_prose else self._as_marks).setdefault(sign, marked[0])
            elif len(examples) and not self._is_prose:
                self._as_text.setdefault(sign, examples[0])

    @property
    def _signs(self) -> list[str]:
        named = "".join(self._as_marks) if self._given is None else self._given.replace("none", "")
        return [sign for sign in _characters(named) if sign not in self._kept]

    def note(self) -> str | None:
        """What was decided, and how to decide otherwise."""
        lines = []
        if self._as_marks:
            lines.append(f"Read as region marks: {_listed(self._as_marks)}. If text, pass --marks none.")
        if as_text := {sign: text for sign, text in self._as_text.items() if sign not in self._as_marks}:
            signs = "".join(self._as_marks | as_text)
            lines.append(f"Read as text: {_listed(as_text)}. If region marks, pass --marks '{signs}'.")
        return "\n".join(lines) or None

    def removed_from(self, texts: pl.Series) -> pl.Series:
        """A bracket leaves nothing behind. Any other mark leaves a space, where the script has spaces."""
        if not (signs := self._signs):
            return texts
        plain = (
            pl.first()
            .str.replace_all(r"(\d)/(\d)", f"${{1}}{_KEPT_SLASH}${{2}}")
            .str.replace_many(signs, ["" if sign in _BRACKETS else _GAP for sign in signs])
            .str.replace_all(_KEPT_SLASH, "/")
            .str.replace_all(rf"({UNSPACED_LETTER}\p{{P}}*) ?{_GAP}+ ?", "$1")
            .str.replace_all(rf" ?{_GAP}+([.,;:!?\p{{Pe}}\p{{Pf}}]|[\"'](?:\s|$))", "$1")
            .str.replace_all(rf"([\p{{Ps}}\p{{Pi}}]|(?:^| )[\"']){_GAP}+", "$1")
            .str.replace_all(rf"[ {_GAP}]+", " ")
        )
        return texts.to_frame().select(plain.str.strip_chars().replace("", None)).to_series()

    def stripped_from(self, labels: pl.Series) -> pl.Series:
        """An interest area's label keeps the mark at which it was cut, and may have `_` for its spaces."""
        if "_" in self._signs:
            labels = labels.str.replace_all("_+", " ").str.strip_chars()
        if not (signs := "|".join(map(pl.escape_regex, self._signs))):
            return labels
        return labels.str.replace_all(f"^(?:{signs})+|(?:{signs})+$", "").str.strip_chars()


def _listed(examples: dict[str, str]) -> str:
    sign, text = next(iter(examples.items()))
    start = max(text.index(sign[0]) - 30, 0)
    return f"{' '.join(examples)}, as in {text[start : start + 70]!r}"


def _characters(signs: str) -> list[str]:
    line_break = [_LINE_BREAK] if _LINE_BREAK in signs else []
    return [*line_break, *dict.fromkeys(signs.replace(_LINE_BREAK, "").replace(" ", ""))]


def without_marks(
    texts: pl.Series, given: str | None, *, keep_brackets: bool = False
) -> tuple[pl.Series, str | None]:
    """All of a list's tidied texts without their marks, and what to tell the user."""
    marks = Marks(given, keep_brackets=keep_brackets)
    marks.survey(texts)
    return marks.removed_from(texts), marks.note()
