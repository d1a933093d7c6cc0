"""The diagonals and triangles of matrices."""

from typing import Any

from pten_kernels.arrays import Array, ArrayModule, in_float32

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Long
from pten_repl.dialects.pd_op.samples import case
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    axes_of,
    check_size,
    like,
    require,
    require_rank,
    unchanged,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.meta import UNKNOWN, Dims


def _matrices(x: Tensor, **attrs: Any) -> Meta:
    require(x.ndim >= 2, f"it works on matrices, but got {x.ndim} dims")
    return like(x)


@pd_op.shaped(_matrices, Pure, inplace=True, samples=[case((2, 3, 4)), case((4, 3), diagonal=-1)])
def tril(xp: ArrayModule, x: Array, *, diagonal: int = 0) -> Array:
    """Each matrix, with zeros above the diagonal that lies `diagonal` above the main one."""
    return xp.tril(x, diagonal)


@pd_op.shaped(_matrices, Pure, inplace=True, samples=[case((2, 3, 4)), case((4, 3), diagonal=1)])
def triu(xp: ArrayModule, x: Array, *, diagonal: int = 0) -> Array:
    """Each matrix, with zeros below the diagonal that lies `diagonal` above the main one."""
    return xp.triu(x, diagonal)


def _diagonal_dims(dims: Dims, offset: int, axis1: int, axis2: int) -> Dims:
    axes = axes_of((axis1, axis2), len(dims))
    rows, columns = (dims[axis] for axis in axes)
    length = max(0, min(rows + min(offset, 0), columns - max(offset, 0)))
    others = (dim for axis, dim in enumerate(dims) if axis not in axes)
    return (*others, UNKNOWN if UNKNOWN in (rows, columns) else length)


@pd_op.op(Pure, samples=[case((3, 4)), case((2, 3, 4), offset=1, axis1=-1, axis2=1)])
def diagonal(x: Tensor, *, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Meta:
    """A diagonal of the matrices over two axes, along a new last axis."""
    return like(x, _diagonal_dims(x.shape, offset, axis1, axis2))


@diagonal.kernel
def _(xp: ArrayModule, x: Array, *, offset: int, axis1: int, axis2: int) -> Array:
    return x.diagonal(offset, axis1, axis2).copy()


@pd_op.op(Pure, samples=[case((3, 4)), case((2, 3, 4), offset=-1, axis1=1, axis2=2)])
def trace(x: Tensor, *, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Meta:
    """The sum of `diagonal`."""
    return like(x, _diagonal_dims(x.shape, offset, axis1, axis2)[:-1])


@trace.kernel
@in_float32
def _(xp: ArrayModule, x: Array, *, offset: int, axis1: int, axis2: int) -> Array:
    return x.diagonal(offset, axis1, axis2).sum(-1, x.dtype)


def _embedded(xp: ArrayModule, x: Array, offset: int, padding: float = 0) -> Array:
    dims = (*x.shape[:-1], *[x.shape[-1] + abs(offset)] * 2)
    check_size(xp, dims, x.dtype)
    out, at = xp.full(dims, padding, x.dtype), xp.arange(x.shape[-1])
    out[..., at + max(-offset, 0), at + max(offset, 0)] = x
    return out


def _side(length: int, offset: int) -> int:
    return UNKNOWN if length == UNKNOWN else length + abs(offset)


@pd_op.op(Pure, samples=[case((3,), offset=1, padding_value=7.0), case((3, 4), offset=-1)])
def diag(x: Tensor, *, offset: int = 0, padding_value: float = 0.0) -> Meta:
    """A matrix's diagonal; or the matrix with a vector on a diagonal and `padding_value` off it."""
    if x.ndim > 1:
        require_rank(x, 1, 2)
        return like(x, _diagonal_dims(x.shape, offset, 0, 1))
    return like(x, [_side(x.numel, offset)] * 2)


@diag.kernel
def _(xp: ArrayModule, x: Array, *, offset: int, padding_value: float) -> Array:
    return (
        x.diagonal(offset).copy()
        if x.ndim == 2
        else _embedded(xp, x.ravel(), offset, padding_value)
    )


@pd_op.op(Pure, samples=[case((2, 3)), case((2, 3), offset=-1, dim1=2, dim2=0)])
def diag_embed(input: Tensor, *, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Meta:
    """Matrices over the axes `dim1` and `dim2`, with the last axis of `input` on a diagonal."""
    dims = list(input.shape[:-1])
    for axis in sorted(axes_of((dim1, dim2), input.ndim + 1)):
        dims.insert(axis, _side(input.shape[-1], offset))
    return like(input, dims)


@diag_embed.kernel
def _(xp: ArrayModule, input: Array, *, offset: int, dim1: int, dim2: int) -> Array:
    return xp.moveaxis(_embedded(xp, input, offset), (-2, -1), (dim1, dim2))


@pd_op.shaped(
    unchanged,
    Pure,
    inplace=True,
    samples=[case((3, 4), (3,)), case((2, 3, 4), (2, 2), offset=-1, dim1=1, dim2=2)],
)
def fill_diagonal_tensor(
    xp: ArrayModule, x: Array, y: Array, *, offset: Long = 0, dim1: int = 0, dim2: int = 1
) -> Array:
    """A copy of `x` whose `diagonal` over `dim1` and `dim2` holds `y`."""
    out, dims = x.copy(), _diagonal_dims(x.shape, offset, dim1, dim2)
    at = xp.arange(dims[-1])
    matrices = xp.moveaxis(out, (dim1, dim2), (-2, -1))
    matrices[..., at + max(-offset, 0), at + max(offset, 0)] = y.reshape(dims)
    return out
