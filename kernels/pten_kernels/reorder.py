"""Blocked memory layouts, and moving arrays into and out of them."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

Box: TypeAlias = tuple[slice, ...]


class Digit(NamedTuple):
    """An axis of the stored array, along which the coordinate is `index[axis] // unit % size`."""

    axis: int
    unit: int
    size: int


class Blocking(NamedTuple):
    """Any dense layout: an order of the axes, then fixed-size blocks cut from some of them.

    NHWC is `Blocking((0, 2, 3, 1))` and nChw8c is `Blocking((0, 1, 2, 3), ((1, 8),))`.
    """

    order: tuple[int, ...]
    blocks: tuple[tuple[int, int], ...] = ()
    """(axis, size), outermost first. An axis may be cut more than once."""

    def digits(self, dims: Sequence[int]) -> list[Digit]:
        """The axes of the stored array, outermost first."""
        units, inner = [1] * len(dims), []
        for axis, size in reversed(self.blocks):
            inner.append(Digit(axis, units[axis], size))
            units[axis] *= size
        outer = [Digit(axis, units[axis], -(-dims[axis] // units[axis])) for axis in self.order]
        return outer + inner[::-1]

    def stored_dims(self, dims: Sequence[int]) -> tuple[int, ...]:
        return tuple(digit.size for digit in self.digits(dims))

    def padded_dims(self, dims: Sequence[int]) -> tuple[int, ...]:
        return tuple(digit.unit * digit.size for digit in sorted(self.digits(dims)[: len(dims)]))

    def strides(self, dims: Sequence[int]) -> tuple[int, ...]:
        """For each logical axis, the elements from one step, or one block, to the next."""
        stored = self.stored_dims(dims)
        return tuple(math.prod(stored[self.order.index(axis) + 1 :]) for axis in range(len(dims)))


def pack(xp: Any, array: Any, blocking: Blocking) -> Any:
    """A new contiguous array of shape `blocking.stored_dims`, whose padding is zero."""
    dims = array.shape
    allocate = xp.empty if blocking.padded_dims(dims) == dims else xp.zeros
    stored = allocate(blocking.stored_dims(dims), array.dtype)
    for box, piece in pieces(stored, blocking, dims):
        piece[...] = array[box].reshape(piece.shape)
    return stored


def unpack(xp: Any, stored: Any, blocking: Blocking, dims: Sequence[int]) -> Any:
    """The logical array, without padding. It is a view of `stored` if there are no blocks."""
    if not blocking.blocks:
        return _in_logical_order(stored, blocking, dims)
    array = xp.empty(dims, stored.dtype)
    for box, piece in pieces(stored, blocking, dims):
        # Cutting an axis into several never needs a copy, so this writes into `array`.
        array[box].reshape(piece.shape)[...] = piece
    return array


def pieces(stored: Any, blocking: Blocking, dims: Sequence[int]) -> Iterator[tuple[Box, Any]]:
    """Views that cover all but the padding, each with the box of logical indices that it holds."""
    split, digits = _in_logical_order(stored, blocking, dims), blocking.digits(dims)
    units = [[digit.unit for digit in digits if digit.axis == axis] for axis in range(len(dims))]
    for runs in itertools.product(*map(_runs, dims, units)):
        coordinates = (part for _, parts in runs for part in parts)
        yield tuple(indices for indices, _ in runs), split[tuple(coordinates)]


def _runs(dim: int, units: Sequence[int]) -> Iterator[tuple[slice, Box]]:
    """`range(dim)` as whole blocks of each size in turn: their indices, and their digits."""
    start = 0
    leading: list[slice] = []
    for position, unit in enumerate(units, 1):
        if count := (dim - start) // unit:
            trailing = [slice(None)] * (len(units) - position)
            yield slice(start, start + count * unit), (*leading, slice(count), *trailing)
        start += count * unit
        leading.append(slice(count, count + 1))


def _in_logical_order(stored: Any, blocking: Blocking, dims: Sequence[int]) -> Any:
    digits = blocking.digits(dims)
    # The sort is stable, so each axis keeps its most significant digit first.
    order = sorted(range(len(digits)), key=lambda position: digits[position].axis)
    return stored.reshape(blocking.stored_dims(dims)).transpose(order)
