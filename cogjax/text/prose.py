"""The paragraphs of running text, however its lines were broken."""

import html
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from cogjax.text.segmenting import STOP

_ENDS_SENTENCE = re.compile(STOP)
_NO_SPACE_AFTER = re.compile(r"(?:\w[-\u00ad]|[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uff65])$")
_WRAP_WIDTHS = range(40, 200)  # in bytes, which count a Chinese character as the wide one that it is
_BLOCK_LINES = 1000
_FRONT_MATTER = re.compile(
    r"""(---|\+\+\+) *\n(?:(?:#[^\n]*)?\n)*[\w"' .\[\]-]+[:=\]].*?\n(?:\1|\.\.\.) *\n""", re.S
)
_NOT_SHOWN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style|pre)\b.*?(?:</\1>|\Z)", re.S | re.I)
_BLOCK_TAG = re.compile(r"</?(?:p|div|h\d|li|t[dh]|d[dt]|summary|(?:fig)?caption|blockquote)\b[^<>]*>", re.I)
_INLINE_TAG = re.compile(
    r"<!--.*|</?(?:[abipqsu]|em|strong|span|div|su[bp]|code|kbd|mark|small|img|font|abbr|cite|del|ins)\b[^<>]*>",
    re.S,
)


class Paragraph(NamedTuple):
    line: int
    text: str


def paragraphs(lines: Iterable[str]) -> Iterator[Paragraph]:
    """Hard-wrapped lines are joined, and any other line is a paragraph of its own."""
    block: list[str] = []
    size = 0
    for number, line in enumerate(itertools.chain(lines, [""]), start=1):
        if line := line.strip():
            block.append(line)
            size += len(line)
        # A file without blank lines is taken a part at a time, up to a sentence's end if there is one.
        is_large = len(block) >= _BLOCK_LINES or size > 200 * _BLOCK_LINES
        may_cut = _ends(line) or len(block) >= 2 * _BLOCK_LINES
        if block and (not line or (is_large and may_cut)):
            yield from _unwrapped(block, number - len(block) + bool(line))
            block, size = [], 0


def _unwrapped(block: list[str], first_line: int) -> Iterator[Paragraph]:
    parts, start = [block[0]], first_line
    for index, joins in enumerate(_joins(block), start=1):
        if joins:
            parts += ["" if _NO_SPACE_AFTER.search(parts[-1][-2:]) else " ", block[index]]
        else:
            yield Paragraph(start, "".join(parts))
            parts, start = [block[index]], first_line + index
    yield Paragraph(start, "".join(parts))


def _joins(block: list[str]) -> list[bool]:
    """For each line but the last, whether the next one continues it."""
    ends = list(map(_ends, block))
    if all(ends) or not any(ends):
        has_capitals = block[0][0].isupper()
        return [
            has_capitals and not end and line[0].islower() for end, line in zip(ends, block[1:], strict=False)
        ]
    sizes = [len(line.encode(errors="replace")) for line in block]
    width = max(sizes)
    # A line was wrapped if the next word would hardly have fitted on it.
    full = [
        size + len(line.split(" ", 1)[0]) > 0.75 * width for size, line in zip(sizes, block[1:], strict=False)
    ]
    mid_sentence = [not end and line[0].islower() for end, line in zip(ends, block[1:], strict=False)]
    cut_at_margin = sum(is_full and not end for is_full, end in zip(full, ends, strict=False))
    is_list = len(block) > 2 and block[0][0].isupper() and not any(line[0].islower() for line in block)
    has_margin = width in _WRAP_WIDTHS and ends[-1] and cut_at_margin >= len(full) / 2 and not is_list
    is_wrapped = has_margin or sum(mid_sentence) >= len(full) / 2
    return [mid or is_wrapped and is_full for mid, is_full in zip(mid_sentence, full, strict=True)]


def _ends(line: str) -> bool:
    return bool(_ENDS_SENTENCE.search(line[-6:]))


def markdown_paragraphs(lines: Iterable[str], note: Callable[[str], None]) -> Iterator[Paragraph]:
    """Headings, paragraphs, list items and table cells, without markup, settings, code blocks or images."""
    from markdown_it import MarkdownIt

    source = "".join(lines)
    if front_matter := _FRONT_MATTER.match(source):
        note("Left out the settings at the top.")
        source = "\n" * front_matter[0].count("\n") + source[front_matter.end() :]
    line = 1
    for block in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(source):
        line = block.map[0] + 1 if block.map else line
        if block.type in ("code_block", "fence"):
            note("Left out code, which is whatever is fenced or indented by four spaces.")
        text = ""
        for token in block.children or []:
            if token.type in ("text", "code_inline"):
                text += token.content
            elif token.type.endswith("break") or token.content.startswith("<br"):
                text += "" if _NO_SPACE_AFTER.search(text[-2:]) else " "
            elif token.type == "html_inline":
                text += _INLINE_TAG.sub("", token.content)  # <name> and List<T> are no HTML
        texts = _html_paragraphs(block.content) if block.type == "html_block" else [text]
        yield from (Paragraph(line, text) for text in texts if text.strip())


def _html_paragraphs(source: str) -> Iterator[str]:
    for part in _BLOCK_TAG.split(_NOT_SHOWN.sub("", source)):
        spaced = re.sub(r"(?:\s|<br\b[^<>]*>)+", " ", part)
        yield html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", spaced)).strip()
