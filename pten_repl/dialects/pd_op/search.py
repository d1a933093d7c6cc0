"""Ops that find, rank or count elements."""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, along, in_float32, spread, to_host, widened

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import DTypeName, Ints, Long, Shape
from pten_repl.dialects.pd_op.operands import Scalar
from pten_repl.dialects.pd_op.reductions import running
from pten_repl.dialects.pd_op.samples import case, given, ints
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    axes_of,
    axis_of,
    check_size,
    like,
    reduced,
    replaced,
    require,
    require_indices,
    require_rank,
    same_dims,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.kernels import SharesLoD
from pten_repl.tensors.meta import UNKNOWN, Dims

_X = (2, 3, 4)
_TIES = ints(0, 3, 2, 7)
_NANS = given([1, math.nan, 3, -2], "float32")
_PLACES = [
    case(_X, 1),
    case(_X, -1, keepdims=True, dtype="int32"),
    case(_X, 0, flatten=True),
    case(_X, 0, flatten=True, keepdims=True),
    case(_TIES, 1),
]


def _place(x: Tensor, axis: int | None, *, keepdims: bool, flatten: bool, dtype: str) -> Meta:
    return Meta(dtype, reduced(x.shape, () if flatten else (axis,), keepdims))


def _find(function: Callable[..., Array], x: Array, axis: int | None, keepdims: bool) -> Array:
    axis = axis if x.ndim else None
    require(x.size if axis is None else x.shape[axis], "there is no extreme among no elements")
    return function(widened(x), axis=axis, keepdims=keepdims)


@pd_op.shaped(_place, Pure, SharesLoD, samples=_PLACES)
def argmax(
    xp: ArrayModule,
    x: Array,
    axis: Scalar,
    *,
    keepdims: bool = False,
    flatten: bool = False,
    dtype: DTypeName = "int64",
) -> Array:
    """The index of the first largest element along `axis`, or with `flatten` among all."""
    return _find(xp.argmax, x, None if flatten else axis, keepdims).astype(dtype)


@pd_op.shaped(_place, Pure, SharesLoD, samples=_PLACES)
def argmin(
    xp: ArrayModule,
    x: Array,
    axis: Scalar,
    *,
    keepdims: bool = False,
    flatten: bool = False,
    dtype: DTypeName = "int64",
) -> Array:
    """The index of the first smallest element along `axis`, or with `flatten` among all."""
    return _find(xp.argmin, x, None if flatten else axis, keepdims).astype(dtype)


def _sorted(
    xp: ArrayModule, x: Array, axis: int, descending: bool = False, part: slice = slice(None)
) -> tuple[Array, Array]:
    """Values and indices. Equal elements keep their order, and NaN is the largest."""
    if not x.ndim:
        return x, xp.zeros((), np.int64)
    axis, keys = axis_of(axis, x.ndim), widened(x)
    if descending:
        backwards = xp.argsort(xp.flip(keys, axis), axis, kind="stable")
        order = x.shape[axis] - 1 - xp.flip(backwards, axis)
    else:
        order = xp.argsort(keys, axis, kind="stable")
    order = order[along(axis, part)].astype(np.int64)
    return xp.take_along_axis(x, order, axis), order


def _with_indices(x: Tensor, dims: Dims, dtype: str = "int64") -> tuple[Meta, Meta]:
    return like(x, dims), Meta(dtype, dims)


@pd_op.op(
    Pure,
    results=["out", "indices"],
    samples=[case(_X, axis=1), case(_TIES, descending=True, stable=True), case(_NANS)],
)
def argsort(
    x: Tensor, *, axis: int = -1, descending: bool = False, stable: bool = False
) -> tuple[Meta, Meta]:
    """`x` sorted along `axis`, and where each element came from. The sort is always stable."""
    axis_of(axis, x.ndim)
    return _with_indices(x, x.shape)


@argsort.kernel
def _(xp: ArrayModule, x: Array, *, axis: int, descending: bool, stable: bool) -> tuple[Array, ...]:
    return _sorted(xp, x, axis, descending)


def _check_k(k: int | None, dims: Dims, axis: int, least: int) -> None:
    size = dims[axis_of(axis, len(dims))] if dims else 1
    fits = k is None or (least <= k and (size == UNKNOWN or k <= size))
    require(fits, f"k is {k}, but the axis has {size} elements")


@pd_op.op(
    Pure,
    SharesLoD,
    results=["out", "indices"],
    samples=[case(_X, 2), case(_X, 2, axis=1, largest=False), case(_NANS, 2)],
)
def topk(
    x: Tensor, k: Scalar = 1, *, axis: int = -1, largest: bool = True, sorted: bool = True
) -> tuple[Meta, Meta]:
    """The `k` largest, or else smallest, elements along `axis`, always in order; and where."""
    _check_k(k, x.shape, axis, 0)
    return _with_indices(x, x.shape and replaced(x.shape, axis, UNKNOWN if k is None else k))


@topk.kernel
def _(
    xp: ArrayModule, x: Array, k: int, *, axis: int, largest: bool, **_: bool
) -> tuple[Array, ...]:
    _check_k(k, x.shape, axis, 0)
    return _sorted(xp, x, axis, largest, slice(k))


@pd_op.op(Pure, results=["out", "indices"], samples=[case(_X, k=2), case(_X, axis=1, keepdim=True)])
def kthvalue(x: Tensor, *, k: Long = 1, axis: int = -1, keepdim: bool = False) -> tuple[Meta, Meta]:
    """The `k`-th smallest element along `axis`, counting from 1, and its index."""
    _check_k(k, x.shape, axis, 1)
    return _with_indices(x, reduced(x.shape, (axis,), keepdim))


@kthvalue.kernel
def _(xp: ArrayModule, x: Array, *, k: int, axis: int, keepdim: bool) -> tuple[Array, ...]:
    _check_k(k, x.shape, axis, 1)
    dims = reduced(x.shape, (axis,), keepdim)
    return tuple(each.reshape(dims) for each in _sorted(xp, x, axis, part=slice(k - 1, k)))


@pd_op.op(
    Pure, results=["out", "indices"], samples=[case(_TIES), case(_TIES, axis=0, keepdim=True)]
)
def mode(x: Tensor, *, axis: int = -1, keepdim: bool = False) -> tuple[Meta, Meta]:
    """The commonest element along `axis`, the smallest among equally common; and its last index."""
    return _with_indices(x, reduced(x.shape, (axis,), keepdim))


@mode.kernel
def _(xp: ArrayModule, x: Array, *, axis: int, keepdim: bool) -> tuple[Array, ...]:
    values, order = _sorted(xp, xp.moveaxis(xp.atleast_1d(x), axis, -1), -1)
    at = xp.arange(values.shape[-1])
    run_starts = xp.where(values != xp.roll(values, 1, -1), at, 0)
    run_end = (at - running(xp, xp.maximum, run_starts, values.ndim - 1)).argmax(-1)[..., None]
    dims = reduced(x.shape, (axis,), keepdim)
    return tuple(xp.take_along_axis(each, run_end, -1).reshape(dims) for each in (values, order))


@pd_op.op(
    Pure,
    results=["out", "medians"],
    samples=[case(_X, axis=[2], keepdim=False), case(_X, axis=[0, 1], mode="min"), case(_NANS)],
)
def median(
    x: Tensor, *, axis: Shape = (), keepdim: bool = True, mode: Literal["avg", "min"] = "avg"
) -> tuple[Meta, Meta]:
    """The middle element, or the mean or the lower of the middle two; and their indices."""
    dims = reduced(x.shape, tuple(axis), keepdim)
    return like(x, dims), Meta("int64", (*dims, 2) if mode == "avg" else dims)


@median.kernel
@in_float32
def _(xp: ArrayModule, x: Array, *, axis: Dims, keepdim: bool, mode: str) -> tuple[Array, Array]:
    dims = reduced(x.shape, axis, keepdim)
    axes = sorted(axes_of(axis, x.ndim)) if axis and x.ndim else range(x.ndim)
    rows = xp.moveaxis(x, tuple(axes), tuple(range(-len(axes), 0))).reshape(*dims, -1)
    values, order = _sorted(xp, rows, -1)
    middle = xp.asarray([(rows.shape[-1] - 1) // 2, rows.shape[-1] // 2])
    has_nan = values[..., -1:] != values[..., -1:]
    first_nan = (rows != rows).argmax(-1)[..., None]
    values = xp.where(has_nan, values[..., -1:], values[..., middle])
    order = xp.where(has_nan, first_nan, order[..., middle])
    if mode == "min":
        return values[..., 0], order[..., 0]
    return values.mean(-1).astype(x.dtype), order


@pd_op.op(Pure, results=["out", "indices"], samples=[case(_TIES), case(_X, axis=1, dtype="int32")])
def cummax(x: Tensor, *, axis: int = -1, dtype: DTypeName = "int64") -> tuple[Meta, Meta]:
    """The running maximum along `axis`, and the last index at which it was seen."""
    axis_of(axis, x.ndim)
    return _with_indices(x, x.shape, dtype)


@pd_op.op(Pure, results=["out", "indices"], samples=[case(_TIES), case(_NANS)])
def cummin(x: Tensor, *, axis: int = -1, dtype: DTypeName = "int64") -> tuple[Meta, Meta]:
    """The running minimum along `axis`, and the last index at which it was seen."""
    axis_of(axis, x.ndim)
    return _with_indices(x, x.shape, dtype)


def _records(name: str) -> Callable[..., tuple[Array, Array]]:
    def kernel(xp: ArrayModule, x: Array, *, axis: int, dtype: str) -> tuple[Array, Array]:
        axis = axis_of(axis, x.ndim)
        best = running(xp, getattr(xp, name), x, axis)
        seen = xp.where((x == best) | (x != x), spread(xp.arange(x.shape[axis]), axis, x.ndim), 0)
        return best, running(xp, xp.maximum, seen, axis).astype(dtype)

    return kernel


cummax.kernel(_records("maximum"))
cummin.kernel(_records("minimum"))


@pd_op.op(Pure, samples=[case(_TIES), case(_NANS)])
def nonzero(condition: Tensor) -> Meta:
    """The index of each nonzero element, as a row."""
    return Meta("int64", [UNKNOWN, condition.ndim])


@nonzero.kernel
def _(xp: ArrayModule, condition: Array) -> Array:
    if not condition.ndim:
        return xp.zeros((int(bool(condition)), 0), np.int64)
    return xp.argwhere(widened(condition)).astype(np.int64, copy=False)


_STEPS = given([[1, 3, 3, 7], [0, 2, 4, 6]])


@pd_op.op(
    Pure,
    samples=[
        case(_STEPS, given([[3, 8], [-1, 4]]), right=True),
        case(given([-1, 0, 2], "float32"), (2, 3), out_int32=True),
    ],
)
def searchsorted(
    sorted_sequence: Tensor, values: Tensor, *, out_int32: bool = False, right: bool = False
) -> Meta:
    """Where each value would go in its sorted row: before equal elements, or with `right` after."""
    if sorted_sequence.ndim > 1:
        same_dims(sorted_sequence.shape[:-1], values.shape[:-1], "the leading dims")
    return Meta("int32" if out_int32 else "int64", values.shape)


@searchsorted.kernel
def _(
    xp: ArrayModule, sorted_sequence: Array, values: Array, *, out_int32: bool, right: bool
) -> Array:
    out = xp.empty(values.shape, np.int32 if out_int32 else np.int64)
    for row in np.ndindex(sorted_sequence.shape[:-1]):
        pair = widened(sorted_sequence[row]), widened(values[*row, ...])
        out[*row, ...] = xp.searchsorted(*pair, side="right" if right else "left")
    return out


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
