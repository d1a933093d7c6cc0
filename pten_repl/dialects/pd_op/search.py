"""Ops that find or rank elements."""

import functools
import math
from collections.abc import Callable
from typing import Literal

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, along, in_float32, spread, widened

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import DTypeName, Long, Shape
from pten_repl.dialects.pd_op.operands import Scalar
from pten_repl.dialects.pd_op.samples import case, given, ints
from pten_repl.dialects.pd_op.scans import running
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    axes_of,
    axis_of,
    like,
    reduced,
    replaced,
    require,
    same_dims,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dense_tensor import DenseTensor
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
    xp: ArrayModule, x: DenseTensor, k: int, *, axis: int, largest: bool, **_: bool
) -> tuple[DenseTensor, ...]:
    _check_k(k, x.shape, axis, 0)
    lod = x.lod if axis_of(axis, x.ndim) else ()
    found = _sorted(xp, x.array, axis, largest, slice(k))
    return tuple(DenseTensor.wrap(each, lod) for each in found)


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
    samples=[case(_X, axis=[2], keepdim=False), case(_X, axis=[0, 1], mode="min")],
)
def median(
    x: Tensor, *, axis: Shape = (), keepdim: bool = True, mode: Literal["avg", "min"] = "avg"
) -> tuple[Meta, Meta]:
    """The middle element, or the mean or the lower of the middle two; and their indices."""
    dims = reduced(x.shape, tuple(axis), keepdim)
    return like(x, dims), Meta("int64", (*dims, 2) if mode == "avg" else dims)


nanmedian = pd_op.alias(
    "nanmedian",
    median,
    "`median` of the elements that are not NaN.",
    samples=[case(_NANS), case(_X, axis=[2], keepdim=False, mode="min")],
)


@in_float32
def _middle(
    xp: ArrayModule, x: Array, *, skips_nans: bool, axis: Dims, keepdim: bool, mode: str
) -> tuple[Array, Array]:
    dims = reduced(x.shape, axis, keepdim)
    axes = sorted(axes_of(axis, x.ndim)) if axis and x.ndim else range(x.ndim)
    rows = xp.moveaxis(x, tuple(axes), tuple(range(-len(axes), 0))).reshape(*dims, -1)
    count = (rows == rows).sum(-1, keepdims=True)
    middle = xp.concatenate([xp.maximum(count - 1, 0) // 2, count // 2], -1)
    if not skips_nans:  # They are sorted last.
        middle = xp.where(count < rows.shape[-1], count, middle)
    values, order = (xp.take_along_axis(each, middle, -1) for each in _sorted(xp, rows, -1))
    if mode == "min":
        return values[..., 0], order[..., 0]
    return values.mean(-1).astype(x.dtype), order


median.kernel(functools.partial(_middle, skips_nans=False))
nanmedian.kernel(functools.partial(_middle, skips_nans=True))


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
