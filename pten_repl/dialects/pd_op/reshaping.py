"""Ops that give the same elements another shape or order, or repeat them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, to_host

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import DTypeName, Ints, Long, Longs
from pten_repl.dialects.pd_op.operands import Foreseen, IntArray, Tensors
from pten_repl.dialects.pd_op.samples import case, given, ints
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    axes_of,
    axis_of,
    broadcast,
    check_size,
    divided,
    known,
    like,
    product,
    replaced,
    require,
    require_broadcast_to,
    same_dim,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.dtypes import as_dtype, is_complex
from pten_repl.tensors.kernels import SharesLoD
from pten_repl.tensors.meta import UNKNOWN, Dims

_X = (2, 3, 4)


def _reshaped(dims: Dims, target: Foreseen) -> Dims:
    copied = [axis for axis, size in enumerate(target[: len(dims)]) if size == 0]
    # Only of an empty tensor can a 0 also mean 0.
    for copies in [copied, []] if 0 in dims else [copied]:
        # A copied dim cancels out, even if it is unknown.
        held = product(*(dim for axis, dim in enumerate(dims) if axis not in copies))
        sizes = _filled_in(held, [size for axis, size in enumerate(target) if axis not in copies])
        if sizes is not None:
            for axis in copies:
                sizes.insert(axis, dims[axis])
            return tuple(sizes)
    raise ValueError(f"cannot reshape {list(dims)} to {list(target)}")


def _filled_in(count: int, sizes: list[Any]) -> list[int] | None:
    """`sizes`, with their -1 worked out, if they can hold `count` elements."""
    stated = [size for size in sizes if size not in (None, -1)]
    if sizes.count(-1) > 1 or min(stated, default=0) < 0:
        return None
    if count == UNKNOWN or None in sizes:
        return [UNKNOWN if size is None else size for size in sizes]
    rest = count // (math.prod(stated) or 1)
    filled = [rest if size == -1 else size for size in sizes]
    return filled if math.prod(filled) == count else None


@pd_op.op(
    Pure,
    SharesLoD,
    inplace=True,
    samples=[case(_X, [4, -1]), case(_X, [0, -1, 2]), case((1,), []), case((0, 3), [0, 3, 1])],
)
def reshape(x: Tensor, shape: IntArray) -> Meta:
    """The same elements in another shape. One dim may be -1, and a 0 copies the dim of `x`."""
    return like(x, _reshaped(x.shape, shape))


@reshape.kernel
def _(xp: ArrayModule, x: Array, shape: Dims) -> Array:
    return x.reshape(_reshaped(x.shape, shape))


@pd_op.op(Pure)
def view_shape(input: Tensor, *, dims: Longs) -> Meta:
    """`reshape`, with the shape as an attribute."""
    return like(input, _reshaped(input.shape, tuple(dims)))


@view_shape.kernel
def _(xp: ArrayModule, input: Array, *, dims: Dims) -> Array:
    return input.reshape(_reshaped(input.shape, dims))


@pd_op.op(Pure)
def view_dtype(input: Tensor, *, dtype: DTypeName) -> Meta:
    """The same bytes as another dtype; the last dim changes with the dtype's size."""
    before, after = input.dtype.itemsize, as_dtype(dtype).itemsize
    if before == after:
        return like(input, dtype=dtype)
    last = divided(product(input.shape[-1], before), after)
    return Meta(dtype, replaced(input.shape, -1, last))


@view_dtype.kernel
def _(xp: ArrayModule, input: Array, *, dtype: str) -> Array:
    return input.copy().view(dtype)


def _flattened(dims: Dims, start_axis: int, stop_axis: int) -> Dims:
    start, stop = axis_of(start_axis, len(dims)), axis_of(stop_axis, len(dims))
    require(start <= stop, f"axis {start_axis} comes after axis {stop_axis}")
    return (*dims[:start], product(*dims[start : stop + 1]), *dims[stop + 1 :])


@pd_op.op(
    Pure,
    SharesLoD,
    inplace=True,
    samples=[case(_X, start_axis=1, stop_axis=-1), case((), start_axis=0, stop_axis=0)],
)
def flatten(x: Tensor, *, start_axis: int = 1, stop_axis: int = 1) -> Meta:
    """Merge the axes from `start_axis` to `stop_axis`, both included, into one."""
    return like(x, _flattened(x.shape, start_axis, stop_axis))


@flatten.kernel
def _(xp: ArrayModule, x: Array, *, start_axis: int, stop_axis: int) -> Array:
    return x.reshape(_flattened(x.shape, start_axis, stop_axis))


def _squeezed(dims: Dims, axes: Foreseen) -> Dims:
    if None in axes:
        return (UNKNOWN,) * (len(dims) - len(axes))
    named = {axis_of(axis, len(dims)) for axis in axes}
    if not named:
        return tuple(dim for dim in dims if known(dim, "whether a dim is 1") != 1)
    return tuple(dim for at, dim in enumerate(dims) if at not in named or dim not in (1, UNKNOWN))


@pd_op.op(
    Pure,
    SharesLoD,
    inplace=True,
    samples=[case((1, 3, 1), [-1]), case((2, 1, 3, 1), []), case((2, 1, 3), [1, 2])],
)
def squeeze(x: Tensor, axis: IntArray = ()) -> Meta:
    """Drop those of the named axes that have size 1; with none named, all that have.

    A named axis of unknown size is taken to have size 1.
    """
    return like(x, _squeezed(x.shape, axis))


@squeeze.kernel
def _(xp: ArrayModule, x: Array, axis: Dims) -> Array:
    return x.reshape(_squeezed(x.shape, axis))


def _unsqueezed(dims: Dims, axes: Foreseen) -> Dims:
    if None in axes:
        return (UNKNOWN,) * (len(dims) + len(axes))
    grown = list(dims)
    for axis in axes:
        grown.insert(axis_of(axis, len(grown) + 1), 1)
    return tuple(grown)


@pd_op.op(
    Pure,
    SharesLoD,
    inplace=True,
    samples=[case((2, 3), [1, 2]), case((2, 3), [-1, 0]), case((2, 3), [2, 0, -2]), case((), [0])],
)
def unsqueeze(x: Tensor, axis: IntArray) -> Meta:
    """Insert an axis of size 1 at each position, one after another."""
    return like(x, _unsqueezed(x.shape, axis))


@unsqueeze.kernel
def _(xp: ArrayModule, x: Array, axis: Dims) -> Array:
    return x.reshape(_unsqueezed(x.shape, axis))


@pd_op.op(Pure, inplace=True, samples=[case(_X, perm=[2, 0, 1]), case(_X, perm=[0, -1, 1])])
def transpose(x: Tensor, *, perm: Ints) -> Meta:
    """Reorder axes: axis `i` of the result is axis `perm[i]` of `x`."""
    require(len(perm) == x.ndim, f"{list(perm)} does not name each of {x.ndim} axes")
    return like(x, [x.shape[axis] for axis in axes_of(perm, x.ndim)])


@transpose.kernel
def _(xp: ArrayModule, x: Array, *, perm: Dims) -> Array:
    return x.transpose(perm)


def _expanded(dims: Dims, target: Foreseen) -> Dims:
    extra = len(target) - len(dims)
    fault = f"cannot expand {list(dims)} to {list(target)}"
    require(extra >= 0 and -1 not in target[:extra], fault)
    sizes = []
    for dim, size in zip((1,) * extra + dims, target, strict=True):
        require(size in (None, -1, dim) or (dim in (1, UNKNOWN) and size >= 0), fault)
        sizes.append(
            dim if size == -1 else size if size is not None else UNKNOWN if dim == 1 else dim
        )
    return tuple(sizes)


def _broadcast_copy(xp: ArrayModule, x: Array, dims: Dims) -> Array:
    if dims == x.shape:
        return x
    check_size(xp, dims, x.dtype)
    return xp.broadcast_to(x, dims).copy()


@pd_op.op(Pure, samples=[case((3, 1), [2, -1, 4]), case((), [2])])
def expand(x: Tensor, shape: IntArray) -> Meta:
    """`x`, broadcast to `shape`, in which -1 keeps a dim."""
    return like(x, _expanded(x.shape, shape))


@expand.kernel
def _(xp: ArrayModule, x: Array, shape: Dims) -> Array:
    return _broadcast_copy(xp, x, _expanded(x.shape, shape))


@pd_op.op(Pure, samples=[case((3, 1), _X, target_shape=_X)])
def expand_as(x: Tensor, y: Tensor | None = None, *, target_shape: Longs = ()) -> Meta:
    """`x`, broadcast to the shape of `y`, or without `y` to `target_shape`."""
    dims = target_shape if y is None else y.shape
    require_broadcast_to(x.shape, dims)
    return like(x, dims)


@expand_as.kernel
def _(xp: ArrayModule, x: Array, y: DenseTensor | None, *, target_shape: Dims) -> Array:
    return _broadcast_copy(xp, x, _expanded(x.shape, target_shape if y is None else y.shape))


@pd_op.op(Pure, samples=[case([(3, 1), (2, 1, 4)])])
def broadcast_tensors(input: Tensors) -> Tensors:
    """Each tensor, broadcast to the shape that they all broadcast to."""
    return [like(each, broadcast(*(other.shape for other in input))) for each in input]


@broadcast_tensors.kernel
def _(xp: ArrayModule, input: list[Array]) -> list[Array]:
    dims = broadcast(*(each.shape for each in input))
    return [_broadcast_copy(xp, each, dims) for each in input]


def _tiled(dims: Dims, times: Foreseen) -> Dims:
    require(all(n is None or n >= 0 for n in times), f"cannot repeat {list(times)} times")
    rank = max(len(dims), len(times))
    pairs = zip(((1,) * rank + dims)[len(dims) :], ((1,) * rank + times)[len(times) :], strict=True)
    return tuple(product(dim, UNKNOWN if n is None else n) for dim, n in pairs)


@pd_op.op(Pure, samples=[case((2, 3), [2]), case((2,), [2, 1, 3])])
def tile(x: Tensor, repeat_times: IntArray) -> Meta:
    """`x`, laid end to end so many times along each of its last axes."""
    return like(x, _tiled(x.shape, repeat_times))


@tile.kernel
def _(xp: ArrayModule, x: Array, repeat_times: Dims) -> Array:
    check_size(xp, _tiled(x.shape, repeat_times), x.dtype)
    return xp.tile(x, repeat_times)


@pd_op.op(Pure, samples=[case((2, 3), repeats=2, axis=-1)])
def repeat_interleave(x: Tensor, *, repeats: int, axis: int, output_size: Long = -1) -> Meta:
    """Each slice along `axis`, `repeats` times in a row."""
    require(repeats >= 0, f"cannot repeat {repeats} times")
    size = product(x.shape[axis_of(axis, x.ndim)], repeats)
    return like(x, replaced(x.shape, axis, same_dim(size, output_size, "the sizes")))


@repeat_interleave.kernel
def _(xp: ArrayModule, x: Array, *, repeats: int, axis: int, output_size: int) -> Array:
    check_size(xp, (repeats, *x.shape), x.dtype)
    return xp.repeat(x, repeats, axis)


@pd_op.op(Pure, samples=[case((2, 3), ints(0, 3, 3), axis=1)])
def repeat_interleave_with_tensor_index(
    x: Tensor, repeats: Tensor, *, axis: int, output_size: Long = -1
) -> Meta:
    """Each slice along `axis`, as many times in a row as its entry in `repeats` says."""
    return like(x, replaced(x.shape, axis, output_size))


@repeat_interleave_with_tensor_index.kernel
def _(xp: ArrayModule, x: Array, repeats: Array, *, axis: int, output_size: int) -> Array:
    counts = np.broadcast_to(to_host(repeats), x.shape[axis])
    check_size(xp, replaced(x.shape, axis, int(counts.sum())), x.dtype)
    return xp.take(x, xp.asarray(np.repeat(np.arange(len(counts)), counts)), axis)


def _with_axes(x: Tensor, *operands: Any, axis: Sequence[int]) -> Meta:
    for each in axis:
        axis_of(each, x.ndim)
    return like(x)


@pd_op.shaped(_with_axes, Pure, samples=[case(_X, axis=[0, -1])])
def flip(xp: ArrayModule, x: Array, *, axis: Ints) -> Array:
    """`x`, in reverse order along each of the axes."""
    return xp.flip(x, tuple({axis_of(each, x.ndim) for each in axis})) if x.ndim else x


@pd_op.shaped(_with_axes, Pure, samples=[case(_X, [1, -5], axis=[0, -1]), case(_X, [5])])
def roll(xp: ArrayModule, x: Array, shifts: IntArray, *, axis: Longs = ()) -> Array:
    """`x`, rotated along each axis; with no axes, in row-major order."""
    require(len(shifts) == (len(axis) or 1), f"{len(shifts)} shifts for {len(axis)} axes")
    return xp.roll(x, shifts, tuple(axis)) if axis else xp.roll(x, shifts[0])


@pd_op.op(Pure, samples=[case((3, 2))])
def as_complex(x: Tensor) -> Meta:
    """Complex numbers from pairs of floats along the last axis."""
    require(x.dtype in (np.float32, np.float64), f"there are no complex numbers of {x.dtype}")
    same_dim(x.shape[-1], 2, "the last dim and the size of a pair")
    return Meta(np.result_type(x.dtype, np.complex64), x.shape[:-1])


@as_complex.kernel
def _(xp: ArrayModule, x: Array) -> Array:
    return xp.ascontiguousarray(x).view(np.result_type(x.dtype, np.complex64))[..., 0]


@pd_op.op(Pure, samples=[case(given([1 + 2j, -3j], "complex64"))])
def as_real(x: Tensor) -> Meta:
    """The real and imaginary parts, along a new last axis."""
    require(is_complex(x.dtype), f"it works on complex numbers, not on {x.dtype}")
    return Meta(np.finfo(x.dtype).dtype, (*x.shape, 2))


@as_real.kernel
def _(xp: ArrayModule, x: Array) -> Array:
    return xp.stack([x.real, x.imag], -1)
