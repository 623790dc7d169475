"""The lines of a text file, in the encodings that editors, spreadsheets and Data Viewer write."""

import codecs
import dataclasses
import functools
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from cogjax.files import limits
from cogjax.progress import say
from cogjax_schemas.errors import CogjaxError

SEARCHED_ROWS = 50  # for a header, and for signs of what kind of file it is
_BLOCK = 1 << 20
_INTACT = re.compile("(?<![^\0-\x7f])[^\0-\x7f\udc80-\udcff]+(?![^\0-\x7f])")
_INTACT_IN_LATIN = re.compile("[A-Za-z][À-ÿ’][a-z]")


@dataclasses.dataclass
class InputFile:
    """A user's file. However often it is read, its size and its encoding are worked out once."""

    path: Path
    encoding: str | None = None
    language: str | None = None  # narrows down the encodings that it could have
    name: str | None = None  # in messages, if not its path
    header: Sequence[str] = ()  # the names of its columns, if it has no header row
    notes: set[str] = dataclasses.field(default_factory=set)

    def __str__(self) -> str:
        return self.name or str(self.path)

    def note(self, message: str) -> None:
        """Says how the file is being read, once."""
        if message not in self.notes:
            self.notes.add(message)
            say(message)

    @functools.cached_property
    def top(self) -> list[str]:
        return list(itertools.islice(self.lines(), SEARCHED_ROWS))

    @functools.cached_property
    def line_count(self) -> int:
        limits.check_file(self.path)
        count, block = 0, b"\n"
        with self.path.open("rb") as file:
            for block in _blocks(file):
                count += block.count(b"\n") or block.count(b"\r")
        return count + (not block.rstrip(b"\0").endswith((b"\n", b"\r")))

    def lines(self) -> Iterator[str]:
        """Each line with its ending, which is always a line feed. Only a block is in memory at a time."""
        return itertools.chain.from_iterable(self.blocks_of_lines())

    def blocks_of_lines(self) -> Iterator[list[str]]:
        limit, earlier = limits.MAX_LINE_CHARACTERS, 0
        with self.path.open(encoding=self._codec) as file:
            try:
                while block := file.read(_BLOCK) + file.readline(limit + 1):
                    if "\0" in block:
                        raise self._not_text()
                    lines = io.StringIO(block).readlines()
                    if len(longest := max(lines, key=len)) > limit:
                        raise CogjaxError(
                            f"{self}, line {earlier + lines.index(longest) + 1} has more than {limit:,} "
                            "characters, which is the limit. Put one sentence or paragraph on each line."
                        )
                    earlier += len(lines)
                    yield lines
            except UnicodeError:
                raise self._undecodable(self._codec) from None

    @functools.cached_property
    def _codec(self) -> str:
        limits.check_rows(self.path, self.line_count - 1)  # one may be a header
        if self.encoding:
            return _codec_named(self.encoding)
        with self.path.open("rb") as file:
            # Only text beyond ASCII tells encodings apart, and it may come late in a file.
            block = next((block for block in _blocks(file) if not block.isascii() or b"\0" in block), b"")
        if _is_mostly_utf8(block):
            return "utf-8-sig"  # reading then names the first line that is not
        import chardet

        guesses = chardet.detect_all(
            block,
            ignore_threshold=True,
            max_bytes=len(block),
            prefer_superset=True,
            include_encodings=_candidates(self.language),
        )
        # A few accents fit several code pages equally, and the Western one is the most common.
        found = max(guesses, key=lambda guess: (guess["confidence"], guess["encoding"] == "Windows-1252"))
        if found["encoding"] is None:
            raise self._not_text()
        codec = _codec_named(found["encoding"])
        if not codec.startswith("utf"):
            words = ", ".join(re.findall(r"\w{0,20}[^\0-\x7f]\w{0,20}", block.decode(codec, "replace"))[:3])
            say(f"Read {self} as {codec}, which gives: {words}. If that is wrong, pass --encoding.")
        return codec

    def _not_text(self) -> CogjaxError:
        return CogjaxError(
            f"{self} is not a text file. Save it as UTF-8, or name its encoding with --encoding."
        )

    def _undecodable(self, codec: str) -> CogjaxError:
        with self.path.open(encoding=codec, errors="replace") as file:
            number = next((number for number, line in enumerate(file, start=1) if "\ufffd" in line), 1)
        return CogjaxError(
            f"{self}, line {number} is not {codec.removesuffix('-sig').upper()}, so the file may mix "
            "encodings. Save all of it as UTF-8, or name its encoding with --encoding."
        )


def header_names(header: str | Sequence[str] | None) -> list[str]:
    names = [name.strip() for name in (header.split(",") if isinstance(header, str) else header or ())]
    if len(set(names)) < len(names):
        raise CogjaxError(f"--header takes each name once, and got {header!r}.")
    return names


def read_lines(path: Path) -> Iterator[str]:
    return InputFile(path).lines()


def _codec_named(name: str) -> str:
    try:
        b"a".decode(name, "replace")  # unlike the lookup, this refuses codecs such as base64
    except LookupError:
        raise CogjaxError(f"{name!r} is not an encoding. Use a name such as utf-8 or cp1251.") from None
    codec = codecs.lookup(name).name
    return "utf-8-sig" if codec == "utf-8" else codec


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    """Each ends with a line, and so never within a character."""
    while block := file.read(_BLOCK) + file.readline(4 * limits.MAX_LINE_CHARACTERS + 4):
        yield block


def _is_mostly_utf8(block: bytes) -> bool:
    """A file that mixes UTF-8 with a code page would pass for that code page, with `Ã©` for `é`."""
    if b"\0" in block:
        return False
    text = block.decode("utf-8", "surrogateescape")
    broken = len(re.findall("[\udc80-\udcff]+", text))
    # Other scripts' code pages pass for UTF-8 here and there by chance, but not within a Latin word.
    return not broken or bool(_INTACT_IN_LATIN.search(text)) or len(_INTACT.findall(text)) >= broken


def _candidates(language: str | None) -> list[str]:
    """Today's encodings. A few words cannot tell neighbouring code pages apart, but their language can."""
    from chardet import EncodingEra
    from chardet.registry import REGISTRY

    code = "no" if language in ("nb", "nn") else language
    current = {
        str(name): entry.languages for name, entry in REGISTRY.items() if entry.era & EncodingEra.MODERN_WEB
    }
    if any(code in languages for languages in current.values()):
        return [name for name, languages in current.items() if code in languages or not languages]
    return list(current)
