"""From a logical index to the byte that holds it, and back, in any format."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pten_repl.ir.diagnostics import PtenError, counted
from pten_repl.tensors.errors import BadIndexError
from pten_repl.tensors.formats import StorageFormat
from pten_repl.tensors.meta import DenseTensorMeta, Dims, as_dims, contiguous_strides


class StoredAxis(NamedTuple):
    """Its coordinate is `index[axis] // unit % size`, and one step is `stride` elements."""

    axis: int
    unit: int
    size: int
    stride: int

    def coordinate(self, index: Sequence[int]) -> int:
        return index[self.axis] // self.unit % self.size


@dataclass(frozen=True)
class Address:
    index: Dims
    element: int
    """How many elements after the tensor's first it lies."""
    byte: int
    """Counted from the start of the allocation."""


class Addressing:
    def __init__(self, meta: DenseTensorMeta, format: StorageFormat | None = None) -> None:
        if meta.dtype is None or not meta.valid() or meta.numel < 0:
            reason = meta.why_invalid() or "a dim is unknown"
            raise PtenError(f"this tensor's elements have no addresses: {reason}")
        self.dims, self.offset, self.itemsize = meta.dims, meta.offset, meta.dtype.itemsize
        if format is None:
            digits, strides = [(axis, 1, dim) for axis, dim in enumerate(meta.dims)], meta.strides
        else:
            digits = list(format.blocking.digits(meta.dims))
            strides = contiguous_strides([size for _, _, size in digits])
        self.axes = [StoredAxis(*digit, step) for digit, step in zip(digits, strides, strict=True)]
        moving = (axis for axis in self.axes if axis.size > 1 and axis.stride)
        self.nested = sorted(moving, key=lambda axis: -abs(axis.stride))
        """The axes that move through memory, widest step first."""
        self.lowest = sum((axis.size - 1) * min(axis.stride, 0) for axis in self.nested)
        """The element that comes first in memory; not 0 where a stride is negative."""

    def locate(self, index: int | Sequence[int]) -> Address:
        given = as_dims([index] if isinstance(index, int | np.integer) else index, "an index")
        if len(given) != len(self.dims):
            numbers = counted(len(self.dims), "number")
            raise BadIndexError(f"shape {list(self.dims)} takes {numbers}, not {list(given)}")
        for axis, (at, dim) in enumerate(zip(given, self.dims, strict=True)):
            if not -dim <= at < dim:
                raise BadIndexError(f"index {at} is outside axis {axis} of {list(self.dims)}")
        given = tuple(at % dim for at, dim in zip(given, self.dims, strict=True))
        element = sum(axis.coordinate(given) * axis.stride for axis in self.axes)
        return Address(given, element, self.byte_of(element))

    def byte_of(self, element: int) -> int:
        return self.offset + element * self.itemsize

    def index_of(self, element: int) -> Dims | None:
        """An index stored there, which is outside `dims` for padding; None for a gap."""
        steps = None if 0 in self.dims else _decompose(element - self.lowest, self.nested)
        if steps is None:
            return None
        index = [0] * len(self.dims)
        for axis, step in zip(self.nested, steps, strict=True):
            index[axis.axis] += axis.unit * (step if axis.stride > 0 else axis.size - 1 - step)
        return tuple(index)

    def is_padding(self, index: Dims) -> bool:
        return any(at >= dim for at, dim in zip(index, self.dims, strict=True))


def _decompose(distance: int, axes: Sequence[StoredAxis]) -> list[int] | None:
    """Steps along each axis that cover `distance`. Only overlapping views leave any choice."""
    if not axes:
        return None if distance else []
    if distance % math.gcd(*(axis.stride for axis in axes)):
        return None
    stride, rest = abs(axes[0].stride), axes[1:]
    beyond_reach = distance - sum((axis.size - 1) * abs(axis.stride) for axis in rest)
    fewest, most = max(-(-beyond_reach // stride), 0), min(distance // stride, axes[0].size - 1)
    for step in range(fewest, most + 1):
        if (steps := _decompose(distance - step * stride, rest)) is not None:
            return [step, *steps]
    return None
