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
    """Counts of the finite values in equal bins from `low` to `high`, their least and greatest."""
    counts = xp.zeros(bins + 2, xp.int64)
    factor = 2.0 ** -scale_for(max(-low, high))
    for chunk in chunks(xp, array):
        if isinstance(low, int):
            # In unsigned arithmetic, which is exact for any two integers.
            position = (chunk.astype(xp.uint64) - xp.uint64(low % 2**64)).astype(xp.float64)
            position *= bins / (high - low)
        else:
            position = chunk.astype(xp.float64)
            if factor != 1:
                position *= factor
            position -= low * factor
            position *= bins / (high * factor - low * factor)
            position[~xp.isfinite(chunk)] = bins + 1
        counts += xp.bincount(position.astype(xp.intp), minlength=bins + 2)
    *inside, last, at_high, _ = counts.tolist()
    return [*inside, last + at_high]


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
    rows = max(_SLAB // max(array.size // len(array), 1) // block[0], 1) * block[0]
    parts = []
    for start in range(0, len(array), rows):
        least = most = real_values(xp, array[start : start + rows])
        for axis, size in enumerate(block):
            least, most = _pool(xp, least, axis, size, xp.min), _pool(xp, most, axis, size, xp.max)
        least, most = least.astype(xp.float64), most.astype(xp.float64)
        parts.append(xp.where(-least > most, least, most))
    return _on_host(xp, xp.concatenate(parts))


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
    parts = [reduce(whole.reshape(*before, length // size, size, *after), axis=axis + 1)]
    if length % size:
        parts.append(reduce(rest, axis=axis, keepdims=True))
    return xp.concatenate(parts, axis)
