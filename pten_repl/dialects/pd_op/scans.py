"""Running sums and products along an axis."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, along, in_float32

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.operands import Scalar
from pten_repl.dialects.pd_op.samples import case, ints
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    axis_of,
    like,
    on_floats,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dtypes import DType
from pten_repl.tensors.kernels import SharesLoD

_X = (2, 3, 4)
_WHOLE = ints(-4, 5, 2, 3, dtype="int32")


def _scanned(x: Tensor, axis: int | None, *, flatten: bool = False, **attrs: Any) -> Meta:
    if flatten:
        return like(x, [x.numel])
    axis_of(axis or 0, x.ndim)
    return like(x)


def _scan(
    xp: ArrayModule,
    scan: Callable[..., Array],
    start: float,
    x: Array,
    axis: int,
    exclusive: bool,
    reverse: bool,
) -> Array:
    axis, shape = axis_of(axis, x.ndim), x.shape
    order = along(axis, slice(None, None, -1 if reverse else 1))
    out = scan(xp.atleast_1d(x)[order], axis, x.dtype)
    if exclusive:
        out = xp.roll(out, 1, axis)
        out[along(axis, slice(1))] = start
    return out[order].reshape(shape)


_WAYS: list[dict[str, bool]] = [{}, {"exclusive": True, "reverse": True}]


@pd_op.shaped(
    _scanned,
    Pure,
    SharesLoD,
    inplace=True,
    samples=[*(case(_X, 1, **way) for way in _WAYS), case(_WHOLE, -1, flatten=True), case((), 0)],
)
@in_float32
def cumsum(
    xp: ArrayModule,
    x: Array,
    axis: Scalar = -1,
    *,
    flatten: bool = False,
    exclusive: bool = False,
    reverse: bool = False,
) -> Array:
    """The running sum along `axis`. An `exclusive` one leaves out the element in hand."""
    return _scan(xp, xp.cumsum, 0, x.ravel() if flatten else x, axis, exclusive, reverse)


@pd_op.shaped(
    lambda x, dim, **_: _scanned(x, dim),
    Pure,
    inplace=True,
    samples=[case(_X, dim=1, **way) for way in _WAYS],
)
@in_float32
def cumprod(
    xp: ArrayModule, x: Array, *, dim: int, exclusive: bool = False, reverse: bool = False
) -> Array:
    """The running product along `dim`. An `exclusive` one leaves out the element in hand."""
    return _scan(xp, xp.cumprod, 1, x, dim, exclusive, reverse)


def running(xp: ArrayModule, combine: Callable[..., Array], x: Array, axis: int) -> Array:
    """`combine.accumulate`, which CuPy lacks, in steps that double."""
    out, step = x.copy(), 1
    while step < x.shape[axis]:
        later = along(axis, slice(step, None))
        out[later] = combine(out[along(axis, slice(-step))], out[later])
        step *= 2
    return out


@pd_op.shaped(on_floats(_scanned), Pure, samples=[case(_X, axis=2), case(_X, axis=1, reverse=True)])
@in_float32
def logcumsumexp(
    xp: ArrayModule,
    x: Array,
    *,
    axis: int = -1,
    flatten: bool = False,
    exclusive: bool = False,
    reverse: bool = False,
) -> Array:
    """`log(cumsum(exp(x)))`, with no overflow."""

    def scan(x: Array, axis: int, dtype: DType) -> Array:
        return running(xp, xp.logaddexp, x, axis)

    start = np.finfo(x.dtype).min
    return _scan(xp, scan, start, x.ravel() if flatten else x, axis, exclusive, reverse)
