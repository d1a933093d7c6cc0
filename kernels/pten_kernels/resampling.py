"""Reading images between their pixels: resizing, and sampling at given points."""

import itertools
from collections.abc import Sequence

import numpy as np

from pten_kernels.arrays import Array, ArrayModule, in_float32, spread

Taps = list[tuple[Array, Array | None]]
"""Along one axis: for each tap, the index that each output reads, and its weight."""


def resize_taps(
    method: str, size: int, count: int, scale: float, corners: bool, centres: bool, real: type
) -> Taps:
    """`corners` lines up the end pixels' centres; else `centres` lines up the images' edges.

    Positions are worked out in `real`, as Paddle does, so that "nearest" rounds alike.
    """
    if count == 1:  # Paddle reads the first pixel here, not the middle one.
        ratio = real(0)
    elif corners:
        ratio = real(size - 1) / real(count - 1)
    else:
        ratio = real(1 / scale) if scale > 0 else real(size) / real(count)
    at: Array = np.arange(count, dtype=real)
    if method == "nearest":
        return [
            (np.minimum((ratio * at + (0.5 if corners else 0)).astype(np.intp), size - 1), None)
        ]
    source = ratio * (at + 0.5) - 0.5 if centres and not corners else ratio * at
    source = source if method == "bicubic" else np.maximum(source, 0)
    below = np.floor(source)
    t = source - below
    if method == "bicubic":
        weights = {-1: _outer(t + 1), 0: _inner(t), 1: _inner(1 - t), 2: _outer(2 - t)}
    else:
        weights = {0: 1 - t, 1: t}
    return [(np.clip(below.astype(np.intp) + k, 0, size - 1), w) for k, w in weights.items()]


# The two pieces of Keys's cubic kernel, with a = -0.75.
def _inner(t: Array) -> Array:
    return (1.25 * t - 2.25) * t * t + 1


def _outer(t: Array) -> Array:
    return ((-0.75 * t + 3.75) * t - 6) * t + 3


@in_float32
def resize(xp: ArrayModule, x: Array, taps: Sequence[Taps], first: int) -> Array:
    """Apply each axis's taps, to the axes from `first` on."""
    dtype = x.dtype
    for axis, along_axis in reversed(list(enumerate(taps, first))):
        total = None
        for index, weight in along_axis:
            term = xp.take(x, xp.asarray(index), axis)
            if weight is not None:
                term = term * spread(xp.asarray(weight), axis, x.ndim)
            total = term if total is None else total + term
        x = total
    return x.astype(dtype, copy=False)


def sample(xp: ArrayModule, x: Array, points: Sequence[Array], *, nearest: bool = False) -> Array:
    """[N, C, *dims] read at `points`, an [N, ...] array of positions for each spatial axis.

    The result is [N, C, ...]. Everything outside the image is 0.
    """
    last = xp.moveaxis(x, 1, -1)
    image = spread(xp.arange(len(x)), 0, points[0].ndim)
    bases = [xp.rint(point) if nearest else xp.floor(point) for point in points]
    total = xp.zeros((*points[0].shape, x.shape[1]), x.dtype)
    for corner in itertools.product([0] if nearest else [0, 1], repeat=len(points)):
        weight, index = xp.ones((), x.dtype), []
        for point, base, step, size in zip(points, bases, corner, x.shape[2:], strict=True):
            at = base + step
            inside = (at >= 0) & (at < size)
            weight = weight * xp.where(inside, 1 if nearest else 1 - xp.abs(point - at), 0)
            index.append(xp.where(inside, at, 0).astype(np.int64))
        total += last[image, *index] * weight[..., None].astype(x.dtype)
    return xp.moveaxis(total, -1, 1)
