"""Blocked memory layouts, and moving arrays into and out of them."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple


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
    padded_dims = blocking.padded_dims(array.shape)
    if padded_dims != array.shape:
        padded = xp.zeros(padded_dims, array.dtype)
        padded[tuple(map(slice, array.shape))] = array
        array = padded
    digits = blocking.digits(padded_dims)
    logical = _in_logical_order(digits)
    split = array.reshape([digits[position].size for position in logical])
    return split.transpose([logical.index(position) for position in range(len(digits))]).copy("C")


def unpack(stored: Any, blocking: Blocking, dims: Sequence[int]) -> Any:
    """The logical array, without padding. It is a view of `stored` if there are no blocks."""
    split = stored.reshape(blocking.stored_dims(dims))
    split = split.transpose(_in_logical_order(blocking.digits(dims)))
    if not blocking.blocks:
        return split
    return split.copy("C").reshape(blocking.padded_dims(dims))[tuple(map(slice, dims))]


def _in_logical_order(digits: Sequence[Digit]) -> list[int]:
    # The sort is stable, so each axis keeps its most significant digit first.
    return sorted(range(len(digits)), key=lambda position: digits[position].axis)
