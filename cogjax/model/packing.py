"""Packing sentences side by side into rows, so that almost no arithmetic is spent on padding."""

import collections
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

PAPER_WIDTH = 128
BLOCK = 64  # a CPU sums attention weights over this many places at a time


class Tokens(NamedTuple):
    """One sentence, ready to pack."""

    ids: np.ndarray
    positions: np.ndarray  # from 1; 0 is padding
    shares: np.ndarray  # each token's weight in the pooled vector


class Packed(NamedTuple):
    """Arrays of shape (rows, width). Unused places have position 0, share 0 and sentence -1."""

    ids: np.ndarray
    positions: np.ndarray
    shares: np.ndarray
    sentences: np.ndarray


def padded_mean(ids: np.ndarray, pad_id: int) -> Tokens:
    """The paper's pooling: the mean over 128 positions, padding included.

    All of a sentence's padding positions have the same output, so one of them stands for the rest.
    """
    count = len(ids)
    shares = np.full(count + 1, 1 / max(PAPER_WIDTH, count))
    shares[-1] *= max(PAPER_WIDTH - count, 0)
    return Tokens(np.concatenate([ids, [pad_id]]), np.array([*range(1, count + 1), 0]), shares)


def plain_mean(ids: np.ndarray) -> Tokens:
    return Tokens(ids, np.arange(1, len(ids) + 1), np.full(len(ids), 1 / len(ids)))


class _Unpacked:
    """Sentences waiting to be packed, grouped by length."""

    def __init__(self, sentences: Sequence[Tokens]) -> None:
        self.by_length: dict[int, list[int]] = {}
        for index, sentence in enumerate(sentences):
            self.by_length.setdefault(len(sentence.ids), []).append(index)

    def take_row(self, room: int) -> list[int]:
        """The longest sentence, and beside it those that leave the least room."""
        if not self.by_length:
            return []
        longest = max(self.by_length)
        row, room = [self.by_length[longest].pop()], room - longest
        candidates = [
            length
            for length, waiting in sorted(self.by_length.items())
            for _ in range(min(len(waiting), room // length))
        ]
        row += [self.by_length[length].pop() for length in _best_fit(candidates, room)]
        self.by_length = {length: waiting for length, waiting in self.by_length.items() if waiting}
        return row


def _best_fit(lengths: list[int], room: int) -> list[int]:
    """The subset with the largest sum that fits, preferring the later lengths."""
    # Bit n of sums[k] is set if some of the first k lengths add up to n.
    sums = [1]
    for length in lengths:
        sums.append(sums[-1] | sums[-1] << length)
    left = next(total for total in range(room, -1, -1) if _has_bit(sums[-1], total))
    chosen = []
    for index, length in reversed(list(enumerate(lengths))):
        if length <= left and _has_bit(sums[index], left - length):
            chosen.append(length)
            left -= length
    return chosen


def _has_bit(bits: int, place: int) -> bool:
    return bool(bits >> place & 1)


def widen(packed: Packed, width: int) -> Packed:
    extra = [(0, 0), (0, width - packed.ids.shape[1])]
    return Packed(
        ids=np.pad(packed.ids, extra),
        positions=np.pad(packed.positions, extra),
        shares=np.pad(packed.shares, extra),
        sentences=np.pad(packed.sentences, extra, constant_values=-1),
    )


def pack_tightly(sentences: Sequence[Tokens], rows: int) -> Packed:
    """Pack into a fixed number of rows, as narrow as possible among a few widths (each is compiled)."""
    lengths = [len(sentence.ids) for sentence in sentences]
    width = max(*lengths, math.ceil(sum(lengths) / rows))
    while True:
        step = max(4, _power_of_two(width) // 32)
        width = step * math.ceil(width / step)
        unpacked = _Unpacked(sentences)
        layout = [unpacked.take_row(width) for _ in range(rows)]
        if not unpacked.by_length:
            return pack(sentences, layout, width)
        width += 1


def pack(sentences: Sequence[Tokens], layout: Sequence[Sequence[int]], width: int) -> Packed:
    """Lay the sentences out in rows. `layout` lists each row's indices into `sentences`."""
    shape = (len(layout), width)
    packed = Packed(
        np.zeros(shape, np.int32),
        np.zeros(shape, np.int32),
        np.zeros(shape, np.float32),
        np.full(shape, -1, np.int32),
    )
    for row, members in enumerate(layout):
        start = 0
        for index in members:
            end = start + len(sentences[index].ids)
            for target, values in zip(packed, (*sentences[index], index), strict=True):
                target[row, start:end] = values
            start = end
    return packed


def fill_batches(
    sentences: Sequence[Tokens], device_tokens: int, devices: int = 1, narrow: int = BLOCK
) -> Iterator[tuple[list[int], Packed]]:
    """Batches for inference, where order is free. Yields each batch and which sentences it holds.

    Rows are whole blocks wide, or `narrow` if that holds them. Their number is rounded up, so that few
    shapes are compiled.
    """
    for width, rows in _rows_by_width(sentences, narrow).items():
        device_rows = max(device_tokens // width, 1)
        for first in range(0, len(rows), devices * device_rows):
            own, places = rows[first : first + devices * device_rows], itertools.count()
            chosen = [index for row in own for index in row]
            layout = [[next(places) for _ in row] for row in own]
            height = devices * min(device_rows, _power_of_two(math.ceil(len(own) / devices)))
            layout += [[]] * (height - len(own))
            yield chosen, pack([sentences[index] for index in chosen], layout, width)


def _rows_by_width(sentences: Sequence[Tokens], narrow: int) -> dict[int, list[list[int]]]:
    """A row ends in the block where its first sentence ends, so no other sentence lies in two blocks.

    The order of a sentence's sums, and with it their rounding, then does not depend on its neighbours.
    """
    unpacked, rows = _Unpacked(sentences), collections.defaultdict(list)
    while unpacked.by_length:
        room = BLOCK * math.ceil(max(unpacked.by_length) / BLOCK)
        row = unpacked.take_row(room)
        used = sum(len(sentences[index].ids) for index in row)
        rows[narrow if used <= narrow else room].append(row)
    return rows


def sentence_starts(packed: Packed) -> np.ndarray:
    """Where each of a batch's sentences starts, with the rows put end to end."""
    numbers, starts = np.unique(packed.sentences, return_index=True)
    return starts[numbers >= 0]


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()
