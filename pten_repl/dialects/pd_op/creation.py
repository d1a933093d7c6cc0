"""Ops that make a tensor from numbers, or from another tensor's shape."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, converted

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import (
    DTypeName,
    Filling,
    Ints,
    Longs,
    Numbers,
    Place,
    Shape,
)
from pten_repl.dialects.pd_op.operands import IntArray, Scalar
from pten_repl.dialects.pd_op.samples import case, given
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    as_shape,
    check_size,
    like,
    product,
    replaced,
    require,
    unchanged,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import ConstantLike, Pure
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.dtypes import as_dtype, is_integer
from pten_repl.tensors.kernels import SharesLoD
from pten_repl.tensors.meta import UNKNOWN, Dims


def filled(xp: ArrayModule, shape: Sequence[int], value: Any, dtype: Any) -> Array:
    dtype = as_dtype(dtype)
    check_size(xp, shape, dtype)
    if is_integer(dtype):
        value = converted(np, np.asarray(value), dtype).item()
    return xp.full(tuple(shape), value, dtype)


@pd_op.op(
    Pure,
    ConstantLike,
    samples=[
        case(shape=[2, 3], value=1.5),
        case(shape=[], value=-2.7, dtype="int64"),
        case(shape=[0, 2], value=1, dtype="bool"),
        case(shape=[2], value=-math.inf, dtype="float16"),
    ],
)
def full(
    *, shape: Shape, value: Filling, dtype: DTypeName = "float32", place: Place = "undefined"
) -> Meta:
    """A tensor that holds `value` everywhere. With `place` "cpu" it stays on the host."""
    return Meta(dtype, as_shape(tuple(shape)))


@full.kernel
def _(xp: ArrayModule, *, shape: Dims, value: float, dtype: str, place: str) -> Array:
    return filled(np if place == "cpu" else xp, shape, value, dtype)


@pd_op.op(Pure, overwrites=0)
def full_(
    output: Tensor,
    *,
    shape: Shape,
    value: Filling,
    dtype: DTypeName = "float32",
    place: Place = "undefined",
) -> Meta:
    """`full`, which Paddle writes over `output`; here `output` is kept."""
    return Meta(dtype, as_shape(tuple(shape)))


@full_.kernel
def _(xp: ArrayModule, output: Array, *, shape: Dims, value: float, dtype: str, **_: Any) -> Array:
    return filled(xp, shape, value, dtype)


@pd_op.op(Pure, ConstantLike, samples=[case(value=[2, -1, 2**40]), case(value=[])])
def full_int_array(*, value: Longs, dtype: DTypeName = "int64", place: Place = "cpu") -> Meta:
    """A list of integers, such as a shape, as a tensor on the host."""
    return Meta(dtype, [len(value)])


@full_int_array.kernel
def _(xp: ArrayModule, *, value: Dims, dtype: str, place: str) -> Array:
    return np.array(value, dtype)


@pd_op.op(Pure, samples=[case(0.5, [2, 3]), case(3, [2], dtype="int32")])
def full_with_tensor(value: Scalar, shape: IntArray, *, dtype: DTypeName = "float32") -> Meta:
    """`full`, with a value and a shape that the program computes."""
    return Meta(dtype, as_shape(shape))


@full_with_tensor.kernel
def _(xp: ArrayModule, value: float, shape: Dims, *, dtype: str) -> Array:
    return filled(xp, shape, value, dtype)


@pd_op.op(Pure, SharesLoD, samples=[case((2, 3), 2.5), case((2,), 7, dtype="int64")])
def full_like(
    x: Tensor, value: Scalar, *, dtype: DTypeName | None = None, place: Place = "undefined"
) -> Meta:
    """A tensor of the shape of `x`, and by default its dtype, that holds `value` everywhere."""
    return like(x, dtype=dtype)


@full_like.kernel
def _(xp: ArrayModule, x: DenseTensor, value: float, *, dtype: str | None, place: str) -> Array:
    return filled(xp, x.shape, value, dtype or x.dtype)


@pd_op.op(Pure, samples=[case((4, 3), shape=[2, 1], value=1.5, output_dim_idx=1)])
def full_batch_size_like(
    input: Tensor,
    *,
    shape: Ints,
    dtype: DTypeName = "float32",
    value: Filling = 0.0,
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    place: Place = "undefined",
) -> Meta:
    """`full`, with dim `output_dim_idx` taken from dim `input_dim_idx` of `input`."""
    return Meta(dtype, replaced(shape, output_dim_idx, input.shape[input_dim_idx]))


@full_batch_size_like.kernel
def _(xp: ArrayModule, input: DenseTensor, *, value: float, dtype: str, **attrs: Any) -> Array:
    axis = attrs["input_dim_idx"]
    size = len(input.lod[-1]) - 1 if input.lod and axis == 0 else input.shape[axis]
    return filled(xp, replaced(attrs["shape"], attrs["output_dim_idx"], size), value, dtype)


@pd_op.shaped(unchanged, Pure, inplace=True, samples=[case((2, 3), 4.5)])
def fill(xp: ArrayModule, x: Array, value: Scalar) -> Array:
    """A tensor like `x` that holds `value` everywhere."""
    return filled(xp, x.shape, value, x.dtype)


@pd_op.op(Pure)
def empty(shape: IntArray, *, dtype: DTypeName = "float32", place: Place = "undefined") -> Meta:
    """A tensor whose elements Paddle leaves unset. Here they are 0, so no old memory shows."""
    return Meta(dtype, as_shape(shape))


@empty.kernel
def _(xp: ArrayModule, shape: Dims, *, dtype: str, place: str) -> Array:
    return filled(xp, shape, 0, dtype)


@pd_op.op(Pure)
def empty_like(x: Tensor, *, dtype: DTypeName | None = None, place: Place = "undefined") -> Meta:
    """`empty`, with the shape of `x` and by default its dtype."""
    return like(x, dtype=dtype)


@empty_like.kernel
def _(xp: ArrayModule, x: DenseTensor, *, dtype: str | None, place: str) -> Array:
    return filled(xp, x.shape, 0, dtype or x.dtype)


@pd_op.op(
    Pure,
    ConstantLike,
    samples=[
        case(shape=[2, 2], dtype="float32", values=[1.5, 2.0, -3.0, 4.0]),
        case(shape=[2], dtype="int64", values=[7, 2**40]),
    ],
)
def assign_value(
    *, shape: Ints, dtype: DTypeName, values: Numbers, place: Place = "undefined"
) -> Meta:
    """A tensor that holds `values`, in row-major order."""
    require(len(values) == product(*shape), f"{len(values)} values do not fill {list(shape)}")
    return Meta(dtype, as_shape(tuple(shape)))


@pd_op.op(Pure, overwrites=0)
def assign_value_(
    output: Tensor, *, shape: Ints, dtype: DTypeName, values: Numbers, place: Place = "undefined"
) -> Meta:
    """`assign_value`, which Paddle writes over `output`; here `output` is kept."""
    return Meta(dtype, as_shape(tuple(shape)))


@assign_value.kernel
@assign_value_.kernel
def _(xp: ArrayModule, *output: Array, shape: Dims, dtype: str, values: Any, place: str) -> Array:
    return xp.asarray(converted(np, np.array(values), dtype).reshape(shape))


@pd_op.op(Pure, samples=[case((2, 3, 4)), case(())])
def shape(input: Tensor) -> Meta:
    """The dims of `input`, as int32."""
    return Meta("int32", [input.ndim])


@shape.kernel
def _(xp: ArrayModule, input: DenseTensor) -> Array:
    return np.array(input.shape, np.int32)


@pd_op.op(Pure, samples=[case((2, 3, 4))])
def shape64(input: Tensor) -> Meta:
    """The dims of `input`, as int64."""
    return Meta("int64", [input.ndim])


@shape64.kernel
def _(xp: ArrayModule, input: DenseTensor) -> Array:
    return np.array(input.shape, np.int64)


@pd_op.op(Pure, samples=[case((2, 3, 4))])
def numel(x: Tensor) -> Meta:
    """The number of elements of `x`."""
    return Meta("int64", ())


@numel.kernel
def _(xp: ArrayModule, x: DenseTensor) -> Array:
    return np.array(x.numel, np.int64)


@pd_op.op(Pure, samples=[case((2, 0)), case((1,))])
def is_empty(x: Tensor) -> Meta:
    """Whether `x` has no elements."""
    return Meta("bool", ())


@is_empty.kernel
def _(xp: ArrayModule, x: DenseTensor) -> Array:
    return np.array(x.numel == 0)


@pd_op.op(Pure, samples=[case(given([2, 1, 3]), given([4, 1]))])
def shape_broadcast(x: Tensor, y: Tensor) -> Meta:
    """The shape that the shapes `x` and `y` broadcast to."""
    lengths = x.shape[0], y.shape[0]
    return like(x, [UNKNOWN if UNKNOWN in lengths else max(lengths)])


@shape_broadcast.kernel
def _(xp: ArrayModule, x: DenseTensor, y: DenseTensor) -> Array:
    return np.array(np.broadcast_shapes(x.tolist(), y.tolist()), x.dtype)
