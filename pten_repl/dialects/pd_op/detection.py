"""Ops that make boxes from a detector's features, and choose among them.

A box is (x1, y1, x2, y2). The choosing goes box by box, so it is done on the host.
"""

import math
from typing import Any, Literal

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, in_float32, to_host

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.activations import logistic
from pten_repl.dialects.pd_op.attributes import Floats, Ints
from pten_repl.dialects.pd_op.images import image_dims
from pten_repl.dialects.pd_op.samples import Drawn, between, case, given
from pten_repl.dialects.pd_op.shapes import Meta, like, product, require, require_rank, same_dim
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.meta import UNKNOWN, Dims


def _boxes(*shape: int) -> Drawn:
    return Drawn(lambda rng: rng.uniform([0, 0, 4, 4], [3, 3, 8, 8], (*shape, 4)), "float32")


def _survivors(boxes: Array, threshold: float, eta: float = 1, extra: int = 0) -> list[int]:
    """The boxes that overlap no earlier survivor by more than a threshold that shrinks by `eta`."""
    areas = np.prod(boxes[:, 2:] - boxes[:, :2] + extra, 1) * (boxes[:, 2:] >= boxes[:, :2]).all(1)
    kept, worst = [], np.zeros(len(boxes))
    for index, box in enumerate(boxes):
        if worst[index] <= threshold:
            kept.append(index)
            sides = np.minimum(box[2:], boxes[:, 2:]) - np.maximum(box[:2], boxes[:, :2])
            shared = np.prod(sides + extra, 1) * (sides >= 0).all(1)
            worst = np.fmax(worst, shared / (areas[index] + areas - shared))
            threshold *= eta if eta < 1 and threshold > 0.5 else 1
    return kept


@pd_op.op(Pure, samples=[case(_boxes(12), threshold=0.5)])
def nms(x: Tensor, *, threshold: float = 1.0) -> Meta:
    """The indices of the boxes, best first, whose overlap with each kept one is within bounds."""
    require_rank(x, 2)
    return Meta("int64", [UNKNOWN])


@nms.kernel
def _(xp: ArrayModule, x: Array, *, threshold: float) -> Array:
    return xp.asarray(np.array(_survivors(to_host(x), threshold), np.int64))


_SCORED = _boxes(2, 9), between(0, 1, 2, 3, 9)


@pd_op.op(
    Pure,
    results=["out", "index", "nms_rois_num"],
    samples=[
        case(*_SCORED, score_threshold=0.2, nms_top_k=6, keep_top_k=4, nms_threshold=0.5),
        case(*_SCORED, nms_threshold=0.8, nms_eta=0.8, normalized=False, background_label=-1),
    ],
)
def multiclass_nms3(
    bboxes: Tensor,
    scores: Tensor,
    rois_num: Tensor | None = None,
    *,
    score_threshold: float = 0.0,
    nms_top_k: int = -1,
    keep_top_k: int = -1,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = 0,
) -> tuple[Meta, Meta, Meta]:
    """`nms` for each class of each image, as rows of (class, score, x1, y1, x2, y2).

    `bboxes` is [images, boxes, 4] and `scores` is [images, classes, boxes]. Also given are each
    row's index among all boxes, and the number of rows for each image.
    """
    require(scores.ndim == 3, "only scores of [images, classes, boxes] are supported")
    same_dim(bboxes.shape[-1], 4, "a box's size and 4")
    return like(bboxes, [UNKNOWN, 6]), Meta("int32", [UNKNOWN, 1]), Meta("int32", scores.shape[:1])


@multiclass_nms3.kernel
@in_float32
def _(
    xp: ArrayModule, bboxes: Array, scores: Array, rois_num: DenseTensor | None, **attrs: Any
) -> tuple[Array, ...]:
    def best(marks: Array, limit: int) -> Array:
        return np.argsort(-marks, kind="stable")[: None if limit < 0 else limit]

    overlap = attrs["nms_threshold"], attrs["nms_eta"], int(not attrs["normalized"])
    rows, indices, counts = [], [], []
    for image, (boxes, marks) in enumerate(zip(to_host(bboxes), to_host(scores), strict=True)):
        found = []
        for label in sorted(set(range(len(marks))) - {attrs["background_label"]}):
            order = best(marks[label], attrs["nms_top_k"])
            order = order[marks[label, order] > attrs["score_threshold"]]
            found += [(label, index) for index in order[_survivors(boxes[order], *overlap)]]
        kept = best(np.array([marks[pair] for pair in found]), attrs["keep_top_k"])
        found = [found[place] for place in sorted(kept)]
        rows += [[label, marks[label, index], *boxes[index]] for label, index in found]
        indices += [image * len(boxes) + index for _, index in found]
        counts.append(len(found))
    out, places = xp.asarray(np.array(rows, bboxes.dtype)), xp.asarray(np.array(indices, np.int32))
    return out.reshape(len(rows), 6), places[:, None], xp.asarray(counts, np.int32)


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
    boxes = np.concatenate([(centre - reach) / size, (centre + reach) / size], -1)
    parts = boxes.clip(0, 1) if attrs["clip"] else boxes, np.zeros_like(boxes) + attrs["variances"]
    return tuple(xp.asarray(part, input.dtype) for part in parts)


_DECODE: dict[str, Any] = {"code_type": "decode_center_size"}


@pd_op.op(
    Pure,
    samples=[
        case(_boxes(3), between(0.1, 1, 3, 4), _boxes(2)),
        case(_boxes(3), None, (2, 3, 4), variance=[0.1, 0.1, 0.2, 0.2], **_DECODE),
        case(
            _boxes(2), between(0.1, 0.3, 2, 4), (2, 3, 4), box_normalized=False, axis=1, **_DECODE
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
