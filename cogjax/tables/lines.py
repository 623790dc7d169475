"""A text file without a header row, as tables: its lines, its numbered items or its paragraphs."""

import re
from collections.abc import Collection, Iterable, Iterator

import polars as pl

from cogjax.files.delimited import has_cells, likeliest_separator, split_lines
from cogjax.files.headers import ask_for_header, likeliest_text, plain_name
from cogjax.files.reading import CHUNK_ROWS, with_rows
from cogjax.files.text import InputFile
from cogjax.tables.problems import Log
from cogjax.text.prose import Paragraph, paragraphs
from cogjax.text.segmenting import STOP
from cogjax_schemas.names import ROW

_CHUNK_CHARACTERS = 1_000_000
# As in "1.", "(2a)", "3. b.", "Item 4:" or "5 The".
_LABEL = r"\(?(?:(?:[A-Za-z]{1,8} ?)?\d{1,4}[a-z]?|[a-h])(?:[.):](?:\s+|(?=[A-Z][a-z]))|[、．）])"
_LIST_NUMBER = re.compile(rf"\s*(?:(?:{_LABEL})+|\d{{1,4}}(?: ?[a-z])?\s+(?=[A-Z]))")
_OTHER_FORMATS = {
    "a PDF file": r"\A%PDF",
    "an RTF file": r"\A\{\\rtf",
    "HTML or XML": r"(?i)\A<(?:!doctype|html|\?xml)",
    "JSON": r"""\A(?:[\[{]\s*(?:[\[{]|$)|\{\s*".*"\s*:|\[".*"\]$)""",
    "a treebank": r"\A# (?:text|sent_id|newdoc(?: id)?|global\.columns) =",
    "a file of Linger items": r"^# (?![A-Z][a-z]+ )\S+ \d+ \S+$|^\? .+ [YN]$",
}


def line_tables(file: InputFile) -> Iterator[pl.DataFrame]:
    first_row = 1
    for block in file.blocks_of_lines():
        texts = pl.Series("text", block).str.strip_suffix("\n")
        yield from with_rows(texts.to_frame(), first_row).iter_slices(CHUNK_ROWS)
        first_row += len(block)


def paragraph_tables(found: Iterable[Paragraph]) -> Iterator[pl.DataFrame]:
    chunk, size = [], 0
    for paragraph in found:
        chunk.append(paragraph)
        size += len(paragraph.text)
        if len(chunk) == CHUNK_ROWS or size > _CHUNK_CHARACTERS:
            yield pl.DataFrame(chunk, [ROW, "text"], orient="row")
            chunk, size = [], 0
    if chunk:
        yield pl.DataFrame(chunk, [ROW, "text"], orient="row")


def is_numbered_list(file: InputFile) -> bool:
    labels = [match[0].strip() for line in file.top if (match := _LIST_NUMBER.match(line))]
    is_punctuated = sum(not label.isalnum() for label in labels) > 1
    are_most = len(labels) > 1 and len(labels) > len(_filled(file)) / 2
    return (is_punctuated or are_most) and not has_cells(file)


def numbered_items(file: InputFile) -> Iterator[pl.DataFrame]:
    """The numbers and the texts, under the two names of --header."""
    start = next(index for index, line in enumerate(file.top) if _LIST_NUMBER.match(line))
    if "".join(file.top[:start]).strip():
        file.note(f"Left out the title of {file}, above row {start + 1}.")
    number, text = file.header
    for table in line_tables(file):
        table = table.filter(pl.col(ROW) > start)
        labels = [match[0] if (match := _LIST_NUMBER.match(line)) else "" for line in table["text"]]
        yield table.with_columns(label=pl.Series(labels, dtype=pl.String)).select(
            ROW,
            pl.col("label").str.strip_chars(" \t().:、．）").replace("", None).alias(number),
            pl.col("text").str.strip_prefix(pl.col("label")).alias(text),
        )


def doubt_lines(file: InputFile, known: Collection[str], log: Log, *, split: bool) -> None:
    """Whether the lines may hold more than readers would see. `known` are the names of tables' columns."""
    if not (filled := _filled(file)):
        return
    if kinds := [kind for kind, sign in _OTHER_FORMATS.items() if re.search(sign, "\n".join(filled), re.M)]:
        log.doubt(f"{file} seems to be {kinds[0]}. Save its sentences as plain text, or as a CSV table.")
    elif _is_spaced_header(filled[0], known):
        log.doubt(f"{file} seems to be a table with spaces between its columns. Save it with commas or tabs.")
    elif has_cells(file):
        rows = split_lines(filled, likeliest_separator(file, ()))
        place = likeliest_text(rows[-1])
        first = next(row for row in rows if len(row) == len(rows[-1]))[place].strip()
        has_names = first.isascii() and " " not in first and " " in rows[-1][place].strip()
        remedy = f"Pass --column text={first}." if has_names else ask_for_header(rows[-1])
        log.doubt(f"{file} seems to be a table, whose labels would be read as words. {remedy}")
    elif not split and is_numbered_list(file):
        log.doubt(
            f"{file} numbers its lines, and the numbers would be read as words. Pass --header item,text."
        )
    elif not split and _is_wrapped(file):
        log.doubt(
            f"{file} seems to break its lines in the middle of sentences, and each line would be read as a "
            "sentence. Pass --split to join them."
        )


def _filled(file: InputFile) -> list[str]:
    return [line.strip() for line in file.top if line.strip()]


def _is_wrapped(file: InputFile) -> bool:
    """Lines that all start with a capital, or of which none has a stop, are a list or a poem."""
    filled, joined = _filled(file), list(paragraphs(file.top))
    if all(line[0].isupper() for line in filled) or not any(re.search(STOP, line) for line in filled):
        return False
    return len(filled) - len(joined) >= len(filled) / 3


def _is_spaced_header(line: str, known: Collection[str]) -> bool:
    names = [plain_name(name.strip('"')) for name in line.split()]
    matches = set(names) & set(map(plain_name, known))
    return len(matches) >= 2 and len(matches) > len(names) / 2 and line[-1] not in ".!?"
