"""Pools: the maximum, the mean or a norm of each window of an image or a volume."""

import math
from typing import Any, Literal

import numpy as np
from pten_kernels import pooling
from pten_kernels.arrays import Array, ArrayModule, in_float32

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Layout, Longs, PaddingAlgorithm, Shape
from pten_repl.dialects.pd_op.images import image_dims, image_meta, on_channels_first, window_of
from pten_repl.dialects.pd_op.operands import Foreseen, IntArray
from pten_repl.dialects.pd_op.samples import case
from pten_repl.dialects.pd_op.shapes import Meta, as_shape, check_size, require, require_floats
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.meta import UNKNOWN, Dims

_IMAGE, _VOLUME = (1, 2, 7, 6), (1, 2, 4, 5, 4)
_STRIDED: dict[str, Any] = {"strides": [2, 2], "paddings": [1, 1]}


def pooled_meta(
    rank: int,
    x: Tensor,
    data_format: str,
    sizes: Foreseen,
    modes: tuple[bool, bool, bool],
    *geometry: Any,
) -> Meta:
    batch, channels, dims = image_dims(x, data_format, rank)
    require_floats(x)
    global_pooling, adaptive, ceil_mode = modes
    if global_pooling:
        counts = (1,) * rank
    elif adaptive:
        require(len(sizes) == rank and 0 not in sizes, f"it cannot pool to {list(sizes)}")
        counts = as_shape(sizes)
    elif None in sizes:
        counts = (UNKNOWN,) * rank
    else:
        counts = window_of(dims, sizes, *geometry).counts(dims, ceil=ceil_mode)
    return image_meta(x, data_format, batch, channels, counts)


def spans_of(
    dims: Dims,
    kernel_size: Dims,
    *,
    global_pooling: bool,
    adaptive: bool,
    ceil_mode: bool,
    **geometry: Any,
) -> list[pooling.Spans]:
    if global_pooling:
        return pooling.adaptive_spans(dims, (1,) * len(dims))
    window = None if adaptive else window_of(dims, kernel_size, **geometry)
    counts = window.counts(dims, ceil=ceil_mode) if window else kernel_size
    check_size(np, counts, np.int64)
    return pooling.sliding_spans(window, counts) if window else pooling.adaptive_spans(dims, counts)


@on_channels_first
def _pool(
    xp: ArrayModule, x: Array, kernel_size: Dims, *, pooling_type: str, exclusive: bool, **how: Any
) -> Array:
    spans = spans_of(x.shape[2:], kernel_size, **how)
    if pooling_type == "max":
        return pooling.max_pool(xp, x, spans)
    margins = tuple(0 if exclusive else -windows[0][0] for windows in spans)
    return pooling.average_pool(xp, x, spans, margins)


@pd_op.op(
    Pure,
    samples=[
        case(_IMAGE, [3, 3], **_STRIDED),
        case(_IMAGE, [2, 3], strides=[2, 2], ceil_mode=True),
        case(_IMAGE, [3, 3], pooling_type="avg", ceil_mode=True, **_STRIDED),
        case(_IMAGE, [3, 3], pooling_type="avg", ceil_mode=True, exclusive=False, **_STRIDED),
        case(_IMAGE, [3, 3], pooling_type="avg", exclusive=False, paddings=[0, 2, 1, 0]),
        case(_IMAGE, [2, 3], pooling_type="avg", strides=[2, 2], padding_algorithm="SAME"),
        case((1, 5, 4, 2), [2, 2], padding_algorithm="VALID", data_format="NHWC", **_STRIDED),
        case(_IMAGE, [3, 4], pooling_type="avg", adaptive=True),
        case(_IMAGE, [9, 2], pooling_type="avg", adaptive=True, exclusive=False),
        case(_IMAGE, [1, 1], pooling_type="avg", adaptive=True),
        case(_IMAGE, [2, 2], global_pooling=True, **_STRIDED),
    ],
)
def pool2d(
    x: Tensor,
    kernel_size: IntArray,
    *,
    strides: Longs = (1, 1),
    paddings: Longs = (0, 0),
    ceil_mode: bool = False,
    exclusive: bool = True,
    data_format: Layout = "NCHW",
    pooling_type: Literal["max", "avg"] = "max",
    global_pooling: bool = False,
    adaptive: bool = False,
    padding_algorithm: PaddingAlgorithm = "EXPLICIT",
) -> Meta:
    """The maximum or the mean of each window of an image.

    `ceil_mode` keeps a last window that hangs over the edge. An `exclusive` mean does not count
    the padding. With `adaptive`, `kernel_size` is the size of the result, and the windows are
    spread evenly; with `global_pooling` there is one window. Padding is as in `conv2d`.
    A NaN anywhere in a window gives NaN; in a max pool, Paddle keeps only one that comes last.
    """
    modes = global_pooling, adaptive, ceil_mode
    return pooled_meta(2, x, data_format, kernel_size, modes, strides, paddings, padding_algorithm)


pool2d.kernel(_pool)


@pd_op.op(
    Pure,
    samples=[
        case(_VOLUME, kernel_size=[2, 3, 2], strides=[2, 2, 1], paddings=[0, 1, 0]),
        case(_VOLUME, kernel_size=[2, 2, 2], strides=[2, 2, 2], pooling_type="avg", ceil_mode=True),
        case(
            _VOLUME, kernel_size=[2, 3, 2], pooling_type="avg", adaptive=True, data_format="NDHWC"
        ),
    ],
)
def pool3d(
    x: Tensor,
    *,
    kernel_size: Longs,
    strides: Longs = (1, 1, 1),
    paddings: Longs = (0, 0, 0),
    ceil_mode: bool = False,
    exclusive: bool = True,
    data_format: Layout = "NCDHW",
    pooling_type: Literal["max", "avg"] = "max",
    global_pooling: bool = False,
    adaptive: bool = False,
    padding_algorithm: PaddingAlgorithm = "EXPLICIT",
) -> Meta:
    """`pool2d` over volumes."""
    modes, sizes = (global_pooling, adaptive, ceil_mode), tuple(kernel_size)
    return pooled_meta(3, x, data_format, sizes, modes, strides, paddings, padding_algorithm)


pool3d.kernel(_pool)


@pd_op.op(
    Pure,
    samples=[
        case(_IMAGE, kernel_size=[2, 3], strides=[2, 2], ceil_mode=True),
        case(_IMAGE, kernel_size=[3, 3], norm_type=4.0, **_STRIDED),
    ],
)
def lp_pool2d(
    x: Tensor,
    *,
    kernel_size: Shape,
    strides: Longs = (1, 1),
    paddings: Longs = (0, 0),
    ceil_mode: bool = False,
    exclusive: bool = True,
    data_format: Layout = "NCHW",
    pooling_type: str = "lp",
    global_pooling: bool = False,
    adaptive: bool = False,
    padding_algorithm: PaddingAlgorithm = "EXPLICIT",
    norm_type: float = 2.0,
) -> Meta:
    """The `norm_type`-th root of the sum of that power over each window of `pool2d`."""
    require(norm_type, "norm_type cannot be 0")
    modes, sizes = (global_pooling, adaptive, ceil_mode), tuple(kernel_size)
    return pooled_meta(2, x, data_format, sizes, modes, strides, paddings, padding_algorithm)


@lp_pool2d.kernel
@on_channels_first
@in_float32
def _(
    xp: ArrayModule, x: Array, *, norm_type: float, exclusive: bool, pooling_type: str, **how: Any
) -> Array:
    spans = spans_of(x.shape[2:], **how)
    if math.isinf(norm_type):
        return pooling.max_pool(xp, x, spans)
    return pooling.sum_pool(xp, x**norm_type, spans) ** (1 / norm_type)
