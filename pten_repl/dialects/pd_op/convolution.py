"""Convolutions, and gathering and summing the patches that they work on."""

import functools
import math
from collections.abc import Sequence
from typing import Any

from pten_kernels.arrays import Array, ArrayModule
from pten_kernels.convolution import convolve, convolve_transposed
from pten_kernels.windows import Window, gathered, overlap_added, padded

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Ints, Layout, PaddingAlgorithm
from pten_repl.dialects.pd_op.images import image_dims, image_meta, on_channels_first, window_of
from pten_repl.dialects.pd_op.operands import Foreseen, IntArray
from pten_repl.dialects.pd_op.samples import case
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    check_size,
    divided,
    like,
    product,
    require,
    require_floats,
    require_one_dtype,
    require_rank,
    same_dim,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.meta import UNKNOWN, Dims

_IMAGE, _LAST = (2, 4, 6, 5), (1, 6, 5, 4)


def _convolved(
    rank: int, x: Tensor, filter: Tensor, groups: int, data_format: str, *geometry: Any
) -> Meta:
    batch, channels, dims = image_dims(x, data_format, rank)
    _check_filter(x, filter, groups)
    same_dim(channels, product(filter.shape[1], groups), "the input's channels and the filter's")
    sizes = filter.shape[2:]
    counts = (
        (UNKNOWN,) * rank if UNKNOWN in sizes else window_of(dims, sizes, *geometry).counts(dims)
    )
    return image_meta(x, data_format, batch, filter.shape[0], counts)


def _check_filter(x: Tensor, filter: Tensor, groups: int) -> None:
    require_rank(filter, x.ndim, name="the filter")
    require_one_dtype(x, filter)
    require_floats(x)
    divided(filter.shape[0], groups)


# A model asks for the same few windows at every run, and a small convolution takes no longer.
_remembered_window = functools.lru_cache(maxsize=1024)(window_of)


@on_channels_first
def _convolve(xp: ArrayModule, x: Array, filter: Array, *, groups: int, **geometry: Any) -> Array:
    window = _remembered_window(x.shape[2:], filter.shape[2:], **geometry)
    if any(map(any, window.pads)):
        check_size(xp, (len(x), len(filter), *window.counts(x.shape[2:])), x.dtype)
    return convolve(xp, x, filter, window, groups)


def _flops(out: Any, x: Any, filter: Any, *rest: Any, **attrs: Any) -> int:
    return 2 * int(math.prod(out.shape + filter.shape[1:]))


@pd_op.op(
    Pure,
    flops=_flops,
    samples=[
        case(_IMAGE, (3, 4, 3, 3), paddings=[1, 1]),
        case(_IMAGE, (3, 4, 1, 1)),
        case(_IMAGE, (3, 4, 1, 1), strides=[2, 2], paddings=[1, 0]),
        case(
            _IMAGE, (6, 2, 3, 2), strides=[2, 1], paddings=[1, 0, 2, 1], dilations=[1, 2], groups=2
        ),
        case(_IMAGE, (2, 4, 3, 2), strides=[2, 2], dilations=[2, 2], padding_algorithm="SAME"),
        case(_LAST, (2, 4, 2, 3), paddings=[3, 3], padding_algorithm="VALID", data_format="NHWC"),
    ],
)
def conv2d(
    input: Tensor,
    filter: Tensor,
    *,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    padding_algorithm: PaddingAlgorithm = "EXPLICIT",
    dilations: Ints = (1, 1),
    groups: int = 1,
    data_format: Layout = "NCHW",
) -> Meta:
    """Slide a filter of [out channels, in channels / groups, height, width] over images.

    `paddings` has one number for each axis, or a (before, after) pair for each. "VALID" means no
    padding. "SAME" pads so that a dim becomes ceil(dim / stride), and ignores `dilations`.
    """
    geometry = strides, paddings, padding_algorithm, dilations
    return _convolved(2, input, filter, groups, data_format, *geometry)


conv2d.kernel(_convolve)
depthwise_conv2d = pd_op.alias(
    "depthwise_conv2d",
    conv2d,
    "`conv2d` in which each input channel is a group.",
    samples=[
        case(_IMAGE, (4, 1, 3, 3), paddings=[1, 1], groups=4),
        case(_IMAGE, (4, 1, 3, 2), strides=[2, 2], paddings=[2, 1], dilations=[2, 1], groups=4),
        case(_LAST, (8, 1, 3, 3), groups=4, data_format="NHWC"),
    ],
)


@pd_op.op(
    Pure,
    flops=_flops,
    samples=[
        case((1, 2, 4, 3, 4), (3, 2, 2, 2, 3), strides=[2, 1, 1], paddings=[1, 0, 1]),
        case((1, 3, 4, 3, 2), (2, 1, 2, 2, 2), dilations=[1, 2, 1], groups=2, data_format="NDHWC"),
    ],
)
def conv3d(
    input: Tensor,
    filter: Tensor,
    *,
    strides: Ints = (1, 1, 1),
    paddings: Ints = (0, 0, 0),
    padding_algorithm: PaddingAlgorithm = "EXPLICIT",
    groups: int = 1,
    dilations: Ints = (1, 1, 1),
    data_format: Layout = "NCDHW",
) -> Meta:
    """`conv2d` over volumes."""
    geometry = strides, paddings, padding_algorithm, dilations
    return _convolved(3, input, filter, groups, data_format, *geometry)


conv3d.kernel(_convolve)


def _enlarged(dims: Dims, window: Window, extra: Sequence[int], asked: Foreseen) -> Dims:
    """The dims that a transposed convolution gives."""
    rank, sizes = len(dims), []
    require({len(extra), len(asked)} <= {0, rank}, f"an output size or padding has {rank} entries")
    for axis, (dim, stride) in enumerate(zip(dims, window.strides, strict=True)):
        least = (dim - 1) * stride - sum(window.pads[axis]) + window.extents[axis]
        size = asked[axis] if asked else least + (extra[axis] if extra else 0)
        if size is None or (dim == UNKNOWN and not asked):
            size = UNKNOWN
        elif dim != UNKNOWN:
            most = least + max(stride, window.dilations[axis]) - 1
            require(
                0 < least <= size <= most, f"a dim of {dim} gives {least} to {most}, not {size}"
            )
        sizes.append(size)
    return tuple(sizes)


def _transposed(
    rank: int,
    x: Tensor,
    filter: Tensor,
    groups: int,
    data_format: str,
    output: tuple[Sequence[int], Foreseen],
    *geometry: Any,
) -> Meta:
    batch, channels, dims = image_dims(x, data_format, rank)
    _check_filter(x, filter, groups)
    same_dim(channels, filter.shape[0], "the input's channels and the filter's")
    sizes = filter.shape[2:]
    unknown = (UNKNOWN,) * rank
    dims = (
        unknown if UNKNOWN in sizes else _enlarged(dims, window_of(dims, sizes, *geometry), *output)
    )
    return image_meta(x, data_format, batch, product(filter.shape[1], groups), dims)


@on_channels_first
def _convolve_transposed(
    xp: ArrayModule,
    x: Array,
    filter: Array,
    output_size: Dims,
    *,
    output_padding: Dims,
    groups: int,
    **geometry: Any,
) -> Array:
    window = window_of(x.shape[2:], filter.shape[2:], **geometry)
    dims = _enlarged(x.shape[2:], window, output_padding, output_size)
    check_size(xp, (len(x), filter.shape[1] * groups, *dims), x.dtype)
    return convolve_transposed(xp, x, filter, window, groups, dims)


def _transposed_flops(out: Any, x: Any, filter: Any, *rest: Any, **attrs: Any) -> int:
    return _flops(x, out, filter)


_SMALL = (2, 4, 3, 2)


@pd_op.op(
    Pure,
    flops=_transposed_flops,
    samples=[
        case(_SMALL, (4, 2, 3, 3), strides=[2, 2], paddings=[1, 1], output_padding=[1, 0]),
        case(_SMALL, (4, 1, 2, 2), [7, 5], strides=[2, 2], groups=2),
        case(_SMALL, (2, 1, 2, 3), paddings=[0, 1, 1, 0], dilations=[2, 1], data_format="NHWC"),
        case(_SMALL, (4, 1, 3, 3), strides=[2, 2], padding_algorithm="SAME"),
    ],
)
def conv2d_transpose(
    x: Tensor,
    filter: Tensor,
    output_size: IntArray = (),
    *,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    output_padding: Ints = (),
    padding_algorithm: PaddingAlgorithm = "EXPLICIT",
    groups: int = 1,
    dilations: Ints = (1, 1),
    data_format: Layout = "NCHW",
) -> Meta:
    """The transpose of `conv2d`. The filter is [in channels, out channels / groups, height, width].

    With a stride, several sizes are possible: `output_size` picks one, or else `output_padding`
    is added to the smallest.
    """
    geometry = strides, paddings, padding_algorithm, dilations
    return _transposed(2, x, filter, groups, data_format, (output_padding, output_size), *geometry)


conv2d_transpose.kernel(_convolve_transposed)
depthwise_conv2d_transpose = pd_op.alias(
    "depthwise_conv2d_transpose",
    conv2d_transpose,
    "`conv2d_transpose` in which each input channel is a group.",
    samples=[case(_SMALL, (4, 1, 3, 3), strides=[2, 2], paddings=[1, 1], groups=4)],
)


@pd_op.op(
    Pure,
    flops=_transposed_flops,
    samples=[case((1, 2, 2, 3, 2), (2, 2, 2, 2, 3), strides=[2, 1, 2], paddings=[0, 1, 1])],
)
def conv3d_transpose(
    x: Tensor,
    filter: Tensor,
    *,
    strides: Ints = (1, 1, 1),
    paddings: Ints = (0, 0, 0),
    output_padding: Ints = (),
    output_size: Ints = (),
    padding_algorithm: PaddingAlgorithm = "EXPLICIT",
    groups: int = 1,
    dilations: Ints = (1, 1, 1),
    data_format: Layout = "NCDHW",
) -> Meta:
    """`conv2d_transpose` over volumes."""
    geometry = strides, paddings, padding_algorithm, dilations
    output = output_padding, tuple(output_size)
    return _transposed(3, x, filter, groups, data_format, output, *geometry)


conv3d_transpose.kernel(_convolve_transposed)


def _patch_window(kernel_sizes: Dims, strides: Dims, paddings: Dims, dilations: Dims) -> Window:
    require(len(paddings) == 4, "paddings must be [top, left, bottom, right]")
    pads = [*paddings[::2], *paddings[1::2]]
    return window_of((UNKNOWN, UNKNOWN), kernel_sizes, strides, pads, "EXPLICIT", dilations)


@pd_op.op(
    Pure,
    samples=[
        case((1, 2, 4, 5), kernel_sizes=[2, 3]),
        case(_IMAGE, kernel_sizes=[2, 2], strides=[3, 2], paddings=[1, 0, 2, 1], dilations=[2, 1]),
    ],
)
def unfold(
    x: Tensor,
    *,
    kernel_sizes: Ints,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0, 0, 0),
    dilations: Ints = (1, 1),
) -> Meta:
    """The patches that a convolution would see, as [N, C * patch's elements, positions]."""
    batch, channels, dims = image_dims(x, "NCHW", 2)
    window = _patch_window(*map(tuple, (kernel_sizes, strides, paddings, dilations)))
    return like(x, [batch, product(channels, *kernel_sizes), product(*window.counts(dims))])


@unfold.kernel
def _(xp: ArrayModule, x: Array, **geometry: Dims) -> Array:
    window = _patch_window(**geometry)
    counts = window.counts(x.shape[2:])
    dims = len(x), x.shape[1] * math.prod(window.sizes), math.prod(counts)
    check_size(xp, dims, x.dtype)
    return gathered(xp, padded(xp, x, window.pads), window, counts).copy().reshape(dims)


@pd_op.op(
    Pure,
    samples=[
        case((2, 8, 6), output_sizes=[3, 4], kernel_sizes=[2, 2]),
        case((1, 4, 9), output_sizes=[4, 4], kernel_sizes=[2, 2], strides=[2, 2], paddings=[1] * 4),
    ],
)
def fold(
    x: Tensor,
    *,
    output_sizes: Ints,
    kernel_sizes: Ints,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0, 0, 0),
    dilations: Ints = (1, 1),
) -> Meta:
    """The transpose of `unfold`: patches summed into images of `output_sizes`."""
    require_rank(x, 3)
    window = _patch_window(*map(tuple, (kernel_sizes, strides, paddings, dilations)))
    same_dim(x.shape[2], product(*window.counts(output_sizes)), "the numbers of patches")
    return like(x, [x.shape[0], divided(x.shape[1], product(*kernel_sizes)), *output_sizes])


@fold.kernel
def _(xp: ArrayModule, x: Array, *, output_sizes: Dims, **geometry: Dims) -> Array:
    window = _patch_window(**geometry)
    channels = x.shape[1] // math.prod(window.sizes)
    patches = x.reshape(len(x), channels, *window.sizes, *window.counts(output_sizes))
    return overlap_added(xp, patches, window, output_sizes)
