"""The geometry of a scanpath over its text, in pixels. Words are set to a grid, as on a tracker's screen."""

import itertools
import math
from typing import NamedTuple

import numpy as np
import polars as pl
import regex

from cogjax.report.shading import RIGHT_TO_LEFT

_COLUMN, _COLUMNS_IN_LINE, _LINE_HEIGHT, _MARGIN = 12, 78, 136, 16
_BASELINE = 104  # of the first line
_READING_HEIGHT, _REREADING_HEIGHT = 33, 58  # of the circles' centres over the baseline
_RADIUS_OF_250_MS, _HIGHEST_ARC = 11, 30
_WIDE_MARK = regex.compile(r"(?=\P{L})[\p{East_Asian_Width=Fullwidth}\p{East_Asian_Width=Wide}]")


class Word(NamedTuple):
    text: str
    x: float  # its centre
    y: float  # its baseline
    width: float
    direction: str


class Layout(NamedTuple):
    words: list[Word]
    width: float
    height: float
    right_to_left: bool


class Fixation(NamedTuple):
    number: int
    duration: int
    x: float
    y: float
    radius: float
    is_after_regression: bool  # and before the next new word


class Saccade(NamedTuple):
    curve: str  # as an SVG path
    is_regression: bool
    changes_line: bool


class Scanpath(NamedTuple):
    fixations: list[Fixation]
    saccades: list[Saccade]
    word_times: list[int]
    fixation_count: int  # with those on words that are not drawn
    seconds: float


def lay_out(words: pl.DataFrame, *, right_to_left: bool) -> Layout:
    """`words` has each `word`, its `width` in columns, and its sentence's `sentence_text`."""
    lines: list[list[Word]] = [[]]
    column, width = 0.0, _COLUMNS_IN_LINE * _COLUMN + 2 * _MARGIN
    for (text, columns), is_spaced in zip(words["word", "width"].iter_rows(), _is_spaced(words), strict=True):
        columns = min(max(columns, 1) + len(_WIDE_MARK.findall(text)), _COLUMNS_IN_LINE)
        if column + columns > _COLUMNS_IN_LINE:
            lines.append([])
            column = 0
        x, y = _MARGIN + (column + columns / 2) * _COLUMN, _BASELINE + (len(lines) - 1) * _LINE_HEIGHT
        has_own_direction = regex.search(r"\p{L}", text)
        is_reversed = bool(regex.search(RIGHT_TO_LEFT, text)) if has_own_direction else right_to_left
        direction = "rtl" if is_reversed else "ltr"
        lines[-1].append(Word(text, width - x if right_to_left else x, y, columns * _COLUMN, direction))
        column += columns + is_spaced
    placed = [word for line in lines for word in _with_runs_turned(line, "rtl" if right_to_left else "ltr")]
    return Layout(placed, width, len(lines) * _LINE_HEIGHT, right_to_left)


def _is_spaced(words: pl.DataFrame) -> list[bool]:
    """Whether a space follows each word. Words spell their sentence's text without its spaces."""
    spaced = []
    for sentence in words.partition_by("sentence"):
        stretches = sentence["sentence_text"][0].split()
        ends = set(itertools.accumulate(map(len, stretches)))
        spaced += [end in ends for end in itertools.accumulate(map(len, sentence["word"]))]
    return spaced


def _with_runs_turned(line: list[Word], direction: str) -> list[Word]:
    """Several words against the line's direction, such as a Latin name in Hebrew, keep their own order."""
    turned = []
    for is_against, group in itertools.groupby(line, lambda word: word.direction != direction):
        run = list(group)
        edges = min(word.x - word.width / 2 for word in run) + max(word.x + word.width / 2 for word in run)
        turned += [word._replace(x=edges - word.x) if is_against else word for word in run]
    return turned


def scanpath(layout: Layout, word: np.ndarray, duration: np.ndarray) -> Scanpath:
    """The model knows no letters, so a word's fixations are spread evenly over it, in their order."""
    counts, times = np.bincount(word), np.bincount(word, duration, len(layout.words))
    farthest, so_far = np.maximum.accumulate(word), np.zeros_like(counts)
    has_regressed = np.zeros(len(counts), bool)  # by the farthest word at the time
    fixations: dict[int, Fixation] = {}
    for index, (row, ms) in enumerate(zip(word.tolist(), duration.tolist(), strict=True)):
        has_regressed[farthest[index]] |= row < farthest[index]
        if row >= len(layout.words):
            continue
        shown, so_far[row] = layout.words[row], so_far[row] + 1
        offset = ((so_far[row] - 0.5) / counts[row] - 0.5) * (shown.width + _COLUMN)
        x = shown.x - offset if shown.direction == "rtl" else shown.x + offset
        radius = _RADIUS_OF_250_MS * math.sqrt(ms / 250)
        is_again = bool(has_regressed[farthest[index]])
        y = shown.y - (_REREADING_HEIGHT if is_again else _READING_HEIGHT)
        fixations[index] = Fixation(index + 1, round(ms), round(x, 1), y, round(radius, 1), is_again)
    saccades = [
        _saccade(start, fixations[index + 1], is_regression=word[index + 1] < word[index])
        for index, start in fixations.items()
        if index + 1 in fixations
    ]
    word_times = times[: len(layout.words)].astype(int).tolist()
    return Scanpath(list(fixations.values()), saccades, word_times, len(word), duration.sum() / 1000)


def _saccade(start: Fixation, end: Fixation, *, is_regression: bool) -> Saccade:
    """An arc between the tops of two circles. A longer one is higher, and a regression higher still."""
    if abs(start.y - end.y) > _REREADING_HEIGHT:
        return Saccade(f"M{start.x} {start.y} L{end.x} {end.y}", is_regression, True)
    start_y, end_y = start.y - start.radius, end.y - end.radius
    height = min(_HIGHEST_ARC, math.sqrt(abs(end.x - start.x)) * (2 if is_regression else 1))
    control = f"{(start.x + end.x) / 2:.1f} {(start_y + end_y) / 2 - 2 * height:.1f}"
    return Saccade(f"M{start.x} {start_y:.1f} Q{control} {end.x} {end_y:.1f}", is_regression, False)
