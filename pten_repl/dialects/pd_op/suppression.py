"""Ops that choose among boxes (x1, y1, x2, y2). They go box by box, so they work on the host."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, in_float32, to_host

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.samples import between, case, rectangles
from pten_repl.dialects.pd_op.shapes import Meta, check_size, like, require, require_rank, same_dim
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure
from pten_repl.tensors.dense_tensor import DenseTensor
from pten_repl.tensors.meta import UNKNOWN

_Chooser = Callable[[Array, Array], Iterable[tuple[int, float]]]
"""From one class's boxes and scores, best first, to the place and new score of each it keeps."""


def _overlaps(one: Array, other: Array, extra: int) -> Array:
    """Intersection over union. `extra` is 1 where corners count pixels."""

    def area(low: Array, high: Array) -> Array:
        return np.prod(high - low + extra, -1) * (high >= low).all(-1)

    shared = area(
        np.maximum(one[..., :2], other[..., :2]), np.minimum(one[..., 2:], other[..., 2:])
    )
    return shared / (
        area(one[..., :2], one[..., 2:]) + area(other[..., :2], other[..., 2:]) - shared
    )


def _survivors(boxes: Array, threshold: float, eta: float = 1, extra: int = 0) -> list[int]:
    """The boxes that overlap no earlier survivor by more than a threshold that shrinks by `eta`."""
    kept, worst = [], np.zeros(len(boxes))
    for index, box in enumerate(boxes):
        if worst[index] <= threshold:
            kept.append(index)
            worst = np.fmax(worst, _overlaps(box, boxes, extra))
            threshold *= eta if eta < 1 and threshold > 0.5 else 1
    return kept


def _detections(bboxes: Tensor, scores: Tensor) -> tuple[Meta, Meta, Meta]:
    require(scores.ndim == 3, "only scores of [images, classes, boxes] are supported")
    same_dim(bboxes.shape[-1], 4, "a box's size and 4")
    return like(bboxes, [UNKNOWN, 6]), Meta("int32", [UNKNOWN, 1]), Meta("int32", scores.shape[:1])


def _best(marks: Array, limit: int) -> Array:
    return np.argsort(-marks, kind="stable")[: None if limit < 0 else limit]


def _detect(
    xp: ArrayModule, bboxes: Array, scores: Array, choose: _Chooser, by_class: bool, **attrs: Any
) -> tuple[Array, ...]:
    """What `choose` keeps of each class of each image, in order of class or else of score."""
    rows, indices, counts = [], [], []
    for image, (boxes, marks) in enumerate(zip(to_host(bboxes), to_host(scores), strict=True)):
        found = []
        for label in sorted(set(range(len(marks))) - {attrs["background_label"]}):
            order = _best(marks[label], attrs["nms_top_k"])
            order = order[marks[label, order] > attrs["score_threshold"]]
            chosen = choose(boxes[order], marks[label, order])
            found += [(label, score, order[place]) for place, score in chosen]
        kept = _best(np.array([score for _, score, _ in found]), attrs["keep_top_k"])
        found = [found[place] for place in (sorted(kept) if by_class else kept)]
        rows += [[label, score, *boxes[index]] for label, score, index in found]
        indices += [image * len(boxes) + index for *_, index in found]
        counts.append(len(found))
    out, places = xp.asarray(np.array(rows, bboxes.dtype)), xp.asarray(np.array(indices, np.int32))
    return out.reshape(len(rows), 6), places[:, None], xp.asarray(counts, np.int32)


@pd_op.op(Pure, samples=[case(rectangles(12), threshold=0.5)])
def nms(x: Tensor, *, threshold: float = 1.0) -> Meta:
    """The indices of the boxes, best first, whose overlap with each kept one is within bounds."""
    require_rank(x, 2)
    return Meta("int64", [UNKNOWN])


@nms.kernel
def _(xp: ArrayModule, x: Array, *, threshold: float) -> Array:
    return xp.asarray(np.array(_survivors(to_host(x), threshold), np.int64))


_SCORED = rectangles(2, 9), between(0, 1, 2, 3, 9)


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
    return _detections(bboxes, scores)


@multiclass_nms3.kernel
@in_float32
def _(
    xp: ArrayModule, bboxes: Array, scores: Array, rois_num: DenseTensor | None, **attrs: Any
) -> tuple[Array, ...]:
    def choose(boxes: Array, marks: Array) -> Iterable[tuple[int, float]]:
        limits = attrs["nms_threshold"], attrs["nms_eta"], int(not attrs["normalized"])
        return [(place, marks[place]) for place in _survivors(boxes, *limits)]

    return _detect(xp, bboxes, scores, choose, by_class=True, **attrs)


@pd_op.op(
    Pure,
    results=["out", "index", "roisnum"],
    samples=[
        case(*_SCORED, score_threshold=0.2, nms_top_k=6, keep_top_k=4, post_threshold=0.1),
        case(*_SCORED, use_gaussian=True, normalized=False, background_label=-1),
    ],
)
def matrix_nms(
    bboxes: Tensor,
    scores: Tensor,
    *,
    score_threshold: float = 0.0,
    nms_top_k: int = -1,
    keep_top_k: int = -1,
    post_threshold: float = 0.0,
    use_gaussian: bool = False,
    gaussian_sigma: float = 2.0,
    background_label: int = 0,
    normalized: bool = True,
) -> tuple[Meta, Meta, Meta]:
    """`multiclass_nms3`, but an overlap with a better box only lowers a score; best first."""
    return _detections(bboxes, scores)


@matrix_nms.kernel
@in_float32
def _(xp: ArrayModule, bboxes: Array, scores: Array, **attrs: Any) -> tuple[Array, ...]:
    def choose(boxes: Array, marks: Array) -> Iterable[tuple[int, float]]:
        check_size(np, (len(boxes), *boxes.shape), boxes.dtype)
        overlaps = np.tril(_overlaps(boxes[:, None], boxes, int(not attrs["normalized"])), -1)
        worst = overlaps.max(1, initial=0)  # A box that is itself overlapped harms others less.
        if attrs["use_gaussian"]:
            decays = np.exp((worst**2 - overlaps**2) * attrs["gaussian_sigma"])
        else:
            decays = (1 - overlaps) / (1 - worst)
        marks = marks * np.fmin.reduce(decays, 1, initial=1)
        return [pair for pair in enumerate(marks) if pair[1] > attrs["post_threshold"]]

    return _detect(xp, bboxes, scores, choose, by_class=False, **attrs)
