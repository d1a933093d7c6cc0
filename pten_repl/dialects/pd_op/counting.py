"""Ops that count elements, or find the distinct ones."""

from typing import Any, Literal

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, to_host, widened

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import DTypeName, Ints, Long
from pten_repl.dialects.pd_op.operands import Scalar
from pten_repl.dialects.pd_op.samples import between, case, given, ints
from pten_repl.dialects.pd_op.sequences import pool_runs
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    axis_of,
    check_size,
    like,
    replaced,
    require,
    require_indices,
    require_rank,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.meta import UNKNOWN, Dims

_TIES = ints(0, 3, 2, 7)


def _distinct(x: Tensor, axis: Ints, dtype: str, count: int) -> tuple[Meta, ...]:
    out = like(x, replaced(x.shape, axis[0], UNKNOWN) if axis else [UNKNOWN])
    return out, *[Meta(dtype, [UNKNOWN])] * count


_ALL_ASKED: dict[str, Any] = {"return_inverse": True, "return_counts": True}


@pd_op.op(
    Pure,
    results=["out", "indices", "inverse", "counts"],
    samples=[case(_TIES, return_index=True, **_ALL_ASKED), case(_TIES, axis=[1], dtype="int32")],
)
def unique(
    x: Tensor,
    *,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Ints = (),
    dtype: DTypeName = "int64",
    is_sorted: bool = True,
) -> tuple[Meta, Meta, Meta, Meta]:
    """The distinct elements, or slices along an axis, sorted or else as they first come.

    On request also where each first is, which of them each element is, and how often each comes.
    """
    out, indices, inverse, counts = _distinct(x, axis, dtype, 3)
    return out, indices, inverse, counts


@unique.kernel
def _(xp: ArrayModule, x: Array, *, axis: Dims, dtype: str, is_sorted: bool, **asked: bool) -> Any:
    at = axis[0] if axis else 0
    items = to_host(x if axis else x.ravel())
    _, first, inverse, counts = np.unique(widened(items), True, True, True, at)
    if not is_sorted:
        order = first.argsort()
        first, inverse, counts = first[order], order.argsort()[inverse], counts[order]
    sides = {"return_index": first, "return_inverse": inverse.ravel(), "return_counts": counts}
    return xp.asarray(items.take(first, at)), *_asked(xp, sides, asked, dtype)


def _asked(xp: ArrayModule, sides: dict[str, Array], asked: dict[str, bool], dtype: str) -> Any:
    return [xp.asarray(side, dtype) if asked[name] else None for name, side in sides.items()]


@pd_op.op(
    Pure,
    results=["out", "index", "counts"],
    samples=[case(_TIES, **_ALL_ASKED), case(given([[1, 2], [1, 2], [0, 2]]), axis=[0])],
)
def unique_consecutive(
    x: Tensor,
    *,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Ints = (),
    dtype: DTypeName = "int64",
) -> tuple[Meta, Meta, Meta]:
    """One element, or slice along an axis, for each run of equal ones."""
    out, index, counts = _distinct(x, axis, dtype, 2)
    return out, index, counts


@unique_consecutive.kernel
def _(xp: ArrayModule, x: Array, *, axis: Dims, dtype: str, **asked: bool) -> Any:
    at = axis_of(axis[0], x.ndim) if axis else 0
    items = to_host(x if axis else x.ravel())
    is_start = (items != np.roll(items, 1, at)).any(replaced(range(items.ndim), at))
    is_start[:1] = True
    starts = np.flatnonzero(is_start)
    counts = np.diff(starts, append=len(is_start))
    sides = {"return_inverse": is_start.cumsum() - 1, "return_counts": counts}
    return xp.asarray(items.take(starts, at)), *_asked(xp, sides, asked, dtype)


@pd_op.op(Pure, samples=[case(ints(0, 4, 9)), case(ints(0, 4, 5), (5,), 6)])
def bincount(x: Tensor, weights: Tensor | None = None, minlength: Scalar = 0) -> Meta:
    """How often each number from 0 up comes in `x`, or the sum of its `weights`."""
    require_indices(x)
    require_rank(x, 1)
    return Meta(_count_dtype(weights), [UNKNOWN])


def _count_dtype(weights: Any) -> str:
    return "int64" if weights is None else "float32" if weights.dtype == np.float32 else "float64"


@bincount.kernel
def _(xp: ArrayModule, x: Array, weights: Array | None, minlength: int) -> Array:
    if not x.size:
        return xp.zeros(minlength, _count_dtype(weights))
    require(x.min() >= 0, "it cannot count a negative number")
    check_size(xp, [max(int(x.max()), minlength)], np.int64)
    return xp.bincount(x, weights, minlength).astype(_count_dtype(weights))


@pd_op.op(
    Pure,
    samples=[
        case((3, 5), bins=4),
        case((9,), between(0, 1, 9), bins=3, min=-1.0, max=4.0, density=True),
    ],
)
def histogram(
    input: Tensor,
    weight: Tensor | None = None,
    *,
    bins: Long = 100,
    min: float = 0.0,
    max: float = 0.0,
    density: bool = False,
) -> Meta:
    """The count, weight or density in equal bins from `min` to `max`; if equal, over all."""
    require(bins > 0 and min <= max, f"there are no {bins} bins from {min} to {max}")
    return Meta("float32" if density or weight is not None else "int64", [bins])


@histogram.kernel
def _(xp: ArrayModule, input: Array, weight: Array | None, *, bins: int, **attrs: Any) -> Array:
    check_size(xp, [bins], np.int64)
    low, high = attrs["min"], attrs["max"]
    if low == high and input.size:
        low, high = float(input.min()), float(input.max())
    span = (low - 1, high + 1) if low == high else (low, high)
    counts, _ = xp.histogram(widened(input), bins, span, weights=weight, density=attrs["density"])
    return counts.astype(np.float32 if attrs["density"] or weight is not None else np.int64)


_SEGMENTS = (5, 2), given([0, 0, 2, 3, 3])


@pd_op.op(
    Pure,
    results=["out", "summed_ids"],
    samples=[case(*_SEGMENTS, pooltype=kind) for kind in ("SUM", "MEAN", "MAX", "MIN")],
)
def segment_pool(
    x: Tensor, segment_ids: Tensor, *, pooltype: Literal["SUM", "MEAN", "MAX", "MIN"] = "SUM"
) -> tuple[Meta, Meta]:
    """Row `k` pools the rows whose id is `k`, and is 0 if there are none. The ids are sorted."""
    require_indices(segment_ids)
    return like(x, replaced(x.shape, 0, UNKNOWN)), like(x, [UNKNOWN, 1])


@segment_pool.kernel
def _(xp: ArrayModule, x: Array, segment_ids: Array, *, pooltype: str) -> tuple[Array, None]:
    ids = to_host(segment_ids).ravel()
    require(len(ids) == len(x) and (np.diff(ids, prepend=0) >= 0).all(), "it needs sorted ids")
    check_size(xp, (ids.max(initial=0), *x.shape[1:]), np.int64)
    offsets = np.searchsorted(ids, np.arange(ids.max(initial=-1) + 2))
    kind = "AVERAGE" if pooltype == "MEAN" else pooltype
    return pool_runs(xp, x, offsets, kind, 0), None
