"""Reading a large array a little at a time, on either backend."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

CHUNK = 1 << 16
"""On the CPU, so many values and their float64 copies stay in the cache."""
_DEVICE_CHUNK = 1 << 24


@np.errstate(invalid="ignore")
def real_values(xp: Any, array: Any) -> Any:
    """`array` in a real dtype that is fast to compute in; complex numbers become magnitudes."""
    if array.dtype.kind == "c":
        wide = array.astype(xp.complex128)
        largest = np.finfo(np.float64).max
        magnitude = xp.where(xp.isinf(wide), xp.inf, xp.minimum(xp.abs(wide), largest))
        return xp.where(xp.isnan(wide), xp.nan, magnitude)
    if array.dtype.kind == "b":
        return array.astype(xp.uint8)
    if array.dtype.kind in "iu" or array.dtype.itemsize >= 4:
        return array
    return array.astype(xp.float32)


def memory_order(array: Any) -> list[int]:
    """The axes, from the widest step through memory to the narrowest."""
    return sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis]))


def slabs(array: Any, limit: int, whole_axes: int = 0) -> Iterator[Any]:
    """Consecutive views of at most `limit` elements, unless the last `whole_axes` hold more."""
    if array.size <= limit or array.ndim == whole_axes:
        yield array
    elif (row := math.prod(array.shape[1:])) > limit:
        for part in array:
            yield from slabs(part, limit, whole_axes)
    else:
        step = limit // row
        yield from (array[start : start + step] for start in range(0, len(array), step))


def chunks(xp: Any, parts: Any) -> Iterator[Any]:
    """The elements of some arrays, as flat runs of real values."""
    for part in parts:
        for slab in slabs(part, CHUNK if xp is np else _DEVICE_CHUNK):
            yield real_values(xp, slab.ravel())
