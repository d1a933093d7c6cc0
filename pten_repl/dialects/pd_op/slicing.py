"""Ops that read or write a range along each of some axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, converted

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Ints, Longs, Numbers
from pten_repl.dialects.pd_op.operands import Foreseen, IntArray
from pten_repl.dialects.pd_op.samples import case, ints
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    axes_of,
    like,
    require,
    unchanged,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.kernels import SharesLoD
from pten_repl.tensors.meta import UNKNOWN, Dims

_X = (3, 4, 5)
OPEN_END = 2**31 - 1
"""What Paddle writes for a bound that was left out."""


def _slices(
    dims: Dims, axes: Sequence[int], starts: Foreseen, ends: Foreseen, steps: Foreseen | None = None
) -> list[Any]:
    """A Python slice for each axis, or None where a bound is unknown."""
    steps = (1,) * len(axes) if steps is None else steps
    same_lengths = len(axes) == len(starts) == len(ends) == len(steps)
    require(same_lengths, f"it needs a start, an end and a step for each of the axes {list(axes)}")
    require(0 not in steps, "a step cannot be 0")
    slices: list[Any] = [slice(None)] * len(dims)
    for axis, *bounds in zip(axes_of(axes, len(dims)), starts, ends, steps, strict=True):
        slices[axis] = None if None in bounds else slice(*bounds)
    return slices


def _sliced_dims(dims: Dims, slices: Sequence[slice | None], dropped: Sequence[int] = ()) -> Dims:
    sizes = [
        UNKNOWN if part is None or dim == UNKNOWN else len(range(dim)[part])
        for dim, part in zip(dims, slices, strict=True)
    ]
    gone = axes_of(dropped, len(dims))
    for axis in gone:
        if sizes[axis] not in (1, UNKNOWN):
            index = getattr(slices[axis], "start", None)
            raise ValueError(f"index {index} is out of range for an axis of size {dims[axis]}")
    return tuple(size for axis, size in enumerate(sizes) if axis not in gone)


def _single(slices: list[Any], dropped: Sequence[int]) -> list[Any]:
    """Paddle asks for the last element alone as the range from -1 to 0."""
    for axis in dropped:
        if slices[axis] and (slices[axis].start, slices[axis].stop) == (-1, 0):
            slices[axis] = slice(-1, None)
    return slices


@pd_op.op(
    Pure,
    SharesLoD,
    name="slice",
    samples=[
        case(_X, [1, -3], [3, OPEN_END], axes=[0, 2], infer_flags=[1, 1]),
        case(_X, [2, -1], [3, OPEN_END], axes=[0, 1], infer_flags=[1, 1], decrease_axis=[0, 1]),
        case((4,), [-1], [0], axes=[0], infer_flags=[-1], decrease_axis=[0]),
        case(_X, [3], [1], axes=[1], infer_flags=[1]),
        case(_X, [-9], [-1], axes=[1], infer_flags=[1]),
    ],
)
def slice_(
    input: Tensor,
    starts: IntArray,
    ends: IntArray,
    *,
    axes: Longs,
    infer_flags: Longs = (),
    decrease_axis: Longs = (),
) -> Meta:
    """`input[start:end]` along each of `axes`. Those in `decrease_axis` are then dropped.

    `infer_flags` only marks, for Paddle, the bounds that are computed.
    """
    slices = _single(_slices(input.shape, axes, starts, ends), decrease_axis)
    return like(input, _sliced_dims(input.shape, slices, decrease_axis))


@slice_.kernel
def _(
    xp: ArrayModule,
    input: Array,
    starts: Dims,
    ends: Dims,
    *,
    axes: Dims,
    decrease_axis: Dims,
    **_: Any,
) -> Array:
    slices = _single(_slices(input.shape, axes, starts, ends), decrease_axis)
    return input[*slices].squeeze(decrease_axis)


@pd_op.op(
    Pure,
    samples=[
        case(_X, [0, -1], [3, -OPEN_END], [2, -2], axes=[0, 2]),
        case(_X, [OPEN_END], [0], [-1], axes=[1]),
        case(_X, [3], [-1], [-1], axes=[1]),
        case(_X, [-9], [-1], [2], axes=[2]),
    ],
)
def strided_slice(
    x: Tensor, starts: IntArray, ends: IntArray, strides: IntArray, *, axes: Ints
) -> Meta:
    """`x[start:end:stride]` along each of `axes`."""
    return like(x, _sliced_dims(x.shape, _slices(x.shape, axes, starts, ends, strides)))


@strided_slice.kernel
def _(xp: ArrayModule, x: Array, starts: Dims, ends: Dims, strides: Dims, *, axes: Dims) -> Array:
    return x[*_slices(x.shape, axes, starts, ends, strides)]


def _cropped(dims: Dims, shape: Foreseen, offsets: Foreseen) -> Dims:
    sizes = []
    for dim, size, offset in zip(dims, shape, offsets or (0,) * len(dims), strict=True):
        room = UNKNOWN if dim == UNKNOWN or offset is None else dim - offset
        fits = (offset or 0) >= 0 and (room == UNKNOWN or (size or 0) <= room)
        require(fits, f"{size} elements from {offset} on do not fit a dim of {dim}")
        sizes.append(room if size == -1 else UNKNOWN if size is None else size)
    return tuple(sizes)


@pd_op.op(Pure, samples=[case(_X, [2, -1, 3], [1, 2, 0])])
def crop(x: Tensor, shape: IntArray, offsets: IntArray = ()) -> Meta:
    """The box of `shape` that starts at `offsets`. A dim of -1 runs to the end."""
    return like(x, _cropped(x.shape, shape, offsets))


@crop.kernel
def _(xp: ArrayModule, x: Array, shape: Dims, offsets: Dims) -> Array:
    sizes = _cropped(x.shape, shape, offsets)
    return x[*[slice(at, None) for at in offsets]][*map(slice, sizes)]


def _assigned(
    xp: ArrayModule, x: Array, values: Array, bounds: Any, axes: Dims, dropped: Dims, added: Dims
) -> Array:
    out = x.copy()
    slices = _single(_slices(x.shape, axes, *bounds), dropped)
    dims = list(_sliced_dims(x.shape, slices, dropped))
    # An added axis is counted among the axes of the index, dropped ones included.
    index: list[Any] = [0 if axis in dropped else slice(None) for axis in range(x.ndim)]
    for axis in added:
        index.insert(axis, None)
    target = out[*slices, ...][*index, ...]
    while values.ndim > target.ndim and values.shape[0] == 1:
        values = values[0]
    fits = np.broadcast_shapes(values.shape, target.shape) == target.shape
    require(fits, f"cannot assign values of {list(values.shape)} to a part of {dims}")
    target[...] = converted(xp, values, x.dtype)
    return out


@pd_op.shaped(
    unchanged,
    Pure,
    inplace=True,
    samples=[
        case(_X, [1], [2], [1], axes=[1], decrease_axes=[1], shape=[1], values=[7.0]),
        case((2, 5), [4], [0], [-2], axes=[1], shape=[2], values=[1.0, 2.0]),
        case(ints(0, 9, 4), [-1], [OPEN_END], [1], axes=[0], shape=[1], values=[2**40]),
    ],
)
def set_value(
    xp: ArrayModule,
    x: Array,
    starts: IntArray,
    ends: IntArray,
    steps: IntArray,
    *,
    axes: Longs,
    decrease_axes: Longs = (),
    none_axes: Longs = (),
    shape: Longs,
    values: Numbers,
) -> Array:
    """A copy of `x` in which a strided slice holds `values`, a constant of `shape`."""
    constant = xp.asarray(np.array(values).reshape(shape))
    kinds = map(tuple, (axes, decrease_axes, none_axes))
    return _assigned(xp, x, constant, (starts, ends, steps), *kinds)


@pd_op.shaped(
    unchanged,
    Pure,
    inplace=True,
    samples=[
        case(_X, (3, 5), [1], [2], [1], axes=[1], decrease_axes=[1]),
        case(_X, (2, 1), [0], [4], [2], axes=[1]),
        case(_X, (3, 1, 5), [1], [2], [1], axes=[1], decrease_axes=[1], none_axes=[2]),
    ],
)
def set_value_with_tensor(
    xp: ArrayModule,
    x: Array,
    values: Array,
    starts: IntArray,
    ends: IntArray,
    steps: IntArray,
    *,
    axes: Longs,
    decrease_axes: Longs = (),
    none_axes: Longs = (),
) -> Array:
    """A copy of `x` in which a strided slice holds `values`, which broadcast to it."""
    kinds = map(tuple, (axes, decrease_axes, none_axes))
    return _assigned(xp, x, values, (starts, ends, steps), *kinds)
