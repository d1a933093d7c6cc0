"""Ops that make boxes from a detector's features. A box is (x1, y1, x2, y2)."""

import math
from typing import Any, Literal

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, in_float32

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.activations import logistic
from pten_repl.dialects.pd_op.attributes import Floats, Ints
from pten_repl.dialects.pd_op.images import image_dims
from pten_repl.dialects.pd_op.samples import between, case, given, rectangles
from pten_repl.dialects.pd_op.shapes import Meta, like, product, same_dim
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.meta import Dims

_SIZES = given([[60, 80]], "int32")


@pd_op.op(
    Pure,
    results=["boxes", "scores"],
    samples=[
        case((1, 14, 2, 3), _SIZES, anchors=[10, 13, 16, 30], class_num=2, conf_thresh=0.4),
        case((1, 7, 2, 2), _SIZES, anchors=[9, 7], clip_bbox=False, scale_x_y=1.2, iou_aware=True),
    ],
)
def yolo_box(
    x: Tensor,
    img_size: Tensor,
    *,
    anchors: Ints,
    class_num: int = 1,
    conf_thresh: float = 0.01,
    downsample_ratio: int = 32,
    clip_bbox: bool = True,
    scale_x_y: float = 1.0,
    iou_aware: bool = False,
    iou_aware_factor: float = 0.5,
) -> tuple[Meta, Meta]:
    """A YOLOv3 head's boxes, in pixels of `img_size`, and its scores; zeros below `conf_thresh`."""
    batch, channels, dims = image_dims(x, "NCHW", 2)
    same_dim(channels, len(anchors) // 2 * (5 + class_num + iou_aware), "the channels and the need")
    count = product(len(anchors) // 2, *dims)
    return like(x, (batch, count, 4)), like(x, (batch, count, class_num))


@yolo_box.kernel
@in_float32
def _(
    xp: ArrayModule, x: Array, img_size: Array, *, anchors: Dims, **attrs: Any
) -> tuple[Array, ...]:
    (batch, _, rows, columns), count, stretch = x.shape, len(anchors) // 2, attrs["scale_x_y"]
    fields = x[:, count * attrs["iou_aware"] :].reshape(batch, count, -1, rows, columns)
    fields = xp.moveaxis(fields, 2, -1)
    confidence = logistic(xp, fields[..., 4])
    if attrs["iou_aware"]:
        share = attrs["iou_aware_factor"]
        confidence = confidence ** (1 - share) * logistic(xp, x[:, :count]) ** share
    size, grid = img_size[:, None, None, None, ::-1], xp.asarray([columns, rows])
    cells = xp.stack(xp.meshgrid(xp.arange(columns), xp.arange(rows)), -1)
    centre = (cells + logistic(xp, fields[..., :2]) * stretch - (stretch - 1) / 2) * size / grid
    shapes = xp.asarray(anchors).reshape(count, 1, 1, 2) / (grid * attrs["downsample_ratio"])
    reach = xp.exp(fields[..., 2:4]) * shapes * size / 2
    low, high = centre - reach, centre + reach
    if attrs["clip_bbox"]:
        low, high = xp.maximum(low, 0), xp.minimum(high, size - 1)
    parts = xp.concatenate([low, high], -1), confidence[..., None] * logistic(xp, fields[..., 5:])
    is_sure = confidence[..., None] >= attrs["conf_thresh"]
    kept = (xp.where(is_sure, part, 0).astype(x.dtype) for part in parts)
    return tuple(part.reshape(batch, -1, part.shape[-1]) for part in kept)


def _prior_shapes(
    min_sizes: Floats, max_sizes: Floats, aspect_ratios: Floats, flip: bool, squares_first: bool
) -> list[tuple[float, float]]:
    ratios = [1.0]
    for ratio in aspect_ratios:
        if all(abs(ratio - seen) >= 1e-6 for seen in ratios):
            ratios += [ratio, 1 / ratio] if flip else [ratio]
    shapes = []
    for at, size in enumerate(min_sizes):
        small, *others = [(size * math.sqrt(ratio), size / math.sqrt(ratio)) for ratio in ratios]
        large = [
            (math.sqrt(size * most), math.sqrt(size * most)) for most in max_sizes[at : at + 1]
        ]
        shapes += [small, *large, *others] if squares_first else [small, *others, *large]
    return shapes


_PRIORS: dict[str, Any] = {"min_sizes": [2.0, 3.0], "max_sizes": [4.0, 5.0], "aspect_ratios": [2.0]}


@pd_op.op(
    Pure,
    results=["out", "var"],
    samples=[
        case((1, 1, 1, 2), (1, 1, 4, 6), **_PRIORS),
        case(
            *((1, 1, 2, 1), (1, 1, 4, 6)),
            **_PRIORS | {"flip": False, "clip": False, "step_w": 2.0, "step_h": 1.0},
            min_max_aspect_ratios_order=True,
        ),
    ],
)
def prior_box(
    input: Tensor,
    image: Tensor,
    *,
    min_sizes: Floats,
    max_sizes: Floats = (),
    aspect_ratios: Floats = (),
    variances: Floats = (0.1, 0.1, 0.2, 0.2),
    flip: bool = True,
    clip: bool = True,
    step_w: float = 0.0,
    step_h: float = 0.0,
    offset: float = 0.5,
    min_max_aspect_ratios_order: bool = False,
) -> tuple[Meta, Meta]:
    """SSD's default boxes for each pixel of `input`, as shares of `image`; and their variances."""
    count = len(_prior_shapes(min_sizes, max_sizes, aspect_ratios, flip, False))
    out = like(input, (*image_dims(input, "NCHW", 2)[2], count, 4))
    return out, out


@prior_box.kernel
def _(xp: ArrayModule, input: DenseTensor, image: DenseTensor, **attrs: Any) -> tuple[Array, ...]:
    names = "min_sizes", "max_sizes", "aspect_ratios", "flip", "min_max_aspect_ratios_order"
    reach = np.array(_prior_shapes(*(attrs[name] for name in names))) / 2
    size, grid = np.array(image.shape[:1:-1]), input.shape[:1:-1]
    steps = np.array([attrs["step_w"], attrs["step_h"]])
    cells = np.stack(np.meshgrid(*map(np.arange, grid)), -1)[:, :, None]
    centre = (cells + attrs["offset"]) * (steps if steps.all() else size / grid)
    priors = np.concatenate([(centre - reach) / size, (centre + reach) / size], -1)
    parts = (
        priors.clip(0, 1) if attrs["clip"] else priors,
        np.zeros_like(priors) + attrs["variances"],
    )
    return tuple(xp.asarray(part, input.dtype) for part in parts)


_DECODE: dict[str, Any] = {"code_type": "decode_center_size"}


@pd_op.op(
    Pure,
    samples=[
        case(rectangles(3), between(0.1, 1, 3, 4), rectangles(2)),
        case(rectangles(3), None, (2, 3, 4), variance=[0.1, 0.1, 0.2, 0.2], **_DECODE),
        case(
            rectangles(2),
            between(0.1, 0.3, 2, 4),
            (2, 3, 4),
            box_normalized=False,
            axis=1,
            **_DECODE,
        ),
    ],
)
def box_coder(
    prior_box: Tensor,
    prior_box_var: Tensor | None,
    target_box: Tensor,
    *,
    code_type: Literal["encode_center_size", "decode_center_size"] = "encode_center_size",
    box_normalized: bool = True,
    axis: int = 0,
    variance: Floats = (),
) -> Meta:
    """Boxes as offsets from each prior box, or boxes from such offsets."""
    if code_type == "decode_center_size":
        return like(target_box)
    return like(target_box, (target_box.shape[0], prior_box.shape[0], 4))


@box_coder.kernel
@in_float32
def _(
    xp: ArrayModule, prior_box: Array, prior_box_var: Array | None, target_box: Array, **attrs: Any
) -> Array:
    extra, decodes = int(not attrs["box_normalized"]), attrs["code_type"] == "decode_center_size"
    spreads = prior_box_var
    if spreads is None:
        spreads = xp.asarray([attrs["variance"] or [1] * 4], prior_box.dtype)
    if decodes and attrs["axis"]:
        prior_box, spreads = prior_box[:, None], spreads[:, None]
    size = prior_box[..., 2:] - prior_box[..., :2] + extra
    centre = prior_box[..., :2] + size / 2
    if decodes:
        offsets = target_box * spreads
        middle, reach = centre + offsets[..., :2] * size, xp.exp(offsets[..., 2:]) * size / 2
        return xp.concatenate([middle - reach, middle + reach - extra], -1)
    low, high = target_box[:, None, :2], target_box[:, None, 2:]
    offsets = ((low + high) / 2 - centre) / size, xp.log(xp.abs((high - low + extra) / size))
    return xp.concatenate(offsets, -1) / spreads
