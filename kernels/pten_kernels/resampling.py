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
    # For one pixel of an image, Paddle reads the first; for one of a line or a volume, the middle.
    if count == 1 and (corners or method in ("bilinear", "bicubic")):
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
        weights = {k: _cubic(np.abs(t - k), -0.75) for k in range(-1, 3)}
    else:
        weights = {0: 1 - t, 1: t}
    return [(np.clip(below.astype(np.intp) + k, 0, size - 1), w) for k, w in weights.items()]


def smoothing_taps(
    method: str, size: int, count: int, scale: float, corners: bool, centres: bool, real: type
) -> Taps:
    """`resize_taps` with a filter that widens as the image shrinks, so that nothing aliases."""
    ratio = (size - 1) / max(1, count - 1) if corners else 1 / scale if scale else size / count
    width = max(ratio, 1)
    reach = width * (2 if method == "bicubic" else 1)
    middles = ratio * (np.arange(count) + 0.5)
    indices = (
        np.floor(middles - reach + 0.5).astype(np.intp) + np.arange(int(2 * reach) + 2)[:, None]
    )
    distances = np.abs(indices + 0.5 - middles) / width
    weights = _cubic(distances, -0.5) if method == "bicubic" else np.maximum(0, 1 - distances)
    weights *= (indices >= 0) & (indices < size)
    weights = (weights / weights.sum(0)).astype(real)
    return list(zip(indices.clip(0, size - 1), weights, strict=True))


def _cubic(t: Array, a: float) -> Array:
    """Keys's kernel, at distance `t`."""
    inner, outer = ((a + 2) * t - (a + 3)) * t * t + 1, a * (((t - 5) * t + 8) * t - 4)
    return np.where(t <= 1, inner, np.where(t < 2, outer, 0))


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
        share = weight[..., None].astype(x.dtype)
        total += xp.where(share != 0, last[image, *index] * share, 0)  # No NaN from outside.
    return xp.moveaxis(total, -1, 1)
