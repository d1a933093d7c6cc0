"""Sliding windows over the last axes of an array, as convolutions and pools use them."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from pten_kernels.arrays import Array, ArrayModule

Dims = tuple[int, ...]


class Window(NamedTuple):
    """Each field has an entry for each spatial axis. `pads` holds (before, after) pairs."""

    sizes: Dims
    strides: Dims
    pads: tuple[tuple[int, int], ...]
    dilations: Dims

    @property
    def extents(self) -> Dims:
        return tuple(
            [(size - 1) * gap + 1 for size, gap in zip(self.sizes, self.dilations, strict=True)]
        )

    def counts(self, dims: Sequence[int], *, ceil: bool = False) -> Dims:
        """How many windows fit along each axis; -1 where its dim is unknown."""
        return _counts(self, tuple(dims), ceil)


@functools.lru_cache(maxsize=1024)
def _counts(window: Window, dims: Dims, ceil: bool) -> Dims:
    counts = []
    for dim, extent, stride, pad in zip(
        dims, window.extents, window.strides, window.pads, strict=True
    ):
        room = dim + sum(pad) - extent + (stride - 1 if ceil else 0)
        if dim >= 0 and room < 0:
            raise ValueError(f"a window of {extent} does not fit a dim of {dim} padded by {pad}")
        counts.append(-1 if dim < 0 else room // stride + 1)
    return tuple(counts)


def padded(
    xp: ArrayModule, x: Array, pads: Sequence[tuple[int, int]], value: Any = 0, *, first: int = 2
) -> Array:
    """`x` with `value` around the axes from `first` on. It is `x` itself if there is no padding."""
    if not any(map(any, pads)):
        return x
    shape, inside = list(x.shape), [slice(None)] * x.ndim
    for axis, (before, after) in enumerate(pads, first):
        shape[axis] += before + after
        inside[axis] = slice(before, before + x.shape[axis])
    out = xp.full(tuple(shape), value, x.dtype)
    out[tuple(inside)] = x
    return out


def gathered(xp: ArrayModule, x: Array, window: Window, counts: Dims, *, first: int = 2) -> Array:
    """A view of a padded `x` with axes (*window's, *positions) in place of its spatial ones."""
    last = first + len(counts)
    steps = x.strides[first:last]
    within = [step * gap for step, gap in zip(steps, window.dilations, strict=True)]
    between = [step * stride for step, stride in zip(steps, window.strides, strict=True)]
    shape = (*x.shape[:first], *window.sizes, *counts, *x.shape[last:])
    strides = (*x.strides[:first], *within, *between, *x.strides[last:])
    return xp.lib.stride_tricks.as_strided(x, shape, strides)


def overlap_added(xp: ArrayModule, patches: Array, window: Window, dims: Dims) -> Array:
    """The transpose of gathering: [N, C, *window's, *positions] summed into [N, C, *dims]."""
    counts = patches.shape[2 + len(dims) :]
    reaches = zip(counts, window.strides, window.extents, window.pads, dims, strict=True)
    room = [max((n - 1) * stride + extent, pad[0] + dim) for n, stride, extent, pad, dim in reaches]
    out = xp.zeros((*patches.shape[:2], *room), patches.dtype)
    targets = gathered(xp, out, window, counts)
    for tap in itertools.product(*map(range, window.sizes)):
        targets[:, :, *tap] += patches[:, :, *tap]
    inside = [slice(pad[0], pad[0] + dim) for pad, dim in zip(window.pads, dims, strict=True)]
    return xp.ascontiguousarray(out[:, :, *inside])
