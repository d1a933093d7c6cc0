"""Max pools that tell where each maximum came from, and the ops that put them back."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pten_kernels import pooling
from pten_kernels.arrays import Array, ArrayModule, checked_indices

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Ints, Layout
from pten_repl.dialects.pd_op.images import image_dims, image_meta
from pten_repl.dialects.pd_op.operands import Foreseen, IntArray
from pten_repl.dialects.pd_op.pooling import pooled_meta, spans_of
from pten_repl.dialects.pd_op.random import Random
from pten_repl.dialects.pd_op.samples import case, given
from pten_repl.dialects.pd_op.shapes import Meta, as_shape, check_size, require, same_dims
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.meta import UNKNOWN, Dims

_IMAGE, _VOLUME = (1, 2, 7, 6), (1, 2, 4, 5, 4)


@pd_op.op(
    Pure,
    results=["out", "mask"],
    samples=[
        case(_IMAGE, kernel_size=[3, 3], ceil_mode=True, strides=[2, 2], paddings=[1, 1]),
        case(_IMAGE, kernel_size=[3, 4], adaptive=True),
    ],
)
def max_pool2d_with_index(
    x: Tensor,
    *,
    kernel_size: Ints,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    global_pooling: bool = False,
    adaptive: bool = False,
    ceil_mode: bool = False,
) -> tuple[Meta, Meta]:
    """A max `pool2d`, and the flat position in its channel that each maximum came from."""
    modes = global_pooling, adaptive, ceil_mode
    out = pooled_meta(len(kernel_size), x, "NCHW", tuple(kernel_size), modes, strides, paddings)
    return out, out.with_dtype("int32")


@max_pool2d_with_index.kernel
def _(xp: ArrayModule, x: Array, **how: Any) -> Any:
    return pooling.max_pool_with_index(xp, x, spans_of(x.shape[2:], **how))


pd_op.alias(
    "max_pool3d_with_index",
    max_pool2d_with_index,
    "`max_pool2d_with_index` over volumes.",
    samples=[case(_VOLUME, kernel_size=[2, 2, 2], strides=[2, 1, 2], paddings=[0, 1, 0])],
)


@pd_op.op(
    Random,
    results=["out", "mask"],
    samples=[
        case(_IMAGE, output_size=[3, 4], random_u=0.3),
        case(_IMAGE, output_size=[3, 4], kernel_size=[2, 2], random_u=0.8),
    ],
)
def fractional_max_pool2d(
    x: Tensor,
    *,
    output_size: Ints,
    kernel_size: Ints = (0, 0),
    random_u: float = 0.0,
    return_mask: bool = True,
) -> tuple[Meta, Meta]:
    """`max_pool2d_with_index` over uneven windows, which `random_u` places; 0 draws it afresh."""
    out = pooled_meta(len(output_size), x, "NCHW", tuple(output_size), (False, True, False))
    return out, out.with_dtype("int32")


@fractional_max_pool2d.kernel
def _(xp: ArrayModule, x: Array, *, output_size: Dims, kernel_size: Dims, **attrs: Any) -> Any:
    u = attrs["random_u"] or np.random.default_rng().random()
    axes = zip(x.shape[2:], output_size, kernel_size, strict=True)
    return pooling.max_pool_with_index(xp, x, [pooling.fractional_spans(*a, u) for a in axes])


pd_op.alias(
    "fractional_max_pool3d",
    fractional_max_pool2d,
    "`fractional_max_pool2d` over volumes.",
    samples=[case(_VOLUME, output_size=[2, 3, 3], kernel_size=[0, 0, 0], random_u=0.5)],
)


def _unpooled_dims(dims: Dims, asked: Foreseen, *geometry: Sequence[int]) -> Dims:
    if asked and all(size is None or size > 0 for size in asked):
        return as_shape(asked[-len(dims) :])
    return tuple(
        UNKNOWN if dim == UNKNOWN else (dim - 1) * stride - 2 * pad + size
        for dim, size, stride, pad in zip(dims, *geometry, strict=True)
    )


def _unpooled(x: Tensor, indices: Tensor, layout: str, asked: Foreseen, *geometry: Ints) -> Meta:
    require(not layout.endswith("C"), "its channels must come first")
    same_dims(x.shape, indices.shape)
    batch, channels, dims = image_dims(x, layout, len(geometry[0]))
    return image_meta(x, layout, batch, channels, _unpooled_dims(dims, asked, *geometry))


def _unpool(xp: ArrayModule, x: Array, indices: Array, dims: Dims) -> Array:
    check_size(xp, x.shape[:2] + dims, x.dtype)
    planes, count = math.prod(x.shape[:2]), math.prod(x.shape[2:])
    out = xp.zeros((planes, math.prod(dims)), x.dtype)
    at = checked_indices(xp, indices, out.shape[1], negative=False).reshape(planes, count)
    out[xp.arange(planes)[:, None], at] = x.reshape(planes, count)
    return out.reshape(x.shape[:2] + dims)


@pd_op.op(
    Pure,
    samples=[case((1, 1, 2, 2), given([[[[0, 3], [9, 14]]]], "int32"), [4, 4], ksize=[2, 2])],
)
def unpool(
    x: Tensor,
    indices: Tensor,
    output_size: IntArray = (),
    *,
    ksize: Ints,
    strides: Ints = (2, 2),
    padding: Ints = (0, 0),
    data_format: Layout = "NCHW",
) -> Meta:
    """Undo `max_pool2d_with_index`: each element goes back to its position, among zeros."""
    return _unpooled(x, indices, data_format, output_size, ksize, strides, padding)


@unpool.kernel
def _(xp: ArrayModule, x: Array, indices: Array, output_size: Dims, **attrs: Any) -> Array:
    geometry = attrs["ksize"], attrs["strides"], attrs["padding"]
    return _unpool(xp, x, indices, _unpooled_dims(x.shape[2:], output_size, *geometry))


@pd_op.op(
    Pure,
    samples=[
        case((1, 1, 1, 1, 2), given([[[[[1, 14]]]]], "int32"), ksize=[2] * 3, output_size=[2, 2, 4])
    ],
)
def unpool3d(
    x: Tensor,
    indices: Tensor,
    *,
    ksize: Ints,
    strides: Ints = (2, 2, 2),
    paddings: Ints = (0, 0, 0),
    output_size: Ints = (),
    data_format: Layout = "NCDHW",
) -> Meta:
    """`unpool` over volumes."""
    return _unpooled(x, indices, data_format, tuple(output_size), ksize, strides, paddings)


@unpool3d.kernel
def _(xp: ArrayModule, x: Array, indices: Array, *, output_size: Dims, **attrs: Any) -> Array:
    geometry = attrs["ksize"], attrs["strides"], attrs["paddings"]
    return _unpool(xp, x, indices, _unpooled_dims(x.shape[2:], output_size, *geometry))
