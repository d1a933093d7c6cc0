"""Small descriptions of a large array, to draw from. Each reads every element, on its device."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pten_kernels.statistics import chunks, real_values, scale_for

_SLAB = 1 << 20


@np.errstate(all="ignore")
def histogram(xp: Any, array: Any, low: float, high: float, bins: int) -> list[int]:
    """Counts of the finite values in equal bins; those beyond `low` or `high` go in the end ones.

    Where the ends are integers, each bin holds equally many integers, so there may be fewer bins.
    """
    if isinstance(low, int):
        width = (int(high) - low) // bins + 1
        bins = (int(high) - low) // width + 1
    counts = xp.zeros(bins + 1, xp.int64)
    factor = 2.0 ** -scale_for(max(-low, high))
    for chunk in chunks(xp, array):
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
    for start, slab in _slabs(array):
        values = real_values(xp, slab)
        matches = xp.flatnonzero(xp.isnan(values) if math.isnan(value) else values == value)
        for flat in matches[: limit - len(found)].tolist():
            found.append(tuple(map(int, np.unravel_index(start + flat, array.shape))))
        if len(found) == limit:
            break
    return found


def _slabs(array: Any, start: int = 0) -> Any:
    """Views of bounded size in logical order, each with the flat index of its first element."""
    if array.size <= _SLAB:
        yield start, array
        return
    row = array.size // len(array)
    step = max(_SLAB // row, 1)
    for at in range(0, len(array), step):
        yield from _slabs(array[at : at + step] if row <= _SLAB else array[at], start + at * row)


@np.errstate(all="ignore")
def extremes(xp: Any, array: Any, block: Sequence[int]) -> NDArray[np.float64]:
    """For each block, its NaN if it has one, or else its value furthest from zero."""
    row = array.size // len(array)
    if block[0] == 1 and row > _SLAB:
        return np.stack([extremes(xp, part, block[1:]) for part in array])
    rows, parts = max(_SLAB // row // block[0], 1) * block[0], []
    for start in range(0, len(array), rows):
        least = most = real_values(xp, array[start : start + rows])
        for axis, size in enumerate(block):
            least = _pool(xp, least, axis, size, _reducer(xp, xp.min, xp.minimum))
            most = _pool(xp, most, axis, size, _reducer(xp, xp.max, xp.maximum))
        least, most = least.astype(xp.float64), most.astype(xp.float64)
        parts.append(xp.where(-least > most, least, most))
    return _on_host(xp, xp.concatenate(parts))


def _reducer(xp: Any, along_axis: Any, pairwise: Any) -> Any:
    def reduce(array: Any, axis: int) -> Any:
        # NumPy starts a loop for each innermost run, which is slow where those are very short.
        if array.shape[axis] <= 16:
            return functools.reduce(pairwise, xp.moveaxis(array, axis, 0))
        if array.shape[-1] <= 16 and axis < array.ndim - 1:
            return along_axis(xp.ascontiguousarray(xp.moveaxis(array, axis, -1)), axis=-1)
        return along_axis(array, axis=axis)

    return reduce


@np.errstate(all="ignore")
def means(xp: Any, array: Any, block: Sequence[int]) -> NDArray[np.float64]:
    """For each block, its mean, which is not finite if one of its values is not."""
    array = real_values(xp, array)
    for axis, size in enumerate(block):
        array = _pool(xp, array, axis, size, functools.partial(xp.mean, dtype=xp.float64))
    return _on_host(xp, array.astype(xp.float64))


def _on_host(xp: Any, array: Any) -> NDArray[Any]:
    return np.asarray(array if xp is np else array.get())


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
