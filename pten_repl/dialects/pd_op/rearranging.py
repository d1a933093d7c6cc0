"""Ops that pad a tensor, or move an image's elements between its channels and its pixels."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pten_kernels.arrays import Array, ArrayModule
from pten_kernels.windows import padded

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Double, Ints, Layout
from pten_repl.dialects.pd_op.images import image_dims, image_meta, on_channels_first
from pten_repl.dialects.pd_op.operands import Foreseen, IntArray, Scalar
from pten_repl.dialects.pd_op.samples import case, ints
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    check_size,
    divided,
    grown,
    like,
    product,
    require,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.meta import Dims


def _pairs(paddings: Sequence[int], rank: int) -> list[tuple[int, int]]:
    require(len(paddings) == 2 * rank, f"it needs {2 * rank} paddings, not {len(paddings)}")
    return list(zip(paddings[::2], paddings[1::2], strict=True))


def _padded_dims(dims: Dims, pairs: Sequence[Foreseen]) -> Dims:
    return tuple(
        grown(dim, None if None in pair else sum(pair))
        for dim, pair in zip(dims, pairs, strict=True)
    )


def _constant(xp: ArrayModule, x: Array, pairs: list[tuple[int, int]], value: float) -> Array:
    """A negative padding cuts."""
    check_size(xp, _padded_dims(x.shape, pairs), x.dtype)
    kept = x[*[slice(max(0, -before), min(0, after) or None) for before, after in pairs], ...]
    return padded(xp, kept, [(max(0, a), max(0, b)) for a, b in pairs], value, first=0)


@pd_op.op(
    Pure,
    samples=[case((2, 3), 1.5, paddings=[1, 0, 2, 1]), case(ints(0, 9, 3), 7.0, paddings=[0, 2])],
)
def pad(x: Tensor, pad_value: Scalar = 0.0, *, paddings: Ints) -> Meta:
    """`x` with `pad_value` around it. `paddings` has a (before, after) pair for each axis."""
    return like(x, _padded_dims(x.shape, _pairs(paddings, x.ndim)))


@pad.kernel
def _(xp: ArrayModule, x: Array, pad_value: float, *, paddings: Dims) -> Array:
    return _constant(xp, x, _pairs(paddings, x.ndim), pad_value)


_VOLUME = (1, 1, 2, 3, 3)


@pd_op.op(
    Pure,
    samples=[
        case(_VOLUME, [1, 0, 0, 2, 1, 0], pad_value=2.5),
        case(_VOLUME, [-1, 1, 0, -1, 0, 0]),
        *(case(_VOLUME, [2, 1, 0, 2, 1, 0], mode=mode) for mode in ("reflect", "circular")),
        case((1, 2, 2, 2, 2), [3, 0, 1, 1, 0, 0], mode="replicate", data_format="NDHWC"),
    ],
)
def pad3d(
    x: Tensor,
    paddings: IntArray,
    *,
    mode: Literal["constant", "reflect", "replicate", "circular"] = "constant",
    pad_value: Double = 0.0,
    data_format: Layout = "NCDHW",
) -> Meta:
    """Pad volumes by [left, right, top, bottom, front, back].

    The padding holds `pad_value`, the mirror image, the edge, or the opposite side.
    """
    batch, channels, dims = image_dims(x, data_format, 3)
    sizes = _padded_dims(dims, _pairs(paddings, 3)[::-1])
    return image_meta(x, data_format, batch, channels, sizes)


@pad3d.kernel
@on_channels_first
def _(xp: ArrayModule, x: Array, paddings: Dims, *, mode: str, pad_value: float) -> Array:
    pairs = [(0, 0), (0, 0), *_pairs(paddings, 3)[::-1]]
    if mode == "constant":
        return _constant(xp, x, pairs, pad_value)
    check_size(xp, _padded_dims(x.shape, pairs), x.dtype)
    for axis, (before, after) in enumerate(pairs):
        if before or after:
            size = x.shape[axis]
            most = max(before, after) if mode == "reflect" else 0
            require(most < size, f"a dim of {size} is too small to {mode} by {max(before, after)}")
            at = np.arange(-before, size + after)
            mirrored = size - 1 - np.abs(size - 1 - np.abs(at))
            sources = {
                "reflect": mirrored,
                "replicate": at.clip(0, size - 1),
                "circular": at % size,
            }
            x = xp.take(x, xp.asarray(sources[mode]), axis)
    return x


@pd_op.op(
    Pure,
    samples=[
        case((1, 8, 2, 3), upscale_factor=2),
        case((1, 2, 3, 8), upscale_factor=2, data_format="NHWC"),
    ],
)
def pixel_shuffle(x: Tensor, *, upscale_factor: int = 1, data_format: Layout = "NCHW") -> Meta:
    """Spread each run of `upscale_factor` squared channels over a square of pixels."""
    batch, channels, dims = image_dims(x, data_format, 2)
    sizes = [product(dim, upscale_factor) for dim in dims]
    return image_meta(x, data_format, batch, divided(channels, upscale_factor**2), sizes)


@pixel_shuffle.kernel
@on_channels_first
def _(xp: ArrayModule, x: Array, *, upscale_factor: int) -> Array:
    (n, c, h, w), k = x.shape, upscale_factor
    squares = x.reshape(n, c // k**2, k, k, h, w).transpose(0, 1, 4, 2, 5, 3)
    return squares.reshape(n, c // k**2, h * k, w * k)


@pd_op.op(
    Pure,
    samples=[
        case((1, 2, 4, 6), downscale_factor=2),
        case((1, 4, 2, 3), downscale_factor=2, data_format="NHWC"),
    ],
)
def pixel_unshuffle(x: Tensor, *, downscale_factor: int = 1, data_format: Layout = "NCHW") -> Meta:
    """Undo `pixel_shuffle`."""
    batch, channels, dims = image_dims(x, data_format, 2)
    sizes = [divided(dim, downscale_factor) for dim in dims]
    return image_meta(x, data_format, batch, product(channels, downscale_factor**2), sizes)


@pixel_unshuffle.kernel
@on_channels_first
def _(xp: ArrayModule, x: Array, *, downscale_factor: int) -> Array:
    (n, c, h, w), k = x.shape, downscale_factor
    squares = x.reshape(n, c, h // k, k, w // k, k).transpose(0, 1, 3, 5, 2, 4)
    return squares.reshape(n, c * k**2, h // k, w // k)


@pd_op.op(
    Pure, samples=[case((1, 6, 2, 2), groups=2), case((1, 2, 1, 6), groups=3, data_format="NHWC")]
)
def channel_shuffle(x: Tensor, *, groups: int, data_format: Layout = "NCHW") -> Meta:
    """Deal the channels out so that neighbours come from different groups."""
    divided(image_dims(x, data_format, 2)[1], groups)
    return like(x)


@channel_shuffle.kernel
@on_channels_first
def _shuffled(xp: ArrayModule, x: Array, *, groups: int) -> Array:
    grouped = x.reshape(len(x), groups, x.shape[1] // groups, *x.shape[2:])
    return grouped.swapaxes(1, 2).reshape(x.shape)


@pd_op.op(Pure)
def shuffle_channel(x: Tensor, *, group: int = 1) -> Meta:
    """`channel_shuffle`, as Paddle 1 had it."""
    divided(image_dims(x, "NCHW", 2)[1], group)
    return like(x)


@shuffle_channel.kernel
def _(xp: ArrayModule, x: Array, *, group: int) -> Array:
    return _shuffled(xp, x, groups=group, data_format="NCHW")


@pd_op.op(
    Pure,
    samples=[
        case((4, 5, 1, 2), seg_num=2),
        case((3, 1, 2, 5), seg_num=3, shift_ratio=0.3, data_format="NHWC"),
    ],
)
def temporal_shift(
    x: Tensor, *, seg_num: int, shift_ratio: float = 0.25, data_format: Layout = "NCHW"
) -> Meta:
    """In clips of `seg_num` frames, delay one share of the channels and advance another."""
    divided(image_dims(x, data_format, 2)[0], seg_num)
    return like(x)


@temporal_shift.kernel
@on_channels_first
def _(xp: ArrayModule, x: Array, *, seg_num: int, shift_ratio: float) -> Array:
    one, two = (int(np.float32(x.shape[1] * n) * np.float32(shift_ratio)) for n in (1, 2))
    clips = x.reshape(len(x) // seg_num, seg_num, *x.shape[1:])
    out = xp.zeros(clips.shape, x.dtype)
    out[:, 1:, :one] = clips[:, :-1, :one]
    out[:, :-1, one:two] = clips[:, 1:, one:two]
    out[:, :, two:] = clips[:, :, two:]
    return out.reshape(x.shape)
