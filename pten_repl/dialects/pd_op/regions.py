"""Ops that read an image's features at boxes, or at learnt offsets."""

from typing import Any

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, in_float32, spread, to_host
from pten_kernels.resampling import sample

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Ints
from pten_repl.dialects.pd_op.images import image_dims, window_of
from pten_repl.dialects.pd_op.samples import case, given
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    check_size,
    known,
    like,
    product,
    require,
    require_floats,
    same_dim,
    same_dims,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.meta import Dims


def _images_of(boxes: DenseTensor, boxes_num: Array | None, batch: int) -> Array:
    lod = boxes.lod[-1] if boxes.lod else (0, len(boxes))
    counts = np.diff(lod) if boxes_num is None else to_host(boxes_num)
    require(len(counts) == batch and counts.sum() == len(boxes), "the boxes' counts do not fit")
    return np.repeat(np.arange(batch), counts)


_BOXES = given([[0.5, 0.5, 5.0, 3.0], [-2.0, 1.0, 9.0, 8.5], [1.0, 1.0, 1.2, 1.4]], "float32")


@pd_op.op(
    Pure,
    samples=[
        case((2, 2, 5, 6), _BOXES, given([1, 2], "int32"), pooled_height=2, pooled_width=3),
        case(
            (1, 2, 5, 6),
            _BOXES,
            given([3], "int32"),
            spatial_scale=0.5,
            sampling_ratio=2,
            aligned=True,
        ),
    ],
)
def roi_align(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor | None = None,
    *,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = False,
) -> Meta:
    """For each box (x1, y1, x2, y2), the means of points sampled in a grid of bins over it.

    `boxes_num` says how many boxes belong to each image; without it, the LoD of `boxes` does.
    """
    require_floats(x)
    channels = image_dims(x, "NCHW", 2)[1]
    return like(x, (boxes.shape[0], channels, pooled_height, pooled_width))


@roi_align.kernel
@in_float32
def _(
    xp: ArrayModule, x: Array, boxes: DenseTensor, boxes_num: Array | None, **attrs: Any
) -> Array:
    bins = attrs["pooled_height"], attrs["pooled_width"]
    corners = boxes.numpy().astype(x.dtype) * attrs["spatial_scale"] - 0.5 * attrs["aligned"]
    out = xp.zeros((len(boxes), x.shape[1], *bins), x.dtype)
    for row, image in enumerate(_images_of(boxes, boxes_num, len(x))):
        pooled = x[image]
        for axis, count in enumerate(bins):
            start, end = corners[row, 1 - axis :: 2]
            length = end - start if attrs["aligned"] else max(end - start, 1)
            weights = _bin_weights(start, length, count, attrs["sampling_ratio"], x.shape[2 + axis])
            pooled = xp.tensordot(pooled, xp.asarray(weights, x.dtype), (1, 1))
        out[row] = pooled
    return out


def _bin_weights(start: float, length: float, bins: int, ratio: int, size: int) -> Array:
    """How much each pixel along one axis gives to the mean of each bin's sampling points."""
    each = ratio if ratio > 0 else max(0, int(np.ceil(length / bins)))
    check_size(np, (bins, each, size), np.float64)
    points = start + (np.arange(bins * each) + 0.5) * length / max(1, bins * each)
    hats = np.maximum(0, 1 - np.abs(np.clip(points, 0, size - 1)[:, None] - np.arange(size)))
    hats[(points < -1) | (points > size)] = 0
    return hats.reshape(bins, each, size).sum(1) / max(1, each)


@pd_op.op(
    Pure,
    results=["out", "arg_max"],
    samples=[case((2, 2, 5, 6), _BOXES, given([1, 2], "int32"), pooled_height=2, pooled_width=3)],
)
def roi_pool(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor | None = None,
    *,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
) -> tuple[Meta, Meta]:
    """`roi_align` with boxes rounded to whole pixels, and the maximum of each bin."""
    out = like(x, (boxes.shape[0], image_dims(x, "NCHW", 2)[1], pooled_height, pooled_width))
    return out, out.with_dtype("int64")


@roi_pool.kernel
def _(
    xp: ArrayModule, x: Array, boxes: DenseTensor, boxes_num: Array | None, **attrs: Any
) -> tuple[Array, None]:
    bins = attrs["pooled_height"], attrs["pooled_width"]
    scaled = boxes.numpy() * attrs["spatial_scale"]
    corners = np.trunc(scaled + np.copysign(0.5, scaled)).astype(int)
    out = xp.zeros((len(boxes), x.shape[1], *bins), x.dtype)
    for row, image in enumerate(_images_of(boxes, boxes_num, len(x))):
        for cell in np.ndindex(bins):
            part = []
            for at, count, (start, end) in zip(
                cell, bins, corners[row].reshape(2, 2).T[::-1], strict=True
            ):
                length = max(end - start + 1, 1)
                bounds = start + at * length // count, start - (-(at + 1) * length // count)
                part.append(slice(*np.maximum(bounds, 0)))
            if (pixels := x[image, :, *part]).size:
                out[row, :, *cell] = pixels.max((1, 2))
    return out, None


@pd_op.op(
    Pure,
    samples=[
        case((2, 2, 4, 4), (2, 8, 3, 3), (3, 2, 2, 2), (2, 4, 3, 3)),
        case(
            *((1, 4, 4, 5), (1, 16, 2, 3), (2, 2, 2, 2)),
            strides=[2, 2],
            paddings=[1, 1],
            dilations=[2, 1],
            deformable_groups=2,
            groups=2,
        ),
    ],
)
def deformable_conv(
    x: Tensor,
    offset: Tensor,
    filter: Tensor,
    mask: Tensor | None = None,
    *,
    strides: Ints = (1, 1),
    paddings: Ints = (0, 0),
    dilations: Ints = (1, 1),
    deformable_groups: int = 1,
    groups: int = 1,
    im2col_step: int = 1,
) -> Meta:
    """`conv2d` in which each tap reads at its own (y, x) `offset`, and is weighed by `mask`.

    `im2col_step` only sets how much Paddle does at a time.
    """
    batch, channels, dims = image_dims(x, "NCHW", 2)
    same_dim(channels, product(filter.shape[1], groups), "the input's channels and the filter's")
    taps = [known(dim, "the size of the filter") for dim in filter.shape[2:]]
    counts = window_of(dims, taps, strides, paddings, "EXPLICIT", dilations).counts(dims)
    wanted = batch, product(2, deformable_groups, *taps), *counts
    batch, _, *sizes = same_dims(offset.shape, wanted, "the offsets' shape and the taps'")
    return like(x, (batch, filter.shape[0], *sizes))


@deformable_conv.kernel
@in_float32
def _(
    xp: ArrayModule,
    x: Array,
    offset: Array,
    filter: Array,
    mask: Array | None,
    *,
    deformable_groups: int,
    groups: int,
    im2col_step: int,
    **geometry: Dims,
) -> Array:
    taps = (len(x) * deformable_groups, *filter.shape[2:])
    offsets, points = offset.reshape(*taps, 2, *offset.shape[2:]), []
    for axis in range(2):
        within = spread(xp.arange(taps[1 + axis]) * geometry["dilations"][axis], 1 + axis, 5)
        between = spread(xp.arange(offset.shape[2 + axis]) * geometry["strides"][axis], 3 + axis, 5)
        starts = within + between - geometry["paddings"][axis]
        points.append(offsets[:, :, :, axis] + starts.astype(x.dtype))
    patches = sample(xp, x.reshape(taps[0], -1, *x.shape[2:]), points)
    if mask is not None:
        patches = patches * mask.reshape(points[0].shape)[:, None]
    rows = filter.reshape(groups, len(filter) // groups, -1)
    out = rows @ patches.reshape(len(x), groups, rows.shape[2], -1)
    return out.reshape(len(x), len(filter), *offset.shape[2:])
