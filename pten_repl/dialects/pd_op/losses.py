"""Losses."""

from typing import Literal, TypeAlias

import numpy as np
from pten_kernels.arrays import Array, ArrayModule, checked_indices, in_float32
from pten_kernels.normalization import log_softmax

from pten_repl.define.annotations import Tensor
from pten_repl.dialects.pd_op.attributes import Long
from pten_repl.dialects.pd_op.samples import between, case, given, ints
from pten_repl.dialects.pd_op.shapes import (
    Meta,
    like,
    replaced,
    require_floats,
    require_indices,
    same_dims,
    same_floats,
)
from pten_repl.dialects.pd_op.spec import pd_op
from pten_repl.ir.traits import Pure

Reduction: TypeAlias = Literal["none", "mean", "sum"]

_CHANCES = between(0.05, 0.95, 3, 4)


def _picked(xp: ArrayModule, x: Array, label: Array, axis: int, ignored: int) -> tuple[Array, ...]:
    """The score of each label, the labels with 0 for an ignored one, and which of them count."""
    counts = label != ignored
    label = xp.where(counts, label, 0)
    label = checked_indices(xp, label, x.shape[axis], negative=False, what="label")
    return xp.where(counts, xp.take_along_axis(x, label, axis), 0), label, counts


@pd_op.op(
    Pure,
    inplace=True,
    results=["softmax", "loss"],
    samples=[
        case((3, 4), given([[1], [3], [0]]), ignore_index=3),
        case((2, 3, 2), ints(0, 3, 2, 1, 2), axis=1),
        case((3, 4), _CHANCES, soft_label=True),
        case(_CHANCES, given([[1], [3], [0]]), use_softmax=False),
    ],
)
def cross_entropy_with_softmax(
    input: Tensor,
    label: Tensor,
    *,
    soft_label: bool = False,
    use_softmax: bool = True,
    numeric_stable_mode: bool = True,
    ignore_index: int = -100,
    axis: int = -1,
) -> tuple[Meta, Meta]:
    """The softmax of `input` along `axis`, and its cross entropy with `label`.

    A label is a class, or with `soft_label` a distribution. Without `use_softmax`, `input` already
    holds probabilities. The computation is always the stable one.
    """
    loss = replaced(input.shape, axis, 1)
    same_dims(label.shape, input.shape if soft_label else loss, "the labels' and scores' shapes")
    return same_floats(input), like(input, loss)


@cross_entropy_with_softmax.kernel
def _(
    xp: ArrayModule,
    input: Array,
    label: Array,
    *,
    soft_label: bool,
    use_softmax: bool,
    numeric_stable_mode: bool,
    ignore_index: int,
    axis: int,
) -> tuple[Array, Array]:
    logs = log_softmax(xp, input, axis=axis) if use_softmax else xp.log(input)
    if soft_label:
        gain = (label * logs).sum(axis, keepdims=True)
    else:
        gain = _picked(xp, logs, label, axis, ignore_index)[0]
    return xp.exp(logs) if use_softmax else input, -gain


@pd_op.op(
    Pure,
    results=["out", "total_weight"],
    samples=[
        case((3, 4), given([1, 3, 0]), between(0.5, 2, 4), ignore_index=3),
        case((2, 3, 2, 1), ints(0, 3, 2, 2, 1), reduction="sum"),
        case((3, 4), given([1, 3, 0]), reduction="none"),
    ],
)
def nll_loss(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    *,
    ignore_index: Long = -100,
    reduction: Reduction = "mean",
) -> tuple[Meta, Meta]:
    """Minus the score of each label along axis 1, times its class's weight."""
    require_floats(input)
    require_indices(label)
    dims = same_dims(label.shape, replaced(input.shape, 1), "the labels' and scores' shapes")
    return like(input, dims if reduction == "none" else ()), like(input, ())


@nll_loss.kernel
@in_float32
def _(
    xp: ArrayModule,
    input: Array,
    label: Array,
    weight: Array | None,
    *,
    ignore_index: int,
    reduction: str,
) -> tuple[Array, Array]:
    scores, label, counts = _picked(xp, input, label[:, None], 1, ignore_index)
    weights = counts.astype(input.dtype) * (1 if weight is None else weight[label])
    losses, total = (-scores * weights)[:, 0], weights.sum()
    if reduction == "none":
        return losses, xp.zeros_like(total)
    return losses.sum() / (total if reduction == "mean" and total else 1), total


def _paired(input: Tensor, label: Tensor, *others: Tensor | None, **attrs: object) -> Meta:
    require_floats(input)
    return like(input, same_dims(input.shape, label.shape, "the labels' and scores' shapes"))


@pd_op.shaped(_paired, Pure, inplace=True, samples=[case(_CHANCES, _CHANCES)])
@in_float32
def bce_loss(xp: ArrayModule, input: Array, label: Array) -> Array:
    """The binary cross entropy of probabilities. No logarithm goes below -100."""
    yes, no = (xp.maximum(xp.log(chance), -100) for chance in (input, 1 - input))
    return (label - 1) * no - label * yes


@pd_op.shaped(_paired, Pure, samples=[case(between(0, 1, 3, 1), between(0, 1, 3, 1), epsilon=0.1)])
@in_float32
def log_loss(xp: ArrayModule, input: Array, label: Array, *, epsilon: float = 1e-4) -> Array:
    """The binary cross entropy of probabilities, with `epsilon` added inside each logarithm."""
    return (label - 1) * xp.log(1 - input + epsilon) - label * xp.log(input + epsilon)


@pd_op.shaped(
    _paired,
    Pure,
    inplace=True,
    samples=[
        case((3, 4), _CHANCES),
        case((3, 4), _CHANCES, between(1, 2, 3, 4)),
        case((3,), given([0, 1, 2], "float32"), normalize=True, ignore_index=2),
    ],
)
@in_float32
def sigmoid_cross_entropy_with_logits(
    xp: ArrayModule,
    x: Array,
    label: Array,
    pos_weight: Array | None = None,
    *,
    normalize: bool = False,
    ignore_index: int = -100,
) -> Array:
    """The binary cross entropy of `sigmoid(x)`. `normalize` divides by the labels that count."""
    emphasis = 1 if pos_weight is None else pos_weight
    counts = label.astype(np.int64) != ignore_index
    losses = xp.where(counts, (1 - label) * x + emphasis * xp.logaddexp(-x, 0), 0)
    return losses / max(1, int(counts.sum())) if normalize else losses


@pd_op.op(Pure, results=["out", "residual"], samples=[case((3, 4), (3, 4), delta=1.5)])
def huber_loss(input: Tensor, label: Tensor, *, delta: float = 1.0) -> tuple[Meta, Meta]:
    """Half the squared error up to an error of `delta`, and a straight line beyond."""
    return _paired(input, label), _paired(input, label)


@huber_loss.kernel
def _(xp: ArrayModule, input: Array, label: Array, *, delta: float) -> tuple[Array, Array]:
    residual = label - input
    size = xp.abs(residual)
    losses = xp.where(size <= delta, 0.5 * size * size, delta * (size - 0.5 * delta))
    return losses.astype(input.dtype), residual


@pd_op.op(
    Pure,
    samples=[
        *(case((3, 4), _CHANCES, reduction=how) for how in ("none", "mean", "batchmean")),
        case((3, 4), (3, 4), reduction="sum", log_target=True),
    ],
)
def kldiv_loss(
    x: Tensor,
    label: Tensor,
    *,
    reduction: Literal["none", "mean", "sum", "batchmean"] = "mean",
    log_target: bool = False,
) -> Meta:
    """`label * (log(label) - x)`. With `log_target`, `label` holds logarithms too."""
    return like(x, _paired(x, label).shape if reduction == "none" else ())


@kldiv_loss.kernel
@in_float32
def _(xp: ArrayModule, x: Array, label: Array, *, reduction: str, log_target: bool) -> Array:
    if log_target:
        losses = xp.exp(label) * (label - x)
    else:
        losses = xp.where(label > 0, label * (xp.log(label) - x), 0)
    if reduction == "none":
        return losses
    return losses.sum() / {"mean": x.size, "sum": 1, "batchmean": (*x.shape, 1)[0]}[reduction]


@pd_op.shaped(
    same_floats, Pure, samples=[case(_CHANCES, epsilon=0.1), case(_CHANCES, (1, 4), epsilon=0.2)]
)
@in_float32
def label_smooth(
    xp: ArrayModule, label: Array, prior_dist: Array | None = None, *, epsilon: float = 0.0
) -> Array:
    """`label`, mixed with the share `epsilon` of `prior_dist`, or of an even distribution."""
    prior = 1 / label.shape[-1] if prior_dist is None else prior_dist.ravel()
    return (1 - epsilon) * label + epsilon * prior
