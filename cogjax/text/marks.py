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
    """Which signs are marks in one file: those that the user names, or else those that `survey` finds."""

    def __init__(self, given: str | None, *, keep_brackets: bool = False) -> None:
        self._given, self._kept = given, {"[", "]"} if keep_brackets else set()
        self._as_marks: dict[str, str] = {}  # with an example of each
        self._as_text: dict[str, str] = {}
        if given and given != "none" and any(map(str.isalnum, given.replace(_LINE_BREAK, ""))):
            raise CogjaxError(f"--marks takes none, or signs such as '|*', and got {given!r}.")

    def survey(self, texts: pl.Series) -> None:
        """Call this with all of the file's tidied texts, a part at a time."""
        if self._given is not None or (texts := texts.filter(texts.str.contains(_ANY_SIGN))).is_empty():
            return
        for sign, usage in _USED_AS_MARK.items():
            if sign not in self._as_marks and sign[0] not in self._kept:
                examples = texts.filter(texts.str.contains(_characters(sign)[0], literal=True))
                if len(examples):
                    self._as_text.setdefault(sign, examples[0])
                if len(
                    marked := examples.filter(examples.str.replace_all(r"\[sic\]", "").str.contains(usage))
                ):
                    self._as_marks[sign] = marked[0]

    @property
    def _signs(self) -> list[str]:
        named = "".join(self._as_marks) if self._given is None else self._given.replace("none", "")
        return [sign for sign in _characters(named) if sign not in self._kept]

    def note(self) -> str | None:
        """What was decided, and how to decide otherwise."""
        lines = []
        if self._as_marks:
            signs, example = " ".join(self._as_marks), next(iter(self._as_marks.values()))
            lines.append(
                f"Read as region marks: {signs}, as in {example[:70]!r}. If text, pass --marks none."
            )
        if as_text := {sign: text for sign, text in self._as_text.items() if sign not in self._as_marks}:
            signs, example = " ".join(as_text), next(iter(as_text.values()))
            option = f"--marks '{''.join([*self._as_marks, *as_text])}'"
            lines.append(f"Read as text: {signs}, as in {example[:70]!r}. If region marks, pass {option}.")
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
