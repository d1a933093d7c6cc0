"""Sums, extremes and norms over axes.

An empty list of axes means all of them.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, converted, in_float32, widened

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Double, DTypeName, Ints, Longs, Shape
from pten_repl.dialects.pd_op.operands import Foreseen, IntArray
from pten_repl.dialects.pd_op.samples import bools, case, given, ints
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    axes_of,
    broadcast,
    like,
    on_floats,
    reduced,
    require,
    require_broadcast_to,
    require_floats,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.dtypes import DType, as_dtype
from pten_repl.tensors.kernels import SharesLoD
from pten_repl.tensors.meta import Dims

_X = (2, 3, 4)
_WHOLE = ints(-4, 5, 2, 3, dtype="int32")
_BY_OPERAND = [case(_X, []), case(_X, [0, -1], keepdim=True), case(_X, [1]), case((), [0])]
_BY_ATTRIBUTE = [case(_X), case(_X, axis=[0, -1], keepdim=True), case(_X, axis=[1])]
_EXTREMES = [*_BY_OPERAND, case(_WHOLE, [1]), case(given([1, math.nan, 2], "float32"), [])]


def _reduction(
    x: Tensor, axis: Foreseen = (), *, keepdim: bool = False, reduce_all: bool = False, **attrs: Any
) -> Meta:
    return like(x, reduced(x.shape, () if reduce_all else axis, keepdim))


def _over(x: Array, axis: Sequence[int], reduce_all: bool = False) -> Dims | None:
    """The axes as NumPy takes them."""
    return axes_of(axis, x.ndim) if axis and x.ndim and not reduce_all else None


def _count(x: Array, axes: Dims | None) -> int:
    return int(x.size if axes is None else math.prod(x.shape[axis] for axis in axes))


def _sum_dtype(x: Any, dtype: str | None) -> DType:
    return as_dtype(dtype or ("int64" if x.dtype in (np.bool_, np.int32) else x.dtype))


def _summed(x: Tensor, axis: Foreseen, *, dtype: str | None, keepdim: bool) -> Meta:
    return Meta(_sum_dtype(x, dtype), reduced(x.shape, axis, keepdim))


@pd_op.shaped(
    _summed,
    Pure,
    SharesLoD,
    name="sum",
    samples=[
        *_BY_OPERAND,
        case(_WHOLE, [1]),
        case(bools(2, 5), [1]),
        case(_X, [2], dtype="int64"),
        case((0, 3), [0]),
    ],
)
def sum_(
    xp: ArrayModule,
    x: Array,
    axis: IntArray = (),
    *,
    dtype: DTypeName | None = None,
    keepdim: bool = False,
) -> Array:
    """The sum, of the elements cast to `dtype`. Without one, bool and int32 give int64."""
    result = _sum_dtype(x, dtype)
    x = widened(x if x.dtype == result else converted(xp, x, result))
    return x.sum(_over(x, axis), keepdims=keepdim).astype(result, copy=False)


@pd_op.shaped(_summed, Pure, samples=[case(given([[1, math.nan], [2, 3]], "float32"), axis=[1])])
def nansum(
    xp: ArrayModule,
    x: Array,
    *,
    axis: Shape = (),
    dtype: DTypeName | None = None,
    keepdim: bool = False,
) -> Array:
    """`sum`, with each NaN taken as 0."""
    result = _sum_dtype(x, dtype)
    return xp.nansum(widened(x), _over(x, axis), keepdims=keepdim).astype(result)


@pd_op.shaped(_reduction, Pure, SharesLoD, samples=[*_BY_OPERAND, case(_WHOLE, [1])])
@in_float32
def mean(xp: ArrayModule, x: Array, axis: IntArray = (), *, keepdim: bool = False) -> Array:
    """The mean, in the dtype of `x`."""
    axes = _over(x, axis)
    return (x.sum(axes, keepdims=keepdim) / _count(x, axes)).astype(x.dtype, copy=False)


@pd_op.shaped(on_floats(_reduction), Pure, samples=[case(_X)])
@in_float32
def mean_all(xp: ArrayModule, x: Array) -> Array:
    """The mean of all elements."""
    return x.sum() / x.size


@pd_op.shaped(
    _reduction, Pure, samples=[*_BY_OPERAND, case(_WHOLE, [1]), case(_X, [1], reduce_all=True)]
)
@in_float32
def prod(
    xp: ArrayModule,
    x: Array,
    axis: IntArray = (),
    *,
    keepdim: bool = False,
    reduce_all: bool = False,
) -> Array:
    """The product, in the dtype of `x`."""
    return x.prod(_over(x, axis, reduce_all), x.dtype, keepdims=keepdim)


def _extreme(function: Callable[..., Array], x: Array, axis: Sequence[int], keepdim: bool) -> Array:
    axes = _over(x, axis)
    require(_count(x, axes), "there is no extreme among no elements")
    return function(widened(x), axis=axes, keepdims=keepdim).astype(x.dtype, copy=False)


@pd_op.shaped(_reduction, Pure, SharesLoD, name="max", samples=_EXTREMES)
def max_(xp: ArrayModule, x: Array, axis: IntArray = (), *, keepdim: bool = False) -> Array:
    """The largest element; NaN if there is one."""
    return _extreme(xp.max, x, axis, keepdim)


@pd_op.shaped(_reduction, Pure, SharesLoD, name="min", samples=_EXTREMES)
def min_(xp: ArrayModule, x: Array, axis: IntArray = (), *, keepdim: bool = False) -> Array:
    """The smallest element; NaN if there is one."""
    return _extreme(xp.min, x, axis, keepdim)


@pd_op.shaped(_reduction, Pure, samples=_BY_ATTRIBUTE)
def amax(xp: ArrayModule, x: Array, *, axis: Longs = (), keepdim: bool = False) -> Array:
    """`max`, whose gradient is shared among equal elements."""
    return _extreme(xp.max, x, axis, keepdim)


@pd_op.shaped(_reduction, Pure, samples=_BY_ATTRIBUTE)
def amin(xp: ArrayModule, x: Array, *, axis: Longs = (), keepdim: bool = False) -> Array:
    """`min`, whose gradient is shared among equal elements."""
    return _extreme(xp.min, x, axis, keepdim)


def _verdicts(x: Tensor, *, axis: Dims, keepdim: bool) -> Meta:
    return Meta("bool", reduced(x.shape, axis, keepdim))


_TRUTHS = [case(bools(4, 2), axis=[1], keepdim=True), case(_WHOLE)]


@pd_op.shaped(_verdicts, Pure, name="all", samples=_TRUTHS)
def all_(xp: ArrayModule, x: Array, *, axis: Longs = (), keepdim: bool = False) -> Array:
    """Whether every element is nonzero."""
    return widened(x).all(_over(x, axis), keepdims=keepdim)


@pd_op.shaped(_verdicts, Pure, name="any", samples=_TRUTHS)
def any_(xp: ArrayModule, x: Array, *, axis: Longs = (), keepdim: bool = False) -> Array:
    """Whether some element is nonzero."""
    return widened(x).any(_over(x, axis), keepdims=keepdim)


@pd_op.shaped(
    on_floats(_reduction),
    Pure,
    samples=[*_BY_ATTRIBUTE, case(given([300.0, 299.0, -math.inf], "float32"))],
)
@in_float32
def logsumexp(
    xp: ArrayModule, x: Array, *, axis: Ints = (), keepdim: bool = False, reduce_all: bool = False
) -> Array:
    """`log(sum(exp(x)))`, with no overflow."""
    axes = _over(x, axis, reduce_all)
    top = x.max(axes, keepdims=True)
    top = xp.where(xp.isfinite(top), top, 0)
    out = xp.log(xp.exp(x - top).sum(axes, keepdims=True)) + top
    return out if keepdim else out.squeeze(axes)


def _variance(
    x: Array, axis: Sequence[int], keepdim: bool, unbiased: bool, correction: float
) -> Array:
    correction = correction if unbiased or correction != 1 else 0
    axes = _over(x, axis)
    centred = x - x.sum(axes, keepdims=True) / _count(x, axes)
    return (centred * centred).sum(axes, keepdims=keepdim) / max(0, _count(x, axes) - correction)


_SPREADS = [*_BY_ATTRIBUTE[:2], case(_X, axis=[1], unbiased=False, correction=0.0)]


@pd_op.shaped(on_floats(_reduction), Pure, samples=_SPREADS)
@in_float32
def var(
    xp: ArrayModule,
    x: Array,
    *,
    axis: Longs = (),
    keepdim: bool = False,
    unbiased: bool = True,
    correction: Double = 1.0,
) -> Array:
    """The squared distances from the mean, summed, over their number less `correction`."""
    return _variance(x, axis, keepdim, unbiased, correction)


@pd_op.shaped(on_floats(_reduction), Pure, samples=_SPREADS)
@in_float32
def std(
    xp: ArrayModule,
    x: Array,
    *,
    axis: Longs = (),
    keepdim: bool = False,
    unbiased: bool = True,
    correction: Double = 1.0,
) -> Array:
    """The square root of `var`."""
    return xp.sqrt(_variance(x, axis, keepdim, unbiased, correction))


def _norm(xp: ArrayModule, x: Array, order: float, axes: Dims | None, keepdim: bool) -> Array:
    sizes = xp.abs(x)
    if math.isinf(order):
        return (xp.max if order > 0 else xp.min)(sizes, axis=axes, keepdims=keepdim)
    if order == 0:
        return (sizes != 0).sum(axes, sizes.dtype, keepdims=keepdim)
    return (sizes**order).sum(axes, keepdims=keepdim) ** (1 / order)


def _normed(x: Tensor, *, axis: int, keepdim: bool, asvector: bool, **attrs: Any) -> Meta:
    require_floats(x)
    return like(x, reduced(x.shape, () if asvector else (axis,), keepdim))


@pd_op.shaped(
    _normed,
    Pure,
    SharesLoD,
    samples=[
        *(case(_X, porder=order, axis=1) for order in (2.0, 1.0, 0.0, 2.5, math.inf, -math.inf)),
        case(_X, asvector=True, keepdim=True),
    ],
)
@in_float32
def p_norm(
    xp: ArrayModule,
    x: Array,
    *,
    porder: float = 2.0,
    axis: int = -1,
    epsilon: float = 1e-12,
    keepdim: bool = False,
    asvector: bool = False,
) -> Array:
    """The norm of order `porder` along `axis`, or with `asvector` of all elements.

    `epsilon` guards only the gradient.
    """
    return _norm(xp, x, porder, _over(x, [axis], asvector), keepdim)


def _frobenius(x: Tensor, axis: Foreseen, *, keep_dim: bool, reduce_all: bool) -> Meta:
    require_floats(x)
    return _reduction(x, axis, keepdim=keep_dim, reduce_all=reduce_all)


@pd_op.shaped(
    _frobenius,
    Pure,
    samples=[case(_X, [1, 2], keep_dim=True)],
)
@in_float32
def frobenius_norm(
    xp: ArrayModule, x: Array, axis: IntArray, *, keep_dim: bool = False, reduce_all: bool = False
) -> Array:
    """The square root of the sum of squares."""
    return _norm(xp, x, 2, _over(x, axis, reduce_all), keep_dim)


@pd_op.op(Pure, samples=[case((2, 3), (3,), p=3.0)])
def dist(x: Tensor, y: Tensor, *, p: float = 2.0) -> Meta:
    """The norm of order `p` of all of `x - y`."""
    require_floats(x)
    broadcast(x.shape, y.shape)
    return like(x, ())


@dist.kernel
@in_float32
def _(xp: ArrayModule, x: Array, y: Array, *, p: float) -> Array:
    return _norm(xp, x - y, p, None, False)


@pd_op.op(Pure, samples=[case(_X, (3, 1)), case(_X, _X)])
def reduce_as(x: Tensor, target: Tensor) -> Meta:
    """The transpose of broadcasting: `x`, summed down to the shape of `target`."""
    require_broadcast_to(target.shape, x.shape)
    return Meta(_sum_dtype(x, None), target.shape)


@reduce_as.kernel
def _(xp: ArrayModule, x: Array, target: DenseTensor) -> Array:
    dims = (1,) * (x.ndim - target.ndim) + target.shape
    axes = tuple(axis for axis, dim in enumerate(dims) if dim == 1)
    return widened(x).sum(axes).astype(_sum_dtype(x, None)).reshape(target.shape)
