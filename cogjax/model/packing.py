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
    return Tokens(np.concatenate([ids, [pad_id]]), np.arange(1, count + 2) % (count + 1), shares)


def plain_mean(ids: np.ndarray) -> Tokens:
    return Tokens(ids, np.arange(1, len(ids) + 1), np.full(len(ids), 1 / len(ids)))


class _Shelf:
    """Sentences waiting to be packed, grouped by length."""

    def __init__(self, sentences: Sequence[Tokens]) -> None:
        self.by_length: dict[int, list[int]] = {}
        for index, sentence in enumerate(sentences):
            self.by_length.setdefault(len(sentence.ids), []).append(index)

    def take_row(self, room: int) -> list[int]:
        """The longest sentence, and beside it those that leave the least room, longer ones first."""
        if not self.by_length:
            return []
        lengths = [max(self.by_length)]
        room -= lengths[0]
        candidates = [
            length
            for length, waiting in sorted(self.by_length.items())
            for _ in range(min(len(waiting) - (length == lengths[0]), room // length))
        ]
        # Subset sum: bit n of totals[k] says that some of the first k candidates add up to n.
        totals = list(itertools.accumulate(candidates, lambda bits, length: bits | bits << length, initial=1))
        target = (totals[-1] % (2 << room)).bit_length() - 1
        for length, others in zip(candidates[::-1], totals[-2::-1], strict=False):
            if length <= target and others >> (target - length) & 1:
                lengths.append(length)
                target -= length
        row = [self.by_length[length].pop() for length in lengths]
        self.by_length = {length: waiting for length, waiting in self.by_length.items() if waiting}
        return row


def widen(packed: Packed, width: int) -> Packed:
    extra = [(0, 0), (0, width - packed.ids.shape[1])]
    return Packed(
        *(
            np.pad(array, extra, constant_values=fill)
            for array, fill in zip(packed, (0, 0, 0, -1), strict=True)
        )
    )


def pack_tightly(sentences: Sequence[Tokens], rows: int) -> Packed:
    """Pack into a fixed number of rows, as narrow as possible among a few widths (each is compiled)."""
    lengths = [len(sentence.ids) for sentence in sentences]
    width = max(*lengths, -(-sum(lengths) // rows))
    while True:
        width += -width % max(4, 1 << max((width - 1).bit_length() - 5, 0))
        shelf = _Shelf(sentences)
        layout = [shelf.take_row(width) for _ in range(rows)]
        if not shelf.by_length:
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
    shelf, rows = _Shelf(sentences), collections.defaultdict(list)
    while shelf.by_length:
        room = BLOCK * math.ceil(max(shelf.by_length) / BLOCK)
        row = shelf.take_row(room)
        used = sum(len(sentences[index].ids) for index in row)
        rows[narrow if used <= narrow else room].append(row)
    return rows


def places_of(packed: Packed) -> np.ndarray:
    """Where each of a batch's sentences starts, with the rows put end to end."""
    numbers, starts = np.unique(packed.sentences, return_index=True)
    return starts[numbers >= 0]


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()
