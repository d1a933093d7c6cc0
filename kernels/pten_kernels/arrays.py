"""What all kernels share: precision, index checks, and the few places where backends differ."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""A NumPy or a CuPy array."""
ArrayModule: TypeAlias = Any
"""`numpy` or `cupy`."""

_FLOAT32 = np.dtype(np.float32)


def is_narrow(dtype: np.dtype[Any]) -> bool:
    """Whether it is a float of fewer than 32 bits."""
    return dtype.itemsize < 4 and dtype.kind not in "biu"


def in_float32(kernel: Callable[..., Any], rounded: int = 2) -> Callable[..., Any]:
    """Make `kernel` compute narrow floats in float32, and round its first `rounded` results back.

    Long sums overflow float16, BLAS has no such types, and CuPy has few functions of bfloat16.
    """

    @functools.wraps(kernel)
    def run(xp: ArrayModule, x: Array, *operands: Any, **attrs: Any) -> Any:
        if not is_narrow(x.dtype):
            return kernel(xp, x, *operands, **attrs)
        results = kernel(xp, widened(x), *map(widened, operands), **attrs)
        if not isinstance(results, tuple):
            return _narrowed(results, x.dtype)
        return *(_narrowed(each, x.dtype) for each in results[:rounded]), *results[rounded:]

    return run


def _narrowed(x: Array | None, dtype: np.dtype[Any]) -> Array | None:
    return x.astype(dtype) if x is not None and x.dtype == _FLOAT32 else x


def widened(x: Any) -> Any:
    if isinstance(x, list):
        return [widened(member) for member in x]
    return x.astype(_FLOAT32) if hasattr(x, "dtype") and is_narrow(x.dtype) else x


def converted(xp: ArrayModule, x: Array, dtype: Any) -> Array:
    """`x.astype(dtype)`. A float that no integer can hold gives what it gives on x86."""
    target = np.dtype(dtype)
    if x.dtype.kind == "c" and target.kind not in "bc":
        x = x.real
    if target.kind not in "iu" or x.dtype.kind in "biu":
        return x.astype(target)
    x, through = widened(x), np.iinfo(np.int32 if np.can_cast(target, np.int32) else np.int64)
    if target == np.uint64:
        return x.astype(target)
    fits = xp.abs(x) < -float(through.min)
    return xp.where(fits, x.astype(through.dtype), through.min).astype(target, copy=False)


def checked_indices(
    xp: ArrayModule, indices: Array, size: int, *, negative: bool = True, what: str = "index"
) -> Array:
    """`indices` counted from the front. CuPy would wrap a bad one round in silence."""
    if indices.dtype.kind not in "iu":
        raise ValueError(f"indices must be integers, not {indices.dtype}")
    low, high = (int(indices.min()), int(indices.max())) if indices.size else (0, -1)
    if high >= size or low < (-size if negative else 0):
        bad = high if high >= size else low
        raise ValueError(f"{what} {bad} is out of range for an axis of size {size}")
    indices = indices.astype(np.int64, copy=False)
    return xp.where(indices < 0, indices + size, indices) if low < 0 else indices


def along(axis: int, index: Any) -> tuple[Any, ...]:
    """The index that applies `index` to one axis, which must not be negative."""
    return (*[slice(None)] * axis, index, ...)


def spread(vector: Array, axis: int, ndim: int) -> Array:
    """`vector`, shaped to broadcast along `axis` of an array of `ndim` dims."""
    return vector.reshape((vector.size,) + (1,) * (ndim - 1 - axis % ndim))


def lowest(dtype: np.dtype[Any]) -> Any:
    return np.iinfo(dtype).min if dtype.kind in "iu" else -np.inf


def to_host(x: Array) -> Array:
    return x if isinstance(x, np.ndarray | np.generic) else x.get()
