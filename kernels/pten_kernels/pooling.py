"""Pools over [N, C, *spatial] arrays. A box's maximum or sum is taken one axis at a time."""

import functools
import itertools
import math
from collections.abc import Callable

import numpy as np

from pten_kernels.arrays import Array, ArrayModule, along, in_float32, spread
from pten_kernels.windows import Dims, Window, padded

Spans = list[tuple[int, int]]
"""The start and the end of each window along one axis. They may reach into the padding."""


def sliding_spans(window: Window, counts: Dims) -> list[Spans]:
    return [
        [(at * stride - pad[0], at * stride - pad[0] + size) for at in range(count)]
        for count, size, stride, pad in zip(counts, *window[:3], strict=True)
    ]


def adaptive_spans(dims: Dims, counts: Dims) -> list[Spans]:
    return [
        [(at * dim // count, -(-(at + 1) * dim // count)) for at in range(count)]
        for dim, count in zip(dims, counts, strict=True)
    ]


def fractional_spans(dim: int, count: int, size: int, u: float) -> Spans:
    """Windows that start a pseudo-random step apart. With `size` 0, each reaches to the next."""
    step, shift = np.float32((dim - size) / max(1, count - bool(size))), np.float32(u)
    if not size:
        base = dim // count
        shift *= min((base + 2) / step - 1, (dim + 1 - base) / step - (count - 1))
    starts = [int((at + shift) * step) - int(shift * step) for at in range(count + 1)]
    return [(start, start + size if size else end) for start, end in itertools.pairwise(starts)]


@in_float32
def max_pool(xp: ArrayModule, x: Array, spans: list[Spans]) -> Array:
    # A window of padding alone gives Paddle's finite floor, which later ops do not turn to NaN.
    floor = float(np.finfo(np.float32).min)
    return _pooled(xp, x, spans, xp.maximum, xp.max, floor)


@in_float32
def sum_pool(xp: ArrayModule, x: Array, spans: list[Spans]) -> Array:
    return _pooled(xp, x, spans, xp.add, xp.sum, 0)


@in_float32
def average_pool(xp: ArrayModule, x: Array, spans: list[Spans], margins: Dims) -> Array:
    """Along each axis, `margins` elements of padding on either side count towards the divisor."""
    if _is_global(x, spans):
        return sum_pool(xp, x, spans) / math.prod(x.shape[2:])
    divisor = np.ones((), x.dtype)
    for axis, (windows, margin) in enumerate(zip(spans, margins, strict=True), 2):
        sizes = [min(end, x.shape[axis] + margin) - max(start, -margin) for start, end in windows]
        divisor = divisor * spread(np.array(sizes, x.dtype), axis, x.ndim)
    return sum_pool(xp, x, spans) / xp.asarray(divisor)


def _is_global(x: Array, spans: list[Spans]) -> bool:
    return spans == [[(0, dim)] for dim in x.shape[2:]]


def _pooled(
    xp: ArrayModule,
    x: Array,
    spans: list[Spans],
    combine: Callable[..., Array],
    reduce: Callable[..., Array],
    neutral: float,
) -> Array:
    if _is_global(x, spans):
        flat = x.reshape(*x.shape[:2], math.prod(x.shape[2:]))
        return reduce(flat, axis=2).reshape(x.shape[:2] + (1,) * len(spans))
    for axis, windows in enumerate(spans, 2):
        before, after = -windows[0][0], max(0, windows[-1][1] - x.shape[axis])
        x = padded(xp, x, [(before, after)], neutral, first=axis)
        sizes = {end - start for start, end in windows}
        steps = {b[0] - a[0] for a, b in itertools.pairwise(windows)} or {1}
        if len(sizes) == len(steps) == 1 and 0 not in steps:
            step, last = steps.pop(), windows[-1][0] + before
            taps = [slice(tap, tap + last + 1, step) for tap in range(sizes.pop())]
            x = functools.reduce(combine, [x[along(axis, tap)] for tap in taps])
        else:
            pieces = [x[along(axis, slice(start, end))] for start, end in windows]
            x = xp.stack([reduce(piece, axis=axis) for piece in pieces], axis)
    return x


@in_float32
def max_pool_with_index(xp: ArrayModule, x: Array, spans: list[Spans]) -> tuple[Array, Array]:
    """Also the flat spatial position of each window's first maximum."""
    dims = x.shape[2:]
    bounds = [np.clip(windows, 0, dim) for windows, dim in zip(spans, dims, strict=True)]
    flat = x.reshape(*x.shape[:2], math.prod(dims))
    best = where = None
    for tap in itertools.product(*(range((b[:, 1] - b[:, 0]).max()) for b in bounds)):
        # Past a short window's end its last element repeats, which never wins again.
        at = [np.minimum(b[:, 0] + step, b[:, 1] - 1) for b, step in zip(bounds, tap, strict=True)]
        position = xp.asarray(np.ravel_multi_index(np.ix_(*at), dims))
        value = flat[:, :, position]
        if best is None:
            best, where = value, xp.broadcast_to(position, value.shape)
        else:
            wins = (value > best) | ((value != value) & (best == best))
            best, where = xp.where(wins, value, best), xp.where(wins, position, where)
    return best, xp.asarray(where).astype(np.int32)
