"""Small descriptions of a large array, to draw from. Each reads every element, on its device."""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pten_kernels.statistics import scale_for
from pten_kernels.statistics_slabs import chunks, memory_order, real_values, slabs

SLAB = 1 << 20


@np.errstate(all="ignore")
def histogram(xp: Any, parts: Iterable[Any], low: float, high: float, bins: int) -> list[int]:
    """Counts of the finite values in equal bins; those beyond `low` or `high` go in the end ones.

    Where the ends are integers, each bin holds equally many integers, so there may be fewer bins.
    """
    if isinstance(low, int):
        width = (int(high) - low) // bins + 1
        bins = (int(high) - low) // width + 1
    counts = xp.zeros(bins + 1, xp.int64)
    factor = 2.0 ** -scale_for(max(-low, high))
    for chunk in chunks(xp, parts):
        if isinstance(low, int):
            # In unsigned arithmetic, which is exact for any two integers.
            position = xp.clip(chunk, low, high).astype(xp.uint64) - xp.uint64(low % 2**64)
            position //= xp.uint64(width)
        else:
            position = chunk.astype(xp.float64)
            if factor != 1:
                position *= factor
            position -= low * factor
            position *= bins / (high * factor - low * factor)
            xp.clip(position, 0, bins - 1, out=position)
            position[~xp.isfinite(chunk)] = bins
        counts += xp.bincount(position.astype(xp.intp), minlength=bins + 1)
    return list(counts[:bins].tolist())


def first_matches(xp: Any, array: Any, value: float, limit: int) -> list[tuple[int, ...]]:
    """The first `limit` indices at which `array` is `value`, which may be NaN."""
    found: list[tuple[int, ...]] = []
    start = 0
    for slab in slabs(array, SLAB):
        values = real_values(xp, slab)
        matches = xp.flatnonzero(xp.isnan(values) if math.isnan(value) else values == value)
        for flat in matches[: limit - len(found)].tolist():
            found.append(tuple(map(int, np.unravel_index(start + flat, array.shape))))
        if len(found) == limit:
            break
        start += slab.size
    return found


@np.errstate(all="ignore")
def extremes(xp: Any, array: Any, block: Sequence[int]) -> NDArray[np.float64]:
    """For each block, its NaN if it has one, or else its value furthest from zero."""

    def pool(slab: Any, block: Sequence[int]) -> Any:
        least = most = real_values(xp, slab)
        for axis, size in enumerate(block):
            least = _pool(xp, least, axis, size, _reducer(xp, xp.min, xp.minimum))
            most = _pool(xp, most, axis, size, _reducer(xp, xp.max, xp.maximum))
        least, most = least.astype(xp.float64), most.astype(xp.float64)
        return xp.where(-least > most, least, most)

    return _pooled(xp, array, block, pool)


@np.errstate(all="ignore")
def means(xp: Any, array: Any, block: Sequence[int]) -> NDArray[np.float64]:
    """For each block, its mean, which is not finite if one of its values is not."""

    def pool(slab: Any, block: Sequence[int]) -> Any:
        slab = real_values(xp, slab)
        for axis, size in enumerate(block):
            slab = _pool(xp, slab, axis, size, functools.partial(xp.sum, dtype=xp.float64))
        return slab.astype(xp.float64)

    edges = (np.r_[:dim:size, dim] for dim, size in zip(array.shape, block, strict=True))
    sizes = functools.reduce(np.multiply.outer, map(np.diff, edges))
    return np.asarray(_pooled(xp, array, block, pool) / sizes)


def _pooled(
    xp: Any, array: Any, block: Sequence[int], pool: Callable[[Any, Sequence[int]], Any]
) -> NDArray[np.float64]:
    """`pool(array, block)` on the host, worked out a slab at a time and in memory order."""

    def in_slabs(array: Any, block: Sequence[int]) -> Any:
        if array.size <= SLAB:
            return pool(array, block)
        if len(array) == 1:
            return in_slabs(array[0], block[1:])[None]
        step = max(SLAB * len(array) // array.size, 1)
        if block[0] < len(array):
            step = max(step // block[0], 1) * block[0]
        starts = range(0, len(array), step)
        joined = xp.concatenate([in_slabs(array[at : at + step], block) for at in starts])
        return joined if block[0] < len(array) else pool(joined, (len(joined),))

    order = memory_order(array)
    pooled = in_slabs(array.transpose(order), [block[axis] for axis in order])
    return np.asarray(pooled if xp is np else pooled.get()).transpose(np.argsort(order))


def _reducer(xp: Any, along_axis: Any, pairwise: Any) -> Any:
    def reduce(array: Any, axis: int) -> Any:
        # NumPy starts a loop for each innermost run, which is slow where those are very short.
        if array.shape[axis] <= 16:
            return functools.reduce(pairwise, xp.moveaxis(array, axis, 0))
        if array.shape[-1] <= 16 and axis < array.ndim - 1:
            return along_axis(xp.ascontiguousarray(xp.moveaxis(array, axis, -1)), axis=-1)
        return along_axis(array, axis=axis)

    return reduce


def _pool(xp: Any, array: Any, axis: int, size: int, reduce: Any) -> Any:
    if size == 1:
        return array
    before, length, after = array.shape[:axis], array.shape[axis], array.shape[axis + 1 :]
    whole, rest = xp.split(array, [length - length % size], axis)
    blocks = whole.reshape(*before, length // size, size, *after)
    parts = [reduce(blocks, axis=axis + 1)] if length >= size else []
    if length % size:
        parts.append(xp.expand_dims(reduce(rest, axis=axis), axis))
    return xp.concatenate(parts, axis)
