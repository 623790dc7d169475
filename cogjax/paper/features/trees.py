"""Dependency trees from CoNLL-U."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import conllu

from cogjax.files.text import read_lines
from cogjax_schemas.errors import CogjaxError


class Word(NamedTuple):
    id: int
    form: str
    part_of_speech: str
    head: int | None
    relation: str


@dataclasses.dataclass(frozen=True)
class Tree:
    """Only syntactic words: multiword ranges (3-4) and empty nodes (7.1) are left out."""

    words: list[Word]
    text: str | None
    metadata: dict[str, str]


def read_trees(path: Path) -> list[Tree]:
    if trees := list(parse_trees(read_lines(path), str(path))):
        return trees
    raise CogjaxError(f"{path} holds no sentences.")


def parse_trees(lines: Iterable[str], source: str) -> Iterator[Tree]:
    for filled, numbered in itertools.groupby(enumerate(lines, start=1), lambda item: bool(item[1].strip())):
        numbers, block = zip(*numbered, strict=True)
        rows = [line for line in block if not line.startswith("#")]
        if not filled or not rows:
            continue
        try:
            if any(len(row.strip().split("\t")) != 10 for row in rows):
                raise ValueError("each word needs ten columns, separated by tabs")
            yield _tree(conllu.parser.parse_token_and_metadata("".join(block)))
        except (conllu.exceptions.ParseException, ValueError) as error:
            raise CogjaxError(
                f"{source}, sentence at line {numbers[0]} is not valid CoNLL-U: {error}."
            ) from None


def _tree(tokens: conllu.TokenList) -> Tree:
    words = [
        Word(token["id"], token["form"], token["upos"], token["head"], token["deprel"])
        for token in tokens
        if isinstance(token["id"], int)
    ]
    if not words or [word.id for word in words] != list(range(1, len(words) + 1)):
        raise ValueError("word ids must count up from 1, with an empty line between sentences")
    if any(word.head is not None for word in words):
        _check_heads(words)
    return Tree(words, tokens.metadata.get("text") or _spelled_out(tokens), dict(tokens.metadata))


def _check_heads(words: list[Word]) -> None:
    rooted = {0}
    for word in words:
        path: set[int] = set()
        while word.id not in rooted:
            if word.head is None or not 0 <= word.head <= len(words):
                raise ValueError(f"the head of word {word.id} is not a word of the sentence")
            if word.id in path:
                raise ValueError(f"the heads form a cycle through word {word.id}")
            path.add(word.id)
            if word.head == 0:
                break
            word = words[word.head - 1]
        rooted |= path


def _spelled_out(tokens: conllu.TokenList) -> str | None:
    pieces, covered = [], 0
    for token in tokens:
        first, mark, last = (token["id"], "-", token["id"]) if isinstance(token["id"], int) else token["id"]
        if mark == "-" and first > covered:
            covered = last
            pieces += [token["form"], "" if (token["misc"] or {}).get("SpaceAfter") == "No" else " "]
    text = "".join(pieces).strip()
    return text if text.strip("_ ") else None
